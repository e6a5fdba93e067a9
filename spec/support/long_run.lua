-- Small random models with many traps and periods, and their long run by plain matrix arithmetic.
local solve_linear = require "spec.support.solve_linear"

local long_run = {}

--- A description with up to 7 states. Most moves go forward or stay near, which makes several classes.
function long_run.describe(seed)
  math.randomseed(seed)
  local size, whole, forward, rows = math.random(2, 7), math.random(2) == 1, math.random(3) > 1, {}
  local terminal = math.random(4) == 1 and { size } or {}
  for state = 1, size - #terminal do
    for action = 1, math.random(2) + (math.random(5) == 1 and 1 or 0) do
      local count = math.random(3) == 1 and math.random(2, 3) or 1
      local low = forward and state - (state + 1) % 2 or 1
      local high = math.random(2) == 1 and math.min(size, low + 1) or size
      for _ = 1, count do
        local reward = whole and math.random(-1, 1) or 20 * math.random() - 10
        rows[#rows + 1] = { state, "a" .. action, math.random(low, high), 1 / count, reward }
      end
    end
  end
  local objective = math.random(3) == 1 and "min" or "max"
  return {
    discount = 1, objective = objective, states = size, start = 1, terminal = terminal, transitions = rows,
  }
end

local function matrix(size, entry)
  local made = {}
  for i = 1, size do
    made[i] = {}
    for j = 1, size do made[i][j] = entry(i, j) end
  end
  return made
end

function long_run.apply(a, x)
  local y = {}
  for i = 1, #a do
    y[i] = 0
    for j = 1, #a do y[i] = y[i] + a[i][j] * x[j] end
  end
  return y
end

--- The product of two stochastic matrices, with its rows scaled back to 1.
function long_run.product(a, b)
  local c = matrix(#a, function() return 0 end)
  for i = 1, #a do
    local total = 0
    for k = 1, #a do
      for j = 1, a[i][k] > 0 and #a or 0 do c[i][j] = c[i][j] + a[i][k] * b[k][j] end
    end
    for j = 1, #a do total = total + c[i][j] end
    for j = 1, #a do c[i][j] = c[i][j] / total end
  end
  return c
end

--- The matrix and rewards of a policy, given as the weight of each action in each state.
function long_run.chain(description, weight)
  local ends = description.terminal[1]
  local p, r = matrix(description.states, function(i, j) return i == ends and j == ends and 1 or 0 end), {}
  for state = 1, description.states do r[state] = 0 end
  for _, row in ipairs(description.transitions) do
    local state, chance = row[1], weight(row[1], row[2]) * row[4]
    p[state][row[3]], r[state] = p[state][row[3]] + chance, r[state] + chance * row[5]
  end
  return p, r
end

function long_run.following(description, policy)
  return long_run.chain(description, function(state, action) return policy[state] == action and 1 or 0 end)
end

--- The long-run matrix: a high power of the chain that stays put half the time.
function long_run.limit(p)
  local power = matrix(#p, function(i, j) return (p[i][j] + (i == j and 1 or 0)) / 2 end)
  for _ = 1, 22 do power = long_run.product(power, power) end
  return power
end

--- Solves (I - P + limit)h = r - gain by elimination with pivoting.
function long_run.gain_and_bias(p, r)
  local limit, size = long_run.limit(p), #p
  local gain = long_run.apply(limit, r)
  local a = matrix(size, function(i, j) return (i == j and 1 or 0) - p[i][j] + limit[i][j] end)
  for i = 1, size do a[i][size + 1] = r[i] - gain[i] end
  return gain, solve_linear(a)
end

--- Each state's best gain over every deterministic policy.
function long_run.best_gain(model, description)
  local better, best = math[description.objective], {}
  for policy in model:policies() do
    local p, r = long_run.following(description, policy)
    for state, gain in ipairs(long_run.apply(long_run.limit(p), r)) do
      best[state] = better(best[state] or gain, gain)
    end
  end
  return best
end

return long_run
