-- With a deadline, the best action depends on the steps left as well as on the state.
local bellman = require "bellman"

local rover = bellman.load("mars_rover", { discount = 1 })
local plan = rover:solve { horizon = 8 }

print "The rover earns 1 a step in cell 1 and 10 in cell 7, with no discount. Ties go left.\n"
print "steps left  cells 1 to 7   their values"
for steps = 8, 1, -1 do
  local stage, arrows, values = plan:stage(steps), {}, {}
  for cell, move in ipairs(stage.policy) do
    arrows[cell] = move == "left" and "<" or ">"
    values[cell] = ("%2.0f"):format(stage.values[cell])
  end
  print(("%10d  %s  %s"):format(steps, table.concat(arrows, " "), table.concat(values, " ")))
end

local needed = 1
while plan:stage(needed).policy[2] == "left" do needed = needed + 1 end
print(("\nFrom cell 2 the long drive to the right pays only with %d or more steps left."):format(needed))
