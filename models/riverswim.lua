-- A swimmer takes a crumb at the near bank, or fights the current for the prize at the far one.
local bellman = require "bellman"
local expect = require "bellman.expect"

local STRENGTH = { 1, 2, 3, weak = 1, medium = 2, strong = 3 }

---@param params? { current: string|integer?, length: integer?, discount: number? }
return function(params)
  local p = bellman.params(params, { current = "weak", length = 6, discount = 0.99 })
  local far_bank = expect.whole(p.length, "length", 2)
  if not STRENGTH[p.current] then
    expect.refuse(p.current, "current", '"weak", "medium" or "strong" (or 1, 2 or 3)')
  end
  local swept_back = 0.09 * STRENGTH[p.current]

  return bellman.mdp {
    discount = p.discount,
    states = far_bank,
    actions = { "left", "right" },
    start = 1,
    reward = function(place, stroke)
      if place == 1 and stroke == "left" then return 0.005 end
      return place == far_bank and stroke == "right" and 1 or 0
    end,
    transition = function(place, stroke, to)
      if stroke == "left" then
        return to(math.max(place - 1, 1))
      end
      to(place, 0.6)
      if place == 1 then
        to(2, 0.4)
      elseif place == far_bank then
        to(place - 1, 0.4)
      else
        to(place - 1, swept_back)
        to(place + 1, 0.4 - swept_back)
      end
    end,
  }
end
