-- What `bellman solve` asks of a model: its optimal values, or about reaching some of its states.
local arguments = require "bellman.cli.arguments"
local check = require "bellman.check"
local report = require "bellman.cli.report"

local question = {}

---@param parser table
function question.declare(parser)
  parser:mutex(
    parser:option("--reach", "Find the probability of reaching these labels, as in 'done and not late'.")
      :argname "LABELS",
    parser:option("--cost-to", "Find the reward gathered until these labels."):argname "LABELS")
  parser:option("--avoid", "With --reach: without passing through these labels."):argname "LABELS"
  arguments.number(parser, "--steps N", "With --reach: within this many steps.")
  parser:mutex(
    parser:flag("--min", "Find the least; the default for --cost-to."),
    parser:flag("--max", "Find the greatest; the default for --reach."))
  parser:option("--reward", "Take this reward set or measure as the reward, or a number for each step.")
    :argname "NAME"
end

local function check_usage(given)
  for _, option in ipairs { "avoid", "steps" } do
    if given[option] and not given.reach then check.fail("--%s goes with --reach", option) end
  end
  if given.reach and given.reward then check.fail "--reach is a probability, and so takes no --reward" end
  for _, option in ipairs { "average", "budget", "discount", "horizon", "temperature", "warm_start" } do
    if given[option] and (given.reach or given.cost_to) then
      check.fail("--%s cannot go with %s%s", option:gsub("_", "-"), given.reach and "--reach" or "--cost-to",
        option == "horizon" and given.reach and "; --steps limits its steps" or "")
    end
  end
  if (given.reach or given.cost_to or ""):find "=%s*%?%s*%[" then
    check.fail 'give labels and not a property: Pmin=? [ !"b" U "a" ] is --reach a --avoid b --min'
  end
end

---@param model bellman.Model
---@param reward string
---@return bellman.Model
local function rewarded(model, reward)
  for _, name in ipairs { "reward", table.unpack(model.measures) } do
    if name == reward then return model:with { weights = { [name] = 1 } } end
  end
  return model:with { reward = tonumber(reward) or check.unknown(reward, model.measures, "reward set") }
end

---@param given table as parsed after question.declare and arguments.declare_solve
---@param options table the solver's
---@return fun(model: bellman.Model): bellman.Result
function question.prepare(given, options)
  check_usage(given)
  local objective = given.min and "min" or given.max and "max" or nil
  if given.reach or given.cost_to then
    require("bellman.formats.data").assumed_discount = 1
    options = {
      target = given.reach or given.cost_to, avoid = given.avoid, objective = objective,
      steps = arguments.options(given, { "steps" }).steps, method = given.method,
      tolerance = options.tolerance, relative_tolerance = options.relative_tolerance,
      threads = options.threads, checkpoint = options.checkpoint,
      time_limit = options.time_limit, max_iterations = options.max_iterations,
    }
  end
  return function(model)
    if given.reward then model = rewarded(model, given.reward) end
    report.notes(given.reach and model:with { weights = {} } or model)
    if given.reach then return model:reach(options) end
    if given.cost_to then return model:cost_to(options) end
    return (objective and model:with { objective = objective } or model):solve(options)
  end
end

return question
