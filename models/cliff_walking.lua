-- Walk to the goal along a cliff, from which a fall costs dearly and leads back to the start.
local bellman = require "bellman"
local expect = require "bellman.expect"

local MAP = [[
  . . . . . . . . . . . .
  . . . . . . . . . . . .
  . . . . . . . . . . . .
  S C C C C C C C C C C G
]]

---@param params? table<string, any> any of the names below
return function(params)
  local p = bellman.params(params, {
    map = MAP,
    slip = 0, -- the probability of veering off, half to each side
    step = -1, -- the reward for a move
    fall = -100, -- and for one that goes over the cliff
    discount = 1,
  })
  local worse = expect.number(p.fall, "fall") - expect.number(p.step, "step")
  return bellman.load("gridworld", {
    map = p.map,
    legend = { C = { back = "S", reward = worse }, G = { exit = 0 } },
    slip = p.slip,
    step = p.step,
    discount = p.discount,
  })
end
