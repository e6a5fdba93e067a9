--- A model written in Lua: a file, or a bundled model, that returns function(params).
local check = require "bellman.check"
local core = require "bellman.core"
local model = require "bellman.model"

local script = {}

-- A bundled model is named as part of the module, so that its errors point to the line that loads it.
local HOME = debug.getinfo(1, "S").source:match("^(.*/)formats/")

---@param source string
---@return function
local function compile(source)
  local text = core.bundled_source(source)
  local chunk, message
  if text then
    chunk, message = load(text, ("%smodels/%s.lua"):format(HOME, source), "t")
  else
    chunk, message = loadfile(source, "t")
  end
  return chunk or check.fail("%s", message)
end

--- Runs the file, and gives its model.
---@param source string
---@param params table
---@param stands_in (fun(x: any): any)? tells what else passes for a model
---@return bellman.Model
function script.run(source, params, stands_in)
  local function is_model(x) return core.is_model(x) or stands_in and stands_in(x) end
  local result = compile(source)()
  if type(result) == "function" then
    result = result(params)
  elseif is_model(result) and next(params) ~= nil then
    check.fail("%s returns a model and not a function(params), so it takes no parameters", source)
  end
  if not is_model(result) then
    check.fail("%s must return a function(params) that gives a model, but it gave %s", source,
      check.quote(result))
  end
  return result
end

--- The same, with all cores at work on any description that allows it.
---@param source string
---@param params table
---@return bellman.Model
function script.read(source, params)
  local started = core.clock()
  local unchanged = core.threads() > 1 and core.plain_copy(params) -- the file may alter its own
  local function build(plan, given, call)
    if not (given.parallel and unchanged and plan.states and #plan.states > 1) or plan.rows then
      return core.build(plan)
    end
    local order = { source = source, params = unchanged, call = call }
    return require("bellman.shares").build(plan, order, core.clock() - started)
  end
  return model.with_builder(build, script.run, source, params)
end

return script
