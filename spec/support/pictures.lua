-- What the specs of pictures share: awkward names, and reading an SVG.
local bellman = require "bellman"

local pictures = {}

--- Each would do harm if gnuplot, Graphviz or a browser took it for code.
pictures.NAMES = {
  "`touch made`", '"; !touch made', "'; !touch made", "@x_1^2 {/:Bold b}", "%s %n 100%", "<b>&amp;</b>",
  "</pre><script>x()", "a\\nb \\N \\", "two\nlines", "$layer0 #;", "café \"1",
}

--- A name as a picture should show it.
function pictures.shown(name)
  return (name:gsub("\n", "\\n"))
end

--- A ring of states with those names, where each has its own name as its one action.
function pictures.ring(names)
  local rows = {}
  for i, name in ipairs(names) do rows[i] = { name, name, names[i % #names + 1], 1, i } end
  return bellman.mdp { discount = 0.5, start = names[1], transitions = rows }
end

local ENTITIES = { lt = "<", gt = ">", amp = "&", quot = '"' }

--- The set of an SVG's texts, without their markup.
function pictures.texts(svg)
  local texts = {}
  for text in svg:gmatch "<text[^>]*>(.-)</text>" do
    local plain = text:gsub("<[^>]*>", ""):gsub("&(#?)(%w+);", function(numeric, name)
      return numeric == "#" and utf8.char(tonumber(name)) or ENTITIES[name]
    end)
    texts[plain:match "^%s*(.-)%s*$"] = true
  end
  return texts
end

return pictures
