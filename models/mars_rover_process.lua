-- The Mars rover with no one at the controls: a reward process that drifts left and right.
local bellman = require "bellman"
local expect = require "bellman.expect"

---@param params? table<string, number> any of the names below
return function(params)
  local p = bellman.params(params, {
    cells = 7,
    drift = 0.4, -- the probability of a step to the left, and of one to the right
    left_reward = 1,
    right_reward = 10,
    discount = 0.5,
  })
  local last, drift = expect.whole(p.cells, "cells", 2), expect.number(p.drift, "drift", 0, 0.5)
  expect.number(p.left_reward, "left_reward")
  expect.number(p.right_reward, "right_reward")

  return bellman.mrp {
    discount = p.discount,
    states = last,
    start = (last + 1) // 2,
    reward = function(cell) return cell == 1 and p.left_reward or cell == last and p.right_reward or 0 end,
    transition = function(cell, to)
      to(math.max(cell - 1, 1), drift)
      to(cell, 1 - 2 * drift)
      to(math.min(cell + 1, last), drift)
    end,
  }
end
