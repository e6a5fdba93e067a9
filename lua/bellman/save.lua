-- Writes models, results and tables to files.
local check = require "bellman.check"
local core = require "bellman.core"
local replace = require "bellman.replace"

local save = {}

local MOST_PARTS = 4096

---The format that a model is saved in under this name.
---@param path any
---@return string
function save.model_format(path)
  local ending = replace.ending(path, "a model", "npz", "csv", "drn", "dot", "gv")
  return ending == "gv" and "dot" or ending
end

---@param path any
---@return string
function save.result_format(path)
  return replace.ending(path, "a result", "csv", "json", "npz")
end

---Raises the error that saving a result would, so that it comes before a long solve and not after.
---@param path string
function save.check(path)
  save.result_format(path)
  core.replace_file(path)
end

---@param model bellman.Model
---@param path string
---@param options { parts: integer? }?
function save.model(model, path, options)
  local format = save.model_format(path)
  if options ~= nil then check.fields(options, format == "npz" and { "parts" } or {}, "option") end
  local parts = options and options.parts and math.min(check.integer(options.parts, "parts", 1), MOST_PARTS)
  if format == "csv" and model.time == "continuous" then
    check.fail("a .csv table holds probabilities, not rates; save a model in continuous time as .npz")
  end
  core.save_model(path, model, format, parts, require("bellman.formats.words").of(model))
end

---@param result bellman.Result
---@param put bellman.Put
---@param cell bellman.PutCell
function save.table(result, put, cell)
  local policy, bias = result.policy, result.bias
  put(bias and "state,action,value,bias\n" or "state,action,value\n")
  for state, value in pairs(result.values) do
    cell(state)
    put ","
    cell(policy and policy[state])
    put ","
    cell(value, true)
    if bias then
      put ","
      cell(bias[state], true)
    end
    put "\n"
  end
end

---@param action any
---@param put bellman.Put
---@param json bellman.PutJson
local function write_action(action, put, json)
  if getmetatable(action) ~= core.view_metatables.mix then
    put ', "action": '
    return json(action)
  end
  for i, entry in ipairs(action) do
    put(i == 1 and ', "mix": [' or ", ")
    json(entry)
  end
  put "]"
end

---@param result bellman.Result
---@param put bellman.Put
---@param json bellman.PutJson
local function write_json(result, put, json)
  put(('{\n  "bellman_result": %d,\n'):format(require("bellman.formats.saved").VERSION))
  for name, value in pairs(result) do
    if type(value) ~= "table" and type(value) ~= "userdata" then
      put('  "', name, '": ')
      json(value)
      put ",\n"
    end
  end
  local policy, bias, before = result.policy, result.bias, '  "states": [\n'
  for state, value in pairs(result.values) do
    put(before, '    {"state": ')
    json(state)
    write_action(policy and policy[state], put, json)
    put ', "value": '
    json(value)
    if bias then
      put ', "bias": '
      json(bias[state])
    end
    before = "},\n"
  end
  put "}\n  ]\n}\n"
end

---@param result bellman.Result
---@param path string
function save.result(result, path)
  local format = save.result_format(path)
  if format == "npz" then return require("bellman.formats.result_store").write(result, path) end
  core.replace_file(path, function(put, cell, json)
    if format == "json" then write_json(result, put, json) else save.table(result, put, cell) end
  end)
end

---Writes a list of records, with an empty cell where one lacks a column.
---@param rows table[]
---@param columns string[]
---@param path string
function save.rows(rows, columns, path)
  replace.ending(path, "a table", "csv")
  core.replace_file(path, function(put, cell)
    for i = 0, #rows do
      for j, column in ipairs(columns) do
        if i > 0 then cell(rows[i][column], true) else cell(column) end
        put(j < #columns and "," or "\n")
      end
    end
  end)
end

return save
