-- Russell and Norvig's 4 by 3 world as their book has it, with no discount.
local bellman = require "bellman"

---@param params? table<string, number> any of the names below
return function(params)
  local p = bellman.params(params, {
    step = -0.04, -- the reward for every move
    slip = 0.2, -- the probability of veering off, half to each side
    discount = 1,
  })
  p.world = "russell_norvig"
  return bellman.load("gridworld", p)
end
