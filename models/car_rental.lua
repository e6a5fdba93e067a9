-- Jack's car rental: move cars overnight between two sites whose requests and returns differ.
local bellman = require "bellman"
local expect = require "bellman.expect"

-- A site's day, for each number of cars that it opens with: the expected rentals, and the probability of
-- each number of cars at closing. A returned car can be rented the next day; past capacity it is sent away.
local function site_days(capacity, requests, returns)
  local poisson, days = bellman.distributions.poisson, {}
  for cars = 0, capacity do
    local day = { rentals = 0, closing = {} }
    for count = 0, capacity do day.closing[count] = 0 end
    for _, rented in ipairs(poisson(requests, { max = cars })) do
      local left = cars - rented[1]
      day.rentals = day.rentals + rented[1] * rented[2]
      for _, returned in ipairs(poisson(returns, { max = capacity - left })) do
        local count = left + returned[1]
        day.closing[count] = day.closing[count] + rented[2] * returned[2]
      end
    end
    days[cars] = day
  end
  return days
end

---@param params? table<string, number> any of the names below
return function(params)
  local p = bellman.params(params, {
    capacity = 20, -- cars a site
    max_move = 5,
    move_cost = 2, -- for each car moved
    price = 10, -- for each rental
    first_requests = 3, -- these four are the means of Poisson counts a day
    first_returns = 3,
    second_requests = 4,
    second_returns = 2,
    discount = 0.9,
  })
  local capacity, max_move = expect.whole(p.capacity, "capacity", 1), expect.whole(p.max_move, "max_move", 0)
  local move_cost, price = expect.number(p.move_cost, "move_cost"), expect.number(p.price, "price")
  local function mean(name) return expect.number(p[name], name, 0) end
  local first = site_days(capacity, mean "first_requests", mean "first_returns")
  local second = site_days(capacity, mean "second_requests", mean "second_returns")

  -- An action is the number of cars moved from the first site to the second; a negative one goes back.
  local function morning(cars, moved)
    return {
      first = math.min(cars.first - moved, capacity),
      second = math.min(cars.second + moved, capacity),
    }
  end

  return bellman.mdp {
    discount = p.discount,
    states = bellman.space { { "first", 0, capacity }, { "second", 0, capacity } },
    actions = function(cars)
      return bellman.range(-math.min(cars.second, max_move), math.min(cars.first, max_move))
    end,
    start = { first = capacity // 2, second = capacity // 2 },
    reward = function(_, moved) return -move_cost * math.abs(moved) end,
    afterstate = morning,
    chance = function(cars, to)
      local here, there = first[cars.first], second[cars.second]
      local takings = price * (here.rentals + there.rentals)
      for i = 0, capacity do
        for j = 0, capacity do
          to({ first = i, second = j }, here.closing[i] * there.closing[j], takings)
        end
      end
    end,
  }
end
