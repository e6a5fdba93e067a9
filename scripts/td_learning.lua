-- TD(0) learns a process's values from its steps alone. How near does it come to the exact ones?
-- Usage: bellman scripts/td_learning.lua [PLOT.svg]
local bellman = require "bellman"

local STEPS, plot = 1 << 17, arg[1] or "td_learning.svg"
local rover = bellman.load "mars_rover_process"
local exact = rover:evaluate()

-- Gives the distance from the exact values after 1, 2, 4, ... steps.
local function learn(step_size)
  local world, values, visits, curve = rover:simulator { seed = 1 }, {}, {}, {}
  for _, state in ipairs(rover:states()) do values[state], visits[state] = 0, 0 end
  local state = world:reset()
  for t = 1, STEPS do
    local following, reward = world:step()
    local surprise = reward + rover.discount * values[following] - values[state]
    visits[state] = visits[state] + 1
    values[state] = values[state] + step_size(visits[state]) * surprise
    state = following
    if t & (t - 1) == 0 then curve[#curve + 1] = { t, bellman.distance(exact, values) } end
  end
  return curve
end

local fixed = learn(function() return 0.1 end)
local shrinking = learn(function(visits) return visits ^ -0.8 end)

print "The largest error in any state of the drifting Mars rover.\n"
print " steps  step size 0.1  step size visits^-0.8"
for i = 6, #fixed, 3 do print(("%6d  %13.4f  %21.4f"):format(fixed[i][1], fixed[i][2], shrinking[i][2])) end
print "\nA fixed step keeps chasing the latest noise. One that shrinks averages it away."

bellman.plot.curves({ ["step size 0.1"] = fixed, ["step size visits^-0.8"] = shrinking }, plot, {
  title = "TD(0) on the Mars rover", x_label = "steps", y_label = "distance from the exact values",
  log_x = true, log_y = true,
})
print("The plot is in " .. plot)
