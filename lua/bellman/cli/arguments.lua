-- What several commands take: a model with its parameters, and the options of a solve. The converters
-- follow argparse's protocol: they give a value, or nil and a message.
local bellman = require "bellman"

local arguments = {}

---A number, true, false, or a table or quoted string in Lua's notation. All else is plain text.
---@param text string
---@return any value
---@return string? mistake
function arguments.value(text)
  if text == "true" or text == "false" then
    return text == "true"
  elseif not text:find "^%s*[{\"']" then
    return tonumber(text) or text
  end
  local names = setmetatable({}, { __index = error }) -- so that an unquoted word is not taken for nil
  local understood, value = pcall(load("return " .. text, "=value", "t", names) or error)
  if not understood then
    return nil, ("cannot read %s: write a table as in Lua, with its strings in quotes"):format(text)
  end
  return value
end

local function setting(text)
  local name, written = text:match "^%s*([%a_][%w_]*)%s*=(.*)"
  if not name then
    return nil, ("--set needs name=value, not '%s'"):format(text)
  end
  local value, mistake = arguments.value(written)
  return not mistake and { name = name, value = value } or nil, mistake
end

---@alias bellman.cli.Range { wording: string, convert: fun(number: number): number|false|nil }

---@param least integer
---@return bellman.cli.Range
function arguments.whole_from(least)
  return {
    wording = ("a whole number of at least %d"):format(least),
    convert = function(number)
      return number >= least and math.tointeger(number)
    end,
  }
end

---@type bellman.cli.Range
arguments.FRACTION = {
  wording = "a number from 0 to 1",
  convert = function(number)
    return number >= 0 and number <= 1 and number
  end,
}

---@type bellman.cli.Range
local POSITIVE = {
  wording = "a number above 0",
  convert = function(number)
    return number > 0 and number
  end,
}

---Declares an option that takes one number.
---@param parser table
---@param usage string the option and its placeholder, such as "--discount G"
---@param range bellman.cli.Range
---@param description string
function arguments.number(parser, usage, range, description)
  local name, placeholder = usage:match "(%S+) (%S+)"
  parser:option(name, description):argname(placeholder):convert(function(text)
    local number = tonumber(text)
    return number and range.convert(number) or nil,
      ("%s must be %s, not '%s'"):format(name, range.wording, text)
  end)
end

---@param parser table
function arguments.declare_model(parser)
  parser:argument("model", "A model's file, or a name from `bellman models`."):argname "MODEL"
  parser:option("--set", "Set a parameter of the model; may be repeated.")
    :argname("NAME=VALUE"):count("*"):convert(setting)
  arguments.number(parser, "--discount G", arguments.FRACTION, "Replace the model's discount.")
end

---@param given table as parsed after declare_model
---@return bellman.Model
function arguments.model(given)
  local params = {}
  for _, parameter in ipairs(given.set) do
    params[parameter.name] = parameter.value
  end
  local model = bellman.load(given.model, params)
  return given.discount and model:with { discount = given.discount } or model
end

---@param parser table
function arguments.declare_solve(parser)
  parser:option("--method", "auto (the default), value_iteration, policy_iteration, "
    .. "modified_policy_iteration or enumeration."):argname "M"
  arguments.number(parser, "--tolerance T", POSITIVE, "The largest error allowed in any value.")
  arguments.number(parser, "--horizon N", arguments.whole_from(1), "End after this many steps.")
  arguments.number(parser, "--threads N", arguments.whole_from(1), "Use at most this many threads.")
  arguments.number(parser, "--time-limit SECONDS", POSITIVE, "Stop solving after this long.")
  arguments.number(parser, "--max-iterations N", arguments.whole_from(1), "Stop solving after this many.")
end

---@param given table as parsed after declare_solve
---@return table options for model:solve
function arguments.solve_options(given)
  return {
    method = given.method,
    tolerance = given.tolerance,
    horizon = given.horizon,
    threads = given.threads,
    time_limit = given.time_limit,
    max_iterations = given.max_iterations,
  }
end

return arguments
