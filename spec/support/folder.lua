-- Folders of files for the specs of readers.
local bellman = require "bellman"
local models = require "spec.support.models"
local shell = require "spec.support.shell"

local folder = {}

--- Gives a function that empties a directory, writes these files there and gives the path of the
--- one named; and a function that deletes the directory.
function folder.new()
  local directory, remove = shell.directory()
  local written = {}
  return function(files, name)
    for old in pairs(written) do os.remove(directory .. "/" .. old) end
    for new, text in pairs(files) do shell.write(directory .. "/" .. new, text) end
    written = files
    return directory .. "/" .. name
  end, remove
end

--- All that can be seen of a model but its notes.
function folder.dump(model)
  return (models.dump(model):gsub("\n  note [^\n]*", ""))
end

--- A function that loads the file, for `models.refuses`.
function folder.loading(path, params)
  return function() return bellman.load(path, params) end
end

--- The text with one piece replaced, which must be there.
function folder.edit(text, old, new)
  local first, last = assert(text:find(old, 1, true))
  return text:sub(1, first - 1) .. new .. text:sub(last + 1)
end

--- What a shell command makes of these bytes.
function folder.filter(command, bytes)
  local outcome = shell.run(command, bytes)
  assert(outcome.status == 0, outcome.stderr)
  return outcome.stdout
end

--- A tar archive of members {name, bytes, claimed size}.
function folder.tar(members)
  local parts = {}
  for i, member in ipairs(members) do
    local name, bytes, size = table.unpack(member)
    local header = ("c100c8c8c8c12c12c8c1c100c8c247"):pack(name, "644", "0", "0",
      ("%o"):format(size or #bytes), "0", (" "):rep(8), "0", "", "ustar\00000", "")
    local sum = 0
    for _, byte in ipairs { header:byte(1, -1) } do sum = sum + byte end
    parts[i] = header:sub(1, 148) .. ("%06o\0 "):format(sum) .. header:sub(157) .. bytes
      .. ("\0"):rep(-#bytes % 512)
  end
  return table.concat(parts) .. ("\0"):rep(1024)
end

return folder
