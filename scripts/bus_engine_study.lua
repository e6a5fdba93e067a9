-- Rust's nested fixed point (Econometrica 55, 1987): from the choices that a depot made, recover the costs
-- behind them. The records are simulated from the bundled model, so the true costs are known.
-- Usage: bellman scripts/bus_engine_study.lua [SEED]
local bellman = require "bellman"

local BUSES, MONTHS, seed = 1000, 120, math.tointeger(tonumber(arg[1] or 1))
local COSTS, TRUTH = { "upkeep", "replacements" }, { 0.002293, 10.075 }
local depot = bellman.load "bus_engine"

local function priced(model, costs)
  return model:with { weights = { upkeep = -costs[1], replacements = -costs[2] } }
end

-- How often each choice was made at each mileage, and the distribution of a month's wear.
local function observe(policy)
  local world, choices, added, months = depot:simulator { seed = seed }, {}, { [0] = 0, 0, 0 }, 0
  for _, mileage in ipairs(depot:states()) do choices[mileage] = { keep = 0, replace = 0 } end
  for _ = 1, BUSES do
    local mileage = world:reset()
    for _ = 1, MONTHS do
      local choice = world:random() < policy[mileage][1][2] and "keep" or "replace"
      local from = choice == "keep" and mileage or 0
      choices[mileage][choice] = choices[mileage][choice] + 1
      mileage = world:step(choice)
      if from + 2 < depot.state_count then -- nearer the top, the odometer hides some wear
        added[mileage - from], months = added[mileage - from] + 1, months + 1
      end
    end
  end
  return choices, { { 0, added[0] / months }, { 1, added[1] / months }, { 2, added[2] / months } }
end

-- The derivative of log P(choice | mileage) in a cost is the total of that cost's measure from the mileage,
-- less its total after the choice.
local function derivative(model, policy, measure)
  local counting = model:with { weights = { [measure] = 1 } }
  local totals = counting:evaluate(policy).values
  local after = counting:q(totals)
  return function(mileage, choice) return totals[mileage] - after[mileage][choice] end
end

-- The gradient of the log likelihood, and the inverse of its information matrix.
local function score(model, policy, choices)
  local by_upkeep, by_replacement = derivative(model, policy, COSTS[1]), derivative(model, policy, COSTS[2])
  local gradient, a, b, c = { 0, 0 }, 0, 0, 0
  for mileage, counts in pairs(choices) do
    for _, entry in ipairs(policy[mileage]) do
      local choice, expected = entry[1], entry[2] * (counts.keep + counts.replace)
      local x, y = by_upkeep(mileage, choice), by_replacement(mileage, choice)
      gradient = { gradient[1] + counts[choice] * x, gradient[2] + counts[choice] * y }
      a, b, c = a + expected * x * x, b + expected * x * y, c + expected * y * y
    end
  end
  local determinant = a * c - b * b
  return gradient, { { c / determinant, -b / determinant }, { -b / determinant, a / determinant } }
end

-- Fisher scoring outside, and inside it a solve from the last one's values.
local function estimate(model, choices)
  local costs, result = { 0.0005, 4 }, nil
  for solves = 1, 100 do
    result = priced(model, costs):solve { temperature = 1, values = result, tolerance = 1e-9 }
    local gradient, variance = score(model, result.policy, choices)
    local errors, settled = {}, true
    for i, row in ipairs(variance) do
      local step = row[1] * gradient[1] + row[2] * gradient[2]
      costs[i], errors[i] = costs[i] + step, math.sqrt(row[i])
      settled = settled and math.abs(step) < 1e-5 * errors[i]
    end
    if settled then return costs, errors, solves end
  end
  error "the estimates did not settle"
end

local truth = priced(depot, TRUTH):solve { temperature = 1, tolerance = 1e-9 }.policy
local choices, wear = observe(truth)
local costs, errors, solves = estimate(bellman.load("bus_engine", { wear = wear }), choices)

-- With each choice made in exactly its true share of the visits, the estimates must be the truth.
for mileage, counts in pairs(choices) do
  local visits = counts.keep + counts.replace
  for _, entry in ipairs(truth[mileage]) do counts[entry[1]] = visits * entry[2] end
end
local noiseless = estimate(depot, choices)

print(("%d buses over %d months; the likelihood peaks after %d solves.\n"):format(BUSES, MONTHS, solves))
print "cost of           true   estimate  standard error  without noise"
for i, name in ipairs(COSTS) do
  print(("%-12s  %8.5g  %9.5g  %14.2g  %13.6g"):format(name, TRUTH[i], costs[i], errors[i], noiseless[i]))
end
