-- Small seeded random models as plain tables, with a plain Lua solver that shares nothing with the engine.
local bellman = require "bellman"

local random_models = {}

local DISCOUNTS = { 0, 0.3, 0.5, 0.9, 0.95, 0.99 }

-- Whole rewards and single successors are common on purpose: they make ties and periodic chains.
local function add_action(rows, state, action, size, whole)
  local weights, total = {}, 0
  for i = 1, math.random(4) do
    weights[i] = whole and 1 or math.random() + 0.01
    total = total + weights[i]
  end
  for _, weight in ipairs(weights) do
    local reward = whole and math.random(-1, 1) or 20 * math.random() - 10
    rows[#rows + 1] = { state, action, math.random(size), weight / total, reward }
  end
end

--- A description for `bellman.mdp`: states 1 to n, up to 3 actions each, sometimes costs or a terminal state.
--- It seeds math.random, so what a spec draws next is repeatable too.
function random_models.describe(seed)
  math.randomseed(seed)
  local size, whole, rows = math.random(2, 9), math.random(3) == 1, {}
  local terminal = math.random(3) == 1 and { size } or {}
  for state = 1, size - #terminal do
    for action = 1, math.random(3) do
      add_action(rows, state, "a" .. action, size, whole)
    end
  end
  return {
    discount = DISCOUNTS[math.random(#DISCOUNTS)],
    objective = math.random(3) == 1 and "min" or "max",
    states = size,
    start = 1,
    terminal = terminal,
    transitions = rows,
  }
end

--- Calls `property(model, description, label)` for the seeds 1 to `count`.
function random_models.for_each(count, property)
  for seed = 1, count do
    local description = random_models.describe(seed)
    property(bellman.mdp(description), description, "seed " .. seed)
  end
end

--- Random values from -size to size; 0 in a terminal state.
function random_models.values(description, size)
  local values = {}
  for state = 1, description.states do
    values[state] = state == description.terminal[1] and 0 or size * (2 * math.random() - 1)
  end
  return values
end

--- A random deterministic policy, as a plain table.
function random_models.policy(description)
  local counts, policy = {}, {}
  for _, row in ipairs(description.transitions) do
    counts[row[1]] = tonumber(row[2]:sub(2))
  end
  for state, count in ipairs(counts) do
    policy[state] = "a" .. math.random(count)
  end
  return policy
end

--- One backup in plain Lua: the optimal one, or that of `policy`.
function random_models.backup(description, values, policy)
  local best = description.objective == "min" and math.min or math.max
  local rows, backed, q = description.transitions, { [description.states] = 0 }, 0
  for i, row in ipairs(rows) do
    local state, action, following = row[1], row[2], rows[i + 1] or {}
    q = q + row[4] * (row[5] + description.discount * values[row[3]])
    if following[1] ~= state or following[2] ~= action then
      if policy == nil then
        backed[state] = action == "a1" and q or best(backed[state], q)
      elseif policy[state] == action then
        backed[state] = q
      end
      q = 0
    end
  end
  return backed
end

--- How far `exact` may be off: its backups round, and 1 / (1 - discount) of them add up.
random_models.slack = 1e-10

--- The optimal values, or those of `policy`, over `steps` steps or until the discount leaves nothing.
function random_models.exact(description, policy, steps)
  local values = random_models.values(description, 0)
  for _ = 1, steps or 1 + math.ceil(math.log(1e-15) / math.log(description.discount)) do
    values = random_models.backup(description, values, policy)
  end
  return values
end

return random_models
