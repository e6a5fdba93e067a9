-- A rover on a row of cells, with a small find at the left end and a large one at the right.
local bellman = require "bellman"
local expect = require "bellman.expect"

---@param params? { cells: integer?, left_reward: number?, right_reward: number?, discount: number? }
return function(params)
  local p = bellman.params(params, { cells = 7, left_reward = 1, right_reward = 10, discount = 0.5 })
  local cells = expect.whole(p.cells, "cells", 2)
  local finds = {
    [1] = expect.number(p.left_reward, "left_reward"),
    [cells] = expect.number(p.right_reward, "right_reward"),
  }

  return bellman.mdp {
    discount = p.discount,
    states = cells,
    actions = { "left", "right" },
    start = (cells + 1) // 2,
    reward = function(cell) return finds[cell] or 0 end,
    transition = function(cell, move, to)
      to(move == "left" and math.max(cell - 1, 1) or math.min(cell + 1, cells))
    end,
  }
end
