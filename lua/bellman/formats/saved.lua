--- A result that was saved, read back to serve as a policy or as values.
local check = require "bellman.check"
local core = require "bellman.core"
local data = require "bellman.formats.data"
local results = require "bellman.result"

local saved = {}

--- The version of the layout in JSON.
saved.VERSION = 1

---@class bellman.SavedResult
---@field values table<any, number>
---@field policy table<any, any>? nil where no state has an action
---@field bias table<any, number>?
---@field horizon integer?

--- A result to fill, and the function that adds a state to it.
---@param path string
---@param place string what the number of an entry counts, for a message
---@return bellman.SavedResult
---@return fun(number: integer, state: any, value: any, action: any, mix: any, bias: any)
function saved.begin(path, place)
  local records = {} -- the states that are tables, by their text, so that they are found by content
  local by_content = {
    __index = function(entries, state)
      if type(state) ~= "table" then return nil end
      return rawget(entries, records[core.name(state)] or records)
    end,
  }
  local result = setmetatable({ values = setmetatable({}, by_content) }, results.saved)
  local function set(field, state, entry)
    if entry == nil then return end
    result[field] = result[field] or setmetatable({}, by_content)
    result[field][state] = entry
  end
  return result, function(number, state, value, action, mix, bias)
    if state == nil or type(value) ~= "number" then
      data.fail(path, "%s %d needs a state and a value", place, number)
    end
    if result.values[state] then
      data.fail(path, "%s %d repeats state %s", place, number, check.quote(state))
    end
    if type(state) == "table" then records[core.name(state)] = state end
    result.values[state] = value + 0.0
    set("policy", state, mix and core.mix(mix) or action)
    set("bias", state, bias)
  end
end

--- Gives nil for a file that is not a table of states and values.
---@param path string
---@return bellman.SavedResult?
function saved.read_table(path)
  local result, add = saved.begin(path, "line")
  return core.read_result_rows(path, add) and result or nil
end

---@param path string
---@return table
local function parse_json(path)
  ---@type table[], any[]
  local open, keys = { {} }, { 1 }
  core.read_json(path, function(kind, value)
    local depth = #open
    if kind == "name" then
      keys[depth] = math.tointeger(tonumber(value:match "^%[(%-?%d+)%]$" or "") or 0.5) or value
    elseif kind == "end" then
      open[depth] = nil
    else
      if kind ~= "value" then
        value = {}
        open[depth + 1], keys[depth + 1] = value, 1
      end
      local key = keys[depth]
      open[depth][key], keys[depth] = value, type(key) == "number" and key + 1
    end
  end)
  return open[1][1]
end

---@param path string
---@return bellman.SavedResult
function saved.read_json(path)
  local content = parse_json(path)
  if content.bellman_result ~= saved.VERSION or type(content.states) ~= "table" then
    data.fail(path, "it is not a result in version %d of the layout, which this Bellman reads", saved.VERSION)
  end
  local result, add = saved.begin(path, "entry")
  for number, row in ipairs(content.states) do
    if type(row) ~= "table" then row = {} end
    add(number, row.state, row.value, row.action, row.mix, row.bias)
  end
  content.states, content.bellman_result = nil, nil
  for name, value in pairs(content) do
    if result[name] == nil then result[name] = value end
  end
  return result
end

return saved
