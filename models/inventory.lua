-- Order stock each period against random demand, with a fixed cost an order and lost sales.
local bellman = require "bellman"
local expect = require "bellman.expect"

-- A mean stands for Poisson demand; anything else must be a list of {units, probability}.
local function read_demand(demand)
  if type(demand) ~= "table" then
    return bellman.distributions.poisson(expect.number(demand, "demand", 0))
  end
  return expect.counts(demand, "demand")
end

---@param params? table<string, number|bellman.Distribution> any of the names below
return function(params)
  local p = bellman.params(params, {
    capacity = 50,
    demand = 8, -- the mean of a Poisson demand, or a distribution
    price = 8, -- for each unit sold
    unit_cost = 2,
    order_cost = 20, -- for an order of any size
    holding_cost = 0.25, -- for each unit on the shelf once the order is in
    discount = 0.99,
  })
  local capacity, demand = expect.whole(p.capacity, "capacity", 0), read_demand(p.demand)
  for _, name in ipairs { "price", "unit_cost", "order_cost", "holding_cost" } do
    expect.number(p[name], name)
  end

  return bellman.mdp {
    discount = p.discount,
    names = { state = "stock", action = "order" },
    states = bellman.range(0, capacity),
    actions = function(stock) return bellman.range(0, capacity - stock) end,
    start = 0,
    reward = function(stock, order)
      local bill = order > 0 and p.order_cost + p.unit_cost * order or 0
      return -bill - p.holding_cost * (stock + order)
    end,
    afterstate = function(stock, order) return stock + order end,
    chance = function(shelf, to)
      for _, outcome in ipairs(demand) do
        local wanted, probability = outcome[1], outcome[2]
        local sold = math.min(wanted, shelf)
        to(shelf - sold, probability, p.price * sold, { lost = wanted - sold })
      end
    end,
  }
end
