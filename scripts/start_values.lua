-- The values that value iteration starts from change how long it takes, never where it ends.
local bellman = require "bellman"

local forest = bellman.load "forest"
local starts = {
  { "zeros", 0 },
  { "far too high", 1e6 },
  { "far too low", -1e6 },
  { "upside down", function(age) return -1000 * age end },
  { "a good guess", { 26, 29, 33 } },
}

print "The forest at discount 0.9, swept until no value changes by more than 1e-8.\n"
print "start         sweeps       V(1)       V(2)       V(3)"
for _, start in ipairs(starts) do
  local result = forest:solve { method = "value_iteration", values = start[2], change = 1e-8 }
  local v = result.values
  print(("%-12s  %6d  %9.5f  %9.5f  %9.5f"):format(start[1], result.iterations, v[1], v[2], v[3]))
end
print "\nEach sweep keeps at most 0.9 of the error, so a start ten times worse costs about 22 more sweeps."
