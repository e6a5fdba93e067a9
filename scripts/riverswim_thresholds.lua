-- How patient must a swimmer be? The discount at which RiverSwim's first state turns upstream.
local bellman = require "bellman"

local function threshold(river)
  local low, high = 0, 0.99
  while high - low > 1e-9 do
    local middle = (low + high) / 2
    if river:with { discount = middle }:solve { tolerance = 1e-11 }.policy[1] == "right" then
      high = middle
    else
      low = middle
    end
  end
  return high
end

print "Left pays 0.005 at once. Right pays 1, but only after a long swim against the current.\n"
print "current  V(1) at 0.99  swims right above  that is, looking ahead"
for _, current in ipairs { "weak", "medium", "strong" } do
  local river = bellman.load("riverswim", { current = current })
  local discount = threshold(river)
  print(("%-7s  %12.6f  %17.6f  %16.1f steps"):format(
    current, river:solve { tolerance = 1e-9 }.value, discount, 1 / (1 - discount)))
end
print "\nThe discount is part of the problem: change it, and the best policy changes."
