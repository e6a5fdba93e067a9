--- Which model and which policy hold at each step, and the stages of a finite-horizon result.
local core = require "bellman.core"
local check = require "bellman.check"
local results = require "bellman.result"

local horizon = {}

--- What a solver or a simulation is asked to follow. The lists run by steps left, and one entry may
--- serve every step.
---@class bellman.Run
---@field model bellman.Model the one that the user called
---@field horizon integer?
---@field models bellman.Model[]
---@field policies bellman.Policy[]? nil where the best is sought
---@field legs bellman.Leg[]? instead of `policies`, where those of all the steps are not held
---@field final_values bellman.Values?
---@field staged boolean? whether the policy changes with the steps left
---@field seasons bellman.Model[]? what `at` gave, by steps left
---@field measure string?
---@field stops bellman.Stops? for reach and cost_to
---@field tolerance number?
---@field relative_tolerance number?
---@field temperature number?
---@field threads integer?
---@field spread bellman.Spread? where the model is one rank's share
---@field state_count integer? then, of the whole model
---@field asked boolean? whether a stage has been asked for
---@field stages bellman.Solutions? all of them, once they are kept
---@field stage_policies bellman.Policy[]?

--- The steps after the leg before, up to `last` steps left. They follow one policy, or the best policies of
--- a guide, which are found again on each pass.
---@class bellman.Leg
---@field last integer
---@field policy bellman.Policy?
---@field guide bellman.Run?
---@field precise boolean? whether the guide holds its values in two parts

--- About what a kept stage takes: so much for itself, so much a state, and so much a soft action.
local STAGE_BYTES, STATE_BYTES, ACTION_BYTES = 256, 32, 16

local FINITE_ONLY = { "at", "final_values" }

---@generic T
---@param list T[]
---@param steps_left integer
---@return T
local function with_steps_left(list, steps_left)
  return list[math.max(1, math.min(steps_left, #list))]
end

---@param list any[]?
---@param steps integer
---@return any[]?
local function last_steps(list, steps)
  return list and table.move(list, 1, math.min(steps, #list), 1, {})
end

--- Backward induction gives the same stages every time, so they are computed again when needed.
---@param run bellman.Run
---@param steps integer
---@param keep_stages boolean
---@param on_round fun(round: bellman.Round)?
---@return bellman.Solutions
local function solve_again(run, steps, keep_stages, on_round)
  return (core.solve_finite {
    horizon = steps,
    keep_stages = keep_stages,
    on_round = on_round,
    models = last_steps(run.models, steps),
    policies = last_steps(run.policies, steps),
    legs = run.legs,
    final_values = run.final_values,
    stops = run.stops,
    tolerance = run.tolerance,
    relative_tolerance = run.relative_tolerance,
    temperature = run.temperature,
    threads = run.threads,
  })
end

--- Keeps every stage if memory allows, and says whether it does.
---@param run bellman.Run
---@return boolean
local function keep_stages(run)
  if run.stages then return true end
  local weights = run.temperature and ACTION_BYTES * run.model.pair_count or 0
  local bytes = (STAGE_BYTES + STATE_BYTES * run.model.state_count + weights) * (run.horizon + 0.0)
  if bytes > 2 ^ 26 and bytes > core.memory_available() then return false end
  run.stages = solve_again(run, run.horizon, true)
  return true
end

--- The solution with so many steps left. It keeps no other stage.
---@param run bellman.Run
---@param steps_left integer
---@return bellman.Solutions
---@return integer slot
function horizon.solution(run, steps_left)
  if steps_left == 0 then return core.exact_solution(run.models[1], run.final_values or 0), 0 end
  if run.stages then return run.stages, steps_left end
  return solve_again(run, steps_left, false), 0
end

--- The first stage asked for is computed alone. A second shows that more will follow.
---@param result bellman.Result
---@param steps_left any
---@return bellman.Result
function horizon.stage(result, steps_left)
  local started, run = core.clock(), result._run
  if not (run and run.horizon) then check.fail("only a result with a horizon has stages") end
  ---@cast run bellman.Run
  steps_left = check.integer(steps_left, "the number of steps left", 0)
  if steps_left > run.horizon then
    check.fail("there is no stage with %d steps left: the horizon is %d", steps_left, run.horizon)
  end
  if steps_left == result.horizon then return result end
  if steps_left > 0 then
    if run.asked then keep_stages(run) end
    run.asked = true
  end
  local solutions, slot = horizon.solution(run, steps_left)
  local stage = results.new(with_steps_left(run.models, steps_left), result.method, started, solutions,
    core.solution_summary(solutions, slot))
  stage._slot = slot
  return results.of_run(stage, run, steps_left)
end

--- Gives `take` the stages from 1 step left up to the one after the result's own, and holds none of them.
---@param result bellman.Result
---@param take fun(steps_left: integer, values: bellman.Values, policy: bellman.Policy)
function horizon.each_later_stage(result, take)
  local run, steps = result._run --[[@as bellman.Run]], result.horizon --[[@as integer]]
  solve_again(run, steps, false, function(round)
    local left = round.iteration
    local policy = run.policies and with_steps_left(run.policies, left) or round.policy
    if left < steps then take(left, round.values, policy --[[@as bellman.Policy]]) end
  end)
end

--- The policies of a finite-horizon result by steps left. The list may run past its horizon.
---@param plan bellman.Result|bellman.SavedResult
---@return bellman.Policy[]
function horizon.stage_policies(plan)
  if results.is_saved(plan) then return require("bellman.formats.saved").stage_policies(plan) end
  local run = plan._run --[[@as bellman.Run]]
  local known = run.policies or run.stage_policies
  if known then return known end
  local kept = run.stages
  if not keep_stages(run) then
    check.fail("not enough memory for the policies of all %d steps", run.horizon)
  end
  local policies = {}
  for steps_left = 1, run.horizon do policies[steps_left] = core.solution_policy(run.stages, steps_left) end
  run.stage_policies, run.stages = policies, kept -- the values would take several times as much
  return policies
end

--- The finite-horizon result that `policy` is or belongs to, if it is to be followed by stages.
---@param policy any
---@param steps integer? the horizon that the user gave
---@return bellman.Result?
function horizon.plan_of(policy, steps)
  local plan = steps and results.plans[policy]
  if results.is_plan(policy) then plan = policy end
  if not plan then return nil end
  if plan.horizon == 0 then check.fail("this result has no policy") end
  if steps and steps ~= plan.horizon then
    check.fail("the policy changes with the steps left, and is for a horizon of %d, not %d; %s", plan.horizon,
      steps, steps < plan.horizon and ("result:stage(%d) has its last steps"):format(steps)
        or ("solve with horizon = %d"):format(steps))
  end
  return plan
end

---@param model bellman.Model
---@param t integer
---@param step any
local function check_season(model, t, step)
  if not core.is_model(step) then check.fail("at(%d) must give a model, not %s", t, check.quote(step)) end
  if not core.same_states(model, step) then
    check.fail("the model of at(%d) must have the same states in the same order; give each one `states`", t)
  end
  if step.objective ~= model.objective or step.is_process ~= model.is_process then
    check.fail("the model of at(%d) must have the same objective, and be of the same kind", t)
  end
end

---@param model bellman.Model
---@param at fun(t: integer): any
---@param steps integer
---@return bellman.Model[]
local function seasons_of(model, at, steps)
  local by_time, checked = {}, {}
  for t = 1, steps do
    local step = at(t)
    if not checked[step] then check_season(model, t, step) end
    by_time[t], checked[step] = step, true
  end
  local seasons = {}
  for steps_left = 1, steps do seasons[steps_left] = by_time[steps + 1 - steps_left] end
  return seasons
end

--- Applies `make` once for each distinct item of a list.
---@param list any[]
---@param make fun(item: any): any
---@return any[]
local function map_distinct(list, make)
  local mapped, made = {}, {}
  for i, item in ipairs(list) do
    made[item] = made[item] or make(item)
    mapped[i] = made[item]
  end
  return mapped
end

horizon.map_distinct = map_distinct

--- A step's model as the call sees it: with the chosen start, and paying the chosen measure.
---@param model bellman.Model
---@param step bellman.Model
---@param read table
---@return bellman.Model
local function as_asked(model, step, read)
  local start = read.start
  if start == nil and not rawequal(step, model) and model.has_start then
    start = function(to)
      for _, entry in ipairs(model:starts()) do to(entry[1], entry[2]) end
    end
  end
  if start == nil and not read.measure then return step end
  return step:with { start = start, weights = read.measure and { [read.measure] = 1 } }
end

---@param model bellman.Model
---@param read table
---@param plan bellman.Result? brings its horizon, and on its own model its seasons and final values. One
--- from a file brings its final values to any model
---@return bellman.Run
function horizon.run(model, read, plan)
  local steps = read.horizon or plan and plan.horizon --[[@as integer]]
  if not steps then check.unset(read, FINITE_ONLY, "%s needs a horizon") end
  local own = plan and plan._run and rawequal(plan._run.model, model) and plan._run or {}
  if results.is_saved(plan) then own.final_values = require("bellman.formats.saved").final_values(plan) end
  local seasons = read.at and seasons_of(model, read.at, steps) or last_steps(own.seasons, steps)
  local models = seasons and map_distinct(seasons, function(step) return as_asked(model, step, read) end)
    or { as_asked(model, model, read) }
  local final = read.final_values
  if final == nil and read.measure == own.measure then final = own.final_values end
  return {
    model = model,
    horizon = steps,
    seasons = seasons,
    models = models,
    final_values = final ~= nil and core.to_values(models[1], results.part(final, "values")) or nil,
    measure = read.measure,
    tolerance = read.tolerance,
    relative_tolerance = read.relative_tolerance,
    temperature = read.temperature,
    threads = read.threads,
  }
end

--- A run that follows a policy in any form.
---@param model bellman.Model
---@param policy any
---@param read table
---@return bellman.Run
function horizon.following(model, policy, read)
  local plan = horizon.plan_of(policy, read.horizon)
  local run = horizon.run(model, read, results.is_plan(policy) and plan or nil)
  if plan then
    local policies = horizon.stage_policies(plan)
    run.policies, run.staged = {}, true
    for left = 1, run.horizon do
      run.policies[left] = core.to_policy(with_steps_left(run.models, left), policies[left])
    end
  else
    policy = results.part(policy, "policy")
    run.policies = map_distinct(run.models, function(step) return (core.to_policy(step, policy)) end)
  end
  return run
end

return horizon
