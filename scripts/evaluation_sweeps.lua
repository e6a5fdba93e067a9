-- From value iteration to policy iteration: the more sweeps evaluate each policy, the fewer rounds it takes.
local bellman = require "bellman"

local rental = bellman.load("car_rental", { capacity = 10 })

local function show(label, options)
  local result = rental:solve(options)
  print(("%-32s  %6d  %20.5f"):format(label, result.iterations, result.value))
end

print "Jack's car rental with 10 cars a site, at discount 0.9.\n"
print "method                            rounds  value from the start"
show("value iteration", { method = "value_iteration" })
for _, sweeps in ipairs { 1, 2, 5, 10, 20, 100 } do
  show(("modified, evaluation_sweeps %d"):format(sweeps),
    { method = "modified_policy_iteration", evaluation_sweeps = sweeps })
end
show("policy iteration", { method = "policy_iteration" })
print "\nOne sweep a round is value iteration, and sweeping until nothing changes is policy iteration."
print "(Policy iteration begins with each state's first action, the others with the best for zero values.)"
print "A sweep for one policy skips the other actions, so the least work usually lies in between."
