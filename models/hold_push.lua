-- Two states and two actions: hold your place, or push across to the other side.
local bellman = require "bellman"

---@param params? { discount: number? }
return function(params)
  local p = bellman.params(params, { discount = 0.5 })

  return bellman.mdp {
    discount = p.discount,
    start = "L",
    transitions = { -- state, action, next state, probability, reward
      { "L", "hold", "L", 1, 0 },
      { "L", "push", "R", 1, 3 },
      { "R", "hold", "R", 1, 5 },
      { "R", "push", "L", 1, -2 },
    },
  }
end
