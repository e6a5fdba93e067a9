-- When should a queue turn customers away? Naor (Econometrica 37, 1969) solved this in closed form for one
-- server, and showed that customers who decide for themselves join a queue that is already too long.
local bellman = require "bellman"

local FEE, WAITING_COST, CAPACITY = 10.25, 0.5, 40 -- a service takes one unit of time on average
local SELFISH_LIMIT = math.floor(FEE / WAITING_COST)

-- The profit in a unit of time, if arrivals are let in until `limit` are there.
local function naor_profit(load, limit)
  local admitted = load * (1 - load ^ limit) / (1 - load ^ (limit + 1))
  local present = load / (1 - load) - (limit + 1) * load ^ (limit + 1) / (1 - load ^ (limit + 1))
  return FEE * admitted - WAITING_COST * present
end

local function naor_limit(load)
  local function fee_needed(n)
    return WAITING_COST * (n * (1 - load) - load * (1 - load ^ n)) / (1 - load) ^ 2
  end
  local limit = 0
  while fee_needed(limit + 1) <= FEE do limit = limit + 1 end
  return limit
end

local function selfish(customers) return customers < SELFISH_LIMIT and "regular" or "nobody" end

print(("A customer gains by joining fewer than %d others.\n"):format(SELFISH_LIMIT))
print "load  best limit  Naor's     profit     Naor's  lost to selfishness     Naor's"
for _, load in ipairs { 0.3, 0.6, 0.9, 1.2, 2, 4 } do
  local queue = bellman.load("admission", {
    capacity = CAPACITY, regular_rate = load, regular_fee = FEE, premium_rate = 0,
    holding_cost = WAITING_COST,
  })
  local rows = queue:compare({ selfish = selfish }, { criterion = "average", tolerance = 1e-10 }).policies
  local policy, limit = rows.optimal.result.policy, 0
  while policy[limit] == "everyone" or policy[limit] == "regular" do limit = limit + 1 end
  local profit = naor_profit(load, naor_limit(load))
  print(("%4.1f  %10d  %6d  %9.6f  %9.6f  %19.6f  %9.6f"):format(load, limit, naor_limit(load),
    rows.optimal.value, profit, rows.selfish.loss, profit - naor_profit(load, SELFISH_LIMIT)))
end
print "\nThe busier the queue, the sooner it should close: each who joins delays all who come later."
