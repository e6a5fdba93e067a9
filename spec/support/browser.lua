-- Opens a page in headless Chromium, with no network, and reports what the browser made of it.
local shell = require "spec.support.shell"

local browser = { installed = shell.run("command -v chromium").status == 0 }

-- Frames the page, and once it has loaded writes each finding as a line "name=value", percent-encoded.
local PROBE = [[
<!DOCTYPE html><meta charset="utf-8"><pre id="findings"></pre>
<iframe src="page.html" width="400" height="800" onload="probe(this.contentWindow)"></iframe>
<script>
function probe(view) {
  const page = view.document, all = selector => [...page.querySelectorAll(selector)];
  const found = (name, value) => findings.append(name + "=" + encodeURIComponent(value) + "\n");
  found("title", page.title);
  found("heading", page.querySelector("h1").textContent);
  found("text", page.body.textContent);
  found("tags", [...new Set(all("body *").map(element => element.localName))].sort().join(" "));
  found("links", all("[src], [href]").filter(element => !element.src?.startsWith("data:")).length);
  found("overflow", page.documentElement.scrollWidth - page.documentElement.clientWidth);
  for (const listing of all("pre")) found(listing.id, listing.textContent);
  all("img").forEach((image, i) => {
    const source = decodeURIComponent(image.src.replace(/.*?,/, ""));
    const svg = new DOMParser().parseFromString(source, "image/svg+xml");
    const texts = [...svg.querySelectorAll("text")].map(text => text.textContent);
    found(i + 1, image.naturalWidth > 0 && image.alt ? texts.join("\n") : "");
  });
}
</script>]]

local function byte_of(hex)
  return string.char(tonumber(hex, 16))
end

--- The findings on `directory`/page.html by name, and in order the text in each image that could be drawn.
function browser.open(directory)
  shell.write(directory .. "/probe.html", PROBE)
  local outcome = shell.run(table.concat({
    "cd", shell.quote(directory), "&& HOME=$PWD timeout 60 chromium --headless",
    "--no-sandbox --disable-gpu --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND'",
    "--allow-file-access-from-files --user-data-dir=profile --dump-dom probe.html",
  }, " "))
  local findings = {}
  for name, value in (outcome.stdout:match '<pre id="findings">(.-)</pre>' or ""):gmatch "(%w+)=(%S*)" do
    findings[tonumber(name) or name] = value:gsub("%%(%x%x)", byte_of)
  end
  assert(findings.title, "Chromium did not load the page:\n" .. outcome.stderr)
  return findings
end

return browser
