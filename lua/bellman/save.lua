-- Writes results to files.
local bellman = require "bellman"
local core = require "bellman.core"
local replace = require "bellman.replace"

local save = {}

local function mix_text(mix)
  local parts = {}
  for i, entry in ipairs(mix) do
    parts[i] = bellman.name(entry[1]) .. ": " .. bellman.name(entry[2])
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

-- A spreadsheet takes text that starts with = + - or @ for a formula, unless an apostrophe comes first.
-- Text that starts with an apostrophe gets one too, so that no two names become one.
local function cell(value)
  local text = getmetatable(value) == core.view_metatables.mix and mix_text(value) or bellman.name(value)
  if type(value) == "string" and text:find "^%s*[=+%-@']" then
    text = "'" .. text
  end
  if text == "" or text:find '[",;\t\r\n]' then
    return '"' .. text:gsub('"', '""') .. '"'
  end
  return text
end

---Raises the error that saving to `path` would, so that it comes before a long solve and not after.
---@param path string
function save.check(path)
  replace.ending(path, "a result", "csv")
  replace.check(path)
end

---Writes the columns state, action and value. If that fails, a file already at `path` is left as it was.
---@param result bellman.Result
---@param path string
function save.result(result, path)
  local policy = result.policy
  replace.ending(path, "a result", "csv")
  replace.file(path, function(put)
    put "state,action,value\n"
    for state, value in pairs(result.values) do
      local action = policy and policy[state]
      put(cell(state), ",", action == nil and "" or cell(action), ",", bellman.name(value), "\n")
    end
  end)
end

---Writes a list of records, with an empty cell where one lacks a column.
---@param rows table[]
---@param columns string[]
---@param path string
function save.rows(rows, columns, path)
  replace.ending(path, "a table", "csv")
  replace.file(path, function(put)
    for i = 0, #rows do
      for j, column in ipairs(columns) do
        local value = column
        if i > 0 then value = rows[i][column] end
        put(value == nil and "" or cell(value), j < #columns and "," or "\n")
      end
    end
  end)
end

return save
