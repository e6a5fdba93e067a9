-- Cross a slippery lake to the goal without falling into a hole, as in Gymnasium.
local bellman = require "bellman"
local check = require "bellman.check"
local expect = require "bellman.expect"

local LARGE_LAKE = [[
  S F F F F F F F
  F F F F F F F F
  F F F H F F F F
  F F F F F H F F
  F F F H F F F F
  F H H F F F H F
  F H F F H F H F
  F F F H F F F G
]]

---@param params? table<string, any> any of the names below
return function(params)
  local p = bellman.params(params, {
    size = 4, -- or 8
    map = false, -- instead of a size: a lake of your own
    slip = 2 / 3, -- the probability of sliding off, half to each side
    discount = 0.99,
  })
  if p.size ~= 4 and p.size ~= 8 then
    expect.refuse(p.size, "size", "4 or 8 (draw any other lake as a map)")
  elseif p.map and params and params.size then
    check.fail("give a map or a size, not both")
  end
  local map = p.map or p.size == 8 and LARGE_LAKE or nil
  return bellman.load("gridworld", { world = "frozen_lake", map = map, slip = p.slip, discount = p.discount })
end
