-- The contraction, measured: a backup shrinks the distance between any two value vectors by the discount.
local bellman = require "bellman"

local model = bellman.load("garnet", { states = 30, successors = 2, discount = 0.9 })

local v, w = model:backup(0), model:backup(function(state) return state % 2 == 0 and 100 or -20 end)
local gap, worst = bellman.distance(v, w), 0

print "Two unrelated value vectors on a random model, backed up together at discount 0.9.\n"
print "backups  distance  ratio to the one before"
for backups = 2, 40 do
  v, w = model:backup(v), model:backup(w)
  local ratio = bellman.distance(v, w) / gap
  gap, worst = bellman.distance(v, w), math.max(worst, ratio)
  if backups <= 6 or backups % 10 == 0 then
    print(("%7d  %8.4f  %.6f"):format(backups, gap, ratio))
  end
end
print(("\nThe largest ratio was %.6f."):format(worst))

local function raised(state) return v[state] + 1 end
print(("No better rate holds: vectors 1 apart everywhere end up %.6f apart."):format(
  bellman.distance(model:backup(v), model:backup(raised))))
