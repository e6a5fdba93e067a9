-- One reward process evaluated three ways: by a linear solve, by repeated backups, and by sampling.
local bellman = require "bellman"

local rover = bellman.load "mars_rover_process"
local direct = rover:evaluate { method = "direct" }
local iterative = rover:evaluate { method = "iterative" }
local episodes = 20000

print "The drifting Mars rover, at discount 0.5.\n"
print "cell     direct  iterative  Monte Carlo  its 99% interval"
local covered = 0
for cell, value in ipairs(direct.values) do
  local sample = rover:simulate { start = cell, episodes = episodes, seed = cell, confidence = 0.99 }
  print(("%4d  %9.6f  %9.6f  %11.3f  %6.3f to %6.3f"):format(
    cell, value, iterative.values[cell], sample.mean, sample.low, sample.high))
  if sample.low <= value and value <= sample.high then covered = covered + 1 end
end

print(("\nThe direct solve is within %.1e, and %d backups come within %.1e."):format(
  direct.error_bound, iterative.iterations, iterative.error_bound))
print(("With %d episodes a cell, %d of 7 intervals hold the true value."):format(episodes, covered))
print "Sampling needs no Markov assumption, but each further digit costs a hundred times the episodes."
