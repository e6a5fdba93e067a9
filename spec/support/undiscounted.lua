-- Small undiscounted models, rich in free loops, traps, mixed signs and periods, and an oracle that tries
-- every deterministic policy. It shares nothing with the engine.
local bellman = require "bellman"
local solve_linear = require "spec.support.solve_linear"

local undiscounted = { UNDEFINED = "undefined" }

local UNDEFINED, inf = undiscounted.UNDEFINED, math.huge

local REWARDS = {
  { 0, 0, 0, 0, 1 }, { 0, 0, -1, -2 }, { 0, 0, 0, 1, -1, -3 }, { 0, 0.7, -1.9, -2.3, -0.4 },
  { 0, 0, 2, -5, -3 }, { 1, -1, -1 }, { 1, -1, 0, -2 },
}

local function random_action(size, last, rewards)
  local action = { reward = rewards[math.random(#rewards)], to = {} }
  local weights, total = {}, 0
  for i = 1, ({ 1, 1, 2, 2, 3 })[math.random(5)] do
    weights[i] = math.random(4)
    total = total + weights[i]
  end
  for _, weight in ipairs(weights) do
    local next = math.random(math.random(3) == 1 and last or size)
    action.to[next] = (action.to[next] or 0) + weight / total
  end
  return action
end

--- A list by state of lists of {reward, to}. A terminal state has none, and a `value`.
function undiscounted.random(seed)
  math.randomseed(seed)
  local size, rewards, states = math.random(1, 6), REWARDS[math.random(#REWARDS)], {}
  local last = size + math.random(0, 2)
  for s = 1, last do
    states[s] = { value = math.random(-2, 3) }
    for a = 1, s <= size and math.random(3) or 0 do states[s][a] = random_action(size, last, rewards) end
  end
  return states
end

--- With `sign` -1 the model is of the same rewards written as costs.
function undiscounted.model(states, sign)
  return bellman.mdp {
    discount = 1,
    objective = sign < 0 and "min" or "max",
    states = #states,
    terminal = function(s) return #states[s] == 0 end,
    terminal_value = function(s) return sign * states[s].value end,
    actions = function(s) return #states[s] end,
    reward = function(s, a) return sign * states[s][a].reward end,
    transition = function(s, a, to)
      for next = 1, #states do to(next, states[s][a].to[next] or 0) end
    end,
  }
end

-- x = reward + Px in the states that are `open`, and 0 elsewhere.
local function totals(chain, open, reward)
  local rows = {}
  for s, step in ipairs(chain) do
    rows[s] = {}
    for next = 1, #chain do rows[s][next] = (next == s and 1 or 0) - (open(s) and step.to[next] or 0) end
    rows[s][#chain + 1] = open(s) and reward(s) or 0
  end
  return solve_linear(rows)
end

local function closure(chain)
  local reaches = {}
  for s in ipairs(chain) do
    reaches[s] = {}
    local function visit(t)
      if reaches[s][t] then return end
      reaches[s][t] = true
      for next in pairs(chain[t].to) do visit(next) end
    end
    visit(s)
  end
  return reaches
end

-- What staying for ever among the states of a recurrent one earns: the sign of a round trip's reward decides.
local function class_total(chain, class, home)
  local free = true
  for s in pairs(class) do free = free and chain[s].reward == 0 end
  if free then return 0 end
  local back = totals(chain, function(s) return class[s] and s ~= home end,
    function(s) return chain[s].reward end)
  local trip = chain[home].reward
  for next, p in pairs(chain[home].to) do trip = trip + p * back[next] end
  return math.abs(trip) < 1e-9 and UNDEFINED or trip * inf
end

--- The total reward from each state of a chain, whose steps are {reward, to}. One with no successor ends.
--- Also gives whether each state surely comes to such an end.
function undiscounted.chain_totals(chain)
  local reaches, staying, ends = closure(chain), {}, {}
  for s in ipairs(chain) do
    local recurrent = next(chain[s].to) ~= nil
    for t in pairs(reaches[s]) do recurrent = recurrent and reaches[t][s] end
    staying[s] = recurrent and class_total(chain, reaches[s], s) or nil
  end
  local values = totals(chain, function(s) return not staying[s] end, function(s) return chain[s].reward end)
  for s in ipairs(chain) do
    local met = {}
    for t in pairs(reaches[s]) do met[staying[t] or false] = true end
    ends[s] = not (met[0] or met[inf] or met[-inf] or met[UNDEFINED])
    values[s] = (met[UNDEFINED] or met[inf] and met[-inf]) and UNDEFINED
      or met[inf] and inf or met[-inf] and -inf or values[s]
  end
  return values, ends
end

--- The chain that a policy makes.
function undiscounted.follow(states, policy)
  local chain = {}
  for s, actions in ipairs(states) do
    chain[s] = actions[policy[s] or 0] or { reward = actions.value, to = {} }
  end
  return chain
end

--- For each state, the list of what `measure(chain)` gives it under every policy.
function undiscounted.under_all_policies(states, measure)
  local found, policy = {}, {}
  for s in ipairs(states) do found[s] = {} end
  local function choose(s)
    if s > #states then
      local values = measure(undiscounted.follow(states, policy))
      for t, value in ipairs(values) do table.insert(found[t], value) end
      return
    end
    for a = 1, math.max(1, #states[s]) do
      policy[s] = a
      choose(s + 1)
    end
  end
  choose(1)
  return found
end

--- Whether a result's bounds and error bound hold a figure of the oracle's.
function undiscounted.covers(result, state, truth)
  local value, low, high = result.values[state], result:bounds(state)
  if math.abs(truth) == inf then return value == truth and low == truth and high == truth end
  local slack = 1e-11 * (1 + math.abs(truth))
  return low - slack <= truth and truth <= high + slack
    and math.abs(value - truth) <= result.error_bound + slack
end

return undiscounted
