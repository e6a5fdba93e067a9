-- Serve a queue slowly for nothing or fast at a price, while every waiting customer costs.
local bellman = require "bellman"
local expect = require "bellman.expect"

---@param params? table<string, number> any of the names below
return function(params)
  local p = bellman.params(params, {
    capacity = 50,
    arrival = 0.35, -- in each step one customer arrives, or one is served, or nothing happens
    slow = 0.3,
    fast = 0.6,
    waiting_cost = 1, -- for each customer and step
    fast_cost = 3, -- for each step of fast service
    discount = 0.999,
  })
  local capacity = expect.whole(p.capacity, "capacity", 1)
  local arrival = expect.probability(p.arrival, "arrival")
  local service = { slow = expect.probability(p.slow, "slow"), fast = expect.probability(p.fast, "fast") }
  expect.probability(arrival + p.slow, "arrival + slow")
  expect.probability(arrival + p.fast, "arrival + fast")
  local waiting_cost = expect.number(p.waiting_cost, "waiting_cost")
  local service_cost = { slow = 0, fast = expect.number(p.fast_cost, "fast_cost") }

  return bellman.mdp {
    discount = p.discount,
    objective = "min",
    names = { state = "waiting" },
    states = bellman.range(0, capacity),
    actions = { "slow", "fast" },
    start = 0,
    parallel = true,
    reward = function(waiting, speed) return waiting_cost * waiting + service_cost[speed] end,
    measures = {
      waiting = function(waiting) return waiting end,
      turned_away = function(waiting) return waiting == capacity and arrival or 0 end,
    },
    transition = function(waiting, speed, to)
      to(math.min(waiting + 1, capacity), arrival)
      to(math.max(waiting - 1, 0), service[speed])
      to(waiting, 1 - (arrival + service[speed]))
    end,
  }
end
