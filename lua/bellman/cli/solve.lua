-- bellman solve MODEL
local arguments = require "bellman.cli.arguments"
local report = require "bellman.cli.report"

local solve = {}

---@param parser table
function solve.declare(parser)
  arguments.declare_model(parser)
  arguments.declare_solve(parser)
  parser:option("--output", "Also save each state's action and value."):argname "FILE.csv"
end

---@param given table
---@return integer status
function solve.run(given)
  if given.output then
    require("bellman.save").check(given.output)
  end
  local result = arguments.model(given):solve(arguments.solve_options(given))
  io.stdout:write(tostring(result), "\n")
  if given.output then
    result:save(given.output)
  end
  return report.convergence(result)
end

return solve
