-- Runs the tour of long calls in a process of its own.
local shell = require "spec.support.shell"

local tour = {}

tour.fronts = { ["the interpreter"] = shell.bellman, ["a stock Lua"] = shell.lua }

--- `front` may start with variables or limits. Gives the lines of tour.lua, or of the script
--- beside it, which must be all that it says.
function tour.run(front, states, directory, patterns, script)
  local outcome = shell.run(("%s spec/limits/%s.lua %d %s %s"):format(front, script or "tour", states,
    directory, patterns or ""))
  assert(outcome.status == 0 and outcome.stderr == "", outcome.status .. ": " .. outcome.stderr)
  return outcome.stdout
end

return tour
