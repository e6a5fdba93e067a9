-- bellman simulate MODEL
local arguments = require "bellman.cli.arguments"
local check = require "bellman.check"
local report = require "bellman.cli.report"

local SIMULATE_OPTIONS = { "episodes", "horizon", "start", "seed", "confidence", "measure", "threads" }

local function declare(parser)
  arguments.declare_model(parser)
  parser:option("--policy", "Follow the optimal policy (the default), or act at random.")
    :choices { "optimal", "uniform" }
  parser:option("--follow", "Follow the policy of a saved result."):argname "FILE"
  parser:option("--start", "Start here, not where the model does."):argname("STATE"):convert(arguments.value)
  parser:option("--measure", "Total this measure in place of the reward."):argname "NAME"
  arguments.number(parser, "--episodes N", "How many episodes to sample.")
  arguments.number(parser, "--seed N", "Another seed gives other episodes.")
  arguments.number(parser, "--confidence P", "How sure the interval is to hold the true value.")
  arguments.declare_solve(parser)
end

local function prepare(given)
  if given.follow and given.policy then check.fail("give --policy or --follow, not both") end
  local horizon = given.horizon -- only the model tells whether it must be whole
  given.horizon = horizon and math.ceil(horizon)
  local build, solve_options = arguments.model(given), arguments.solve_options(given)
  local options = arguments.options(given, SIMULATE_OPTIONS)
  if horizon ~= given.horizon then options.horizon, solve_options.horizon = horizon, horizon end
  return function()
    local model, policy, status = report.notes(build()), nil, report.DONE
    if model.time == "continuous" then -- a length of time ends the episodes, but cannot be solved for
      solve_options.horizon, solve_options.method = nil, given.method
      if given.horizon and model.discount == 1 and model.terminal_count == 0 then
        solve_options.criterion = "average"
      end
    end
    if given.follow then
      policy = arguments.saved_result(given.follow)
    elseif given.policy == "uniform" then
      policy = model:uniform_policy()
    elseif not model.is_process then
      if given.budget and given.start ~= nil then model = model:with { start = given.start } end
      policy = model:solve(solve_options)
      status = report.convergence(policy)
    end
    io.stdout:write(tostring(model:simulate(policy, options)), "\n")
    return status
  end
end

---@type bellman.cli.Command
return { declare = declare, prepare = prepare }
