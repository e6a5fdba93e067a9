-- Every deterministic policy of the Mars rover, evaluated: one of them is best in all states at once.
local bellman = require "bellman"

local rover = bellman.load "mars_rover"
local best = rover:solve { tolerance = 1e-10 }

local ranking, optimal = {}, 0
for policy in rover:policies() do
  local arrows = {}
  for cell, move in ipairs(policy) do arrows[cell] = move == "left" and "<" or ">" end
  local result = rover:evaluate(policy, { method = "direct" })
  local loss = bellman.distance(result.values, best.values)
  ranking[#ranking + 1] = { arrows = table.concat(arrows), value = result.value, loss = loss }
  if loss <= result.error_bound + best.error_bound then optimal = optimal + 1 end
end
table.sort(ranking, function(a, b) return a.loss < b.loss or a.loss == b.loss and a.arrows < b.arrows end)

print(("Two actions in each of 7 cells make %d policies.\n"):format(rover:policy_count()))
print "rank  policy   value from cell 4  largest loss in any cell"
for rank, entry in ipairs(ranking) do
  if rank <= 6 or rank == #ranking then
    print(("%4d  %s  %17.4f  %24.4f"):format(rank, entry.arrows, entry.value, entry.loss))
  end
end
print(("\nOptimal in every cell: %d of %d."):format(optimal, #ranking))
print(("Policy iteration finds it after evaluating only %d."):format(
  rover:solve { method = "policy_iteration" }.iterations))
