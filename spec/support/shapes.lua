-- Models large enough to reach each path of the default solver, and a check that trusts none of them.
local bellman = require "bellman"

local shapes = {}

local function numbered(states, actions, discount, reward, transition)
  return bellman.mdp {
    discount = discount, states = states, actions = actions, reward = reward, transition = transition,
  }
end

local function random_reward() return math.random() end

local function scatter(to, first, last, width, mass)
  for _ = 1, width do
    to(math.random(first, last), mass / width)
  end
end

local function walk(side, discount, goal, noise)
  local moves = { { 0, 1 }, { 1, 0 }, { 0, -1 }, { -1, 0 } }
  local function moved(s, heading)
    local move = moves[(heading - 1) % 4 + 1]
    local x, y = (s - 1) % side + move[1], (s - 1) // side + move[2]
    return (x < 0 or y < 0 or x >= side or y >= side) and s or y * side + x + 1
  end
  return bellman.mdp {
    discount = discount, states = side * side, actions = 4, terminal = goal and { goal } or {},
    reward = function(s, a)
      if goal then return -1 - (noise or 0) * (math.random() - 0.5) end
      return -((s % side) * (s // side)) / side - a / 100
    end,
    transition = function(s, a, to)
      local push = goal and 0.6 or 0.04
      to(moved(s, a), push)
      for heading = 1, 4 do
        to(moved(s, heading), (1 - push) / 4)
      end
    end,
  }
end

shapes.builders = {
  { "fast mixing, with wide rows", function()
    return numbered(2001, 7, 0.99, random_reward, function(_, _, to) scatter(to, 1, 2001, 9, 1) end)
  end },
  { "rows of hundreds of entries", function()
    return numbered(400, 2, 0.99, random_reward, function(_, _, to) scatter(to, 1, 400, 300, 1) end)
  end },
  { "rows of very unequal widths", function()
    return numbered(900, 2, 0.9, random_reward, function(s, _, to)
      scatter(to, 1, 900, s % 20 == 0 and 200 or 1, 1)
    end)
  end },
  { "a rare exit", function()
    return bellman.mdp {
      discount = 0.9999, states = 1500, actions = 3, terminal = { 1500 }, reward = random_reward,
      transition = function(_, _, to)
        scatter(to, 1, 1499, 4, 0.999)
        to(1500, 0.001)
      end,
    }
  end },
  { "twenty loosely joined clusters", function()
    return numbered(2000, 2, 0.9999, function(s) return math.random() + s / 2000 end, function(s, _, to)
      local first = (s - 1) // 100 * 100
      scatter(to, first + 1, first + 100, 4, 0.9999)
      to(math.random(2000), 0.0001)
    end)
  end },
  { "a deterministic graph", function()
    return numbered(5000, 3, 0.9999, random_reward, function(_, _, to) to(math.random(5000)) end)
  end },
  { "one long cycle", function()
    return numbered(3001, 1, 0.9999, random_reward, function(s, _, to) to(s % 3001 + 1) end)
  end },
  { "a far goal", function() return walk(60, 0.999, 1830) end },
  { "slow diffusion", function() return walk(70, 0.9999) end },
  { "a threshold that has far to move", function()
    return numbered(3000, 2, 0.999, function(s, a)
      return a == 2 and math.min(s - 1, 1) or s == 3000 and 40 or 0
    end, function(s, a, to)
      to(1, a == 1 and 0.01 or 1)
      to(math.min(s + 1, 3000), a == 1 and 0.99 or 0)
    end)
  end },
  { "a band, with shared rows", function()
    return bellman.mdp {
      discount = 0.999, states = 300,
      actions = function(s) return bellman.range(s, 300) end,
      reward = function(s, level) return math.sqrt(level) - (level > s and 5 or 0) - level / 20 end,
      afterstate = function(_, level) return level end,
      chance = function(level, to)
        for demand = 0, 3 do
          to(math.max(level - demand, 1), 0.25)
        end
      end,
    }
  end },
  { "thousands of actions", function()
    return numbered(12, 2500, 0.9, random_reward, function(_, _, to) scatter(to, 1, 12, 9, 1) end)
  end },
  { "a far goal, with cheap corners on the way", function() return walk(150, 0.9999, 150 * 150, 1) end },
  { "a rough landscape of basins", function()
    return numbered(6000, 1, 0.99999, random_reward, function(s, _, to)
      local function height(cell) return 4 * math.sin(cell % 80 / 2) * math.sin(cell // 80 / 3) end
      local stays = 1
      for _, step in ipairs { 1, -1, 80, -80 } do
        local cell = (s + step - 1) % 6000 + 1
        local chance = 0.25 / (1 + math.exp(4 * (height(cell) - height(s))))
        to(cell, chance)
        stays = stays - chance
      end
      to(s, stays)
    end)
  end },
  { "a long swim upstream", function()
    return numbered(20000, 2, 0.9999, function(s) return s == 20000 and 1 or s == 1 and 0.001 or 0 end,
      function(s, a, to)
        to(math.min(s + 1, 20000), a == 1 and 0 or 0.75)
        to(math.max(s - 1, 1), a == 1 and 1 or 0.05)
        to(s, a == 1 and 0 or 0.2)
      end)
  end },
}

function shapes.build(index)
  math.randomseed(index)
  return shapes.builders[index][2]()
end

--- A slippery lake of 2,500 cells, with no discount. Its safe pockets hold a policy for ages.
function shapes.lake()
  local size, holes = 50, {}
  math.randomseed(2)
  for s = 1, size * size - 2 do holes[s] = math.random() < 0.15 end
  local function inside(x) return math.max(0, math.min(size - 1, x)) end
  return bellman.mdp {
    discount = 1,
    states = bellman.range(0, size * size - 1),
    actions = 4,
    terminal = function(s) return holes[s] or s == size * size - 1 end,
    transition = function(s, a, to)
      for turn = -1, 1 do
        local step = ({ { 0, 1 }, { 1, 0 }, { 0, -1 }, { -1, 0 } })[(a + turn) % 4 + 1]
        to(inside(s // size + step[1]) * size + inside(s % size + step[2]), turn == 0 and 0.8 or 0.1)
      end
    end,
  }
end

--- In plain Lua: how far the values can be from optimal, and the most that the policy gives up in one step.
function shapes.audit(model, result)
  local values, residual, shortfall = bellman.totable(result.values), 0, 0
  for state, value in ipairs(values) do
    local best, chosen = -math.huge, nil
    for _, action in ipairs(model:actions(state)) do
      local gain = -(1 - model.discount) * value
      for _, outcome in ipairs(model:outcomes(state, action)) do
        gain = gain + outcome.probability * (outcome.reward + model.discount * (values[outcome.next] - value))
      end
      best = math.max(best, gain)
      chosen = action == result.policy[state] and gain or chosen
    end
    if chosen then
      residual, shortfall = math.max(residual, math.abs(best)), math.max(shortfall, best - chosen)
    end
  end
  return residual / (1 - model.discount), shortfall
end

return shapes
