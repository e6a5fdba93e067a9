-- bellman solve MODEL
local arguments = require "bellman.cli.arguments"
local question = require "bellman.cli.question"
local report = require "bellman.cli.report"

local function declare(parser)
  arguments.declare_model(parser)
  question.declare(parser)
  arguments.declare_solve(parser)
  parser:option("--checkpoint", "Keep the solve's progress here, and resume from it."):argname "FILE"
  parser:option("--output", "Also save each state's action and value, as .csv or .json."):argname "FILE"
  parser:option("--warm-start", "Start from the values of a saved result."):argname "FILE"
end

local function prepare(given)
  local build, options = arguments.model(given), arguments.solve_options(given)
  options.checkpoint = given.checkpoint
  local answer = question.prepare(given, options)
  return function()
    if given.output then
      require("bellman.save").check(given.output)
    end
    if given.warm_start then
      options.values = require("bellman").load(given.warm_start)
    end
    local result = answer(build())
    io.stdout:write(tostring(result), "\n")
    if given.output then
      result:save(given.output)
    end
    return report.convergence(result)
  end
end

---@type bellman.cli.Command
return { declare = declare, prepare = prepare }
