-- Five sweeps of value iteration on the Mars rover: news of the large reward travels one cell a sweep.
local bellman = require "bellman"

local rover = bellman.load "mars_rover"

local function show(label, values, remark)
  local cells = {}
  for cell, value in ipairs(values) do cells[cell] = ("%8.4f"):format(value) end
  print(("%-7s%s  %s"):format(label, table.concat(cells), remark))
end

-- An arrow for each cell's best action under these values, or = where the two tie.
local function arrows(values)
  local q, marks = rover:q(values), {}
  for cell = 1, rover.state_count do
    local lead = q[cell].right - q[cell].left
    marks[cell] = lead > 0 and ">" or lead < 0 and "<" or "="
  end
  return table.concat(marks)
end

print "The rover earns 1 in cell 1 and 10 in cell 7, at discount 0.5. Values of cells 1 to 7, from zeros:\n"
local five = rover:solve { method = "value_iteration", sweeps = 5, trace = true }
local before = rover:values(0)
for _, sweep in ipairs(five.trace) do
  show("sweep " .. sweep.iteration, sweep.values, arrows(before))
  before = sweep.values
end

local best = rover:solve { tolerance = 1e-10 }
show("optimal", best.values, arrows(best.values))
print(("\nAfter five sweeps the policy is already optimal: %s."):format(five.policy == best.policy))
print(("The values are still %.4f away; the proven bound says at most %.4f."):format(
  bellman.distance(five.values, best.values), five.error_bound))
