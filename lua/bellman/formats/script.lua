--- A model written in Lua: a file, or a bundled model, that returns function(params).
local check = require "bellman.check"
local core = require "bellman.core"

---@param source string
---@return function
local function compile(source)
  local text = core.bundled_source(source)
  local chunk, message
  if text then
    chunk, message = load(text, ("@models/%s.lua"):format(source), "t")
  else
    chunk, message = loadfile(source, "t")
  end
  return chunk or check.fail("%s", message)
end

---@param source string
---@param params table
---@return bellman.Model
return function(source, params)
  local result = compile(source)()
  if type(result) == "function" then
    result = result(params)
  elseif core.is_model(result) and next(params) ~= nil then
    check.fail("%s returns a model and not a function(params), so it takes no parameters", source)
  end
  if not core.is_model(result) then
    check.fail("%s must return a function(params) that gives a model, but it gave %s", source,
      check.quote(result))
  end
  return result
end
