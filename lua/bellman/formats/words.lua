--- A model's `names` and notes as the store holds them: a line for each, of a kind, a space and the text.
local core = require "bellman.core"
local data = require "bellman.formats.data"
local models = require "bellman.model"

local words = {}

---@param model bellman.Model
---@return string
function words.of(model)
  local lines, names = {}, models.names[model] or {}
  local function add(kind, text)
    if not text then return end
    local escaped = text:gsub("[%%\n]", function(byte) return ("%%%02X"):format(byte:byte()) end)
    lines[#lines + 1] = kind .. " " .. escaped .. "\n"
  end
  add("state", names.state)
  add("action", names.action)
  for _, note in ipairs(models.notes[model] or {}) do add("note:" .. (note.unless or ""), note.text) end
  return table.concat(lines)
end

---@param path string
---@return string
local function read_text(path)
  local bytes = {}
  for i, number in ipairs(core.read_array(path, "words")) do
    local byte = math.tointeger(number) or -1
    if byte >> 8 ~= 0 then data.fail(path, "it is damaged: its array `words` is not text") end
    bytes[i] = string.char(byte)
  end
  return table.concat(bytes)
end

--- Gives a model the words of the store that it was read from. Notes are printed, so a file's control
--- characters are kept out of them.
---@param model bellman.Model
---@param path string
function words.restore(model, path)
  local names = {}
  for line in read_text(path):gmatch "[^\n]+" do
    local kind, text = line:match "^([^ ]*) ?(.*)"
    text = text:gsub("%%(%x%x)", function(code) return string.char(tonumber(code, 16)) end)
    if kind == "state" or kind == "action" then
      names[kind] = text
    elseif kind:find "^note:" then
      models.note(model, (text:gsub("%c", "?")), kind:match "^note:(.+)")
    else
      data.fail(path, "it is damaged: its array `words` has a line that is neither a name nor a note")
    end
  end
  models.names[model] = next(names) and names
end

return words
