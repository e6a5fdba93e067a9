-- Usage: tour.lua STATES DIRECTORY [PATTERN...]
-- Makes each call once, and prints a line with a hash of its outcome, or else its error.
if os.getenv "TOUR_LOCALE" then assert(os.setlocale(os.getenv "TOUR_LOCALE")) end

local calls = require "spec.limits.calls"
local core = require "bellman.core"
local inputs = require "spec.limits.inputs"(math.tointeger(arg[1]), arg[2])

for _, call in ipairs(calls.matching { table.unpack(arg, 3) }) do
  local done, outcome = pcall(function()
    if call.output then os.remove(inputs.directory .. "/" .. call.output) end
    return calls.outcome(call, inputs, calls.prepare(call, inputs)())
  end)
  print(("%s: %s"):format(call.name, done and ("%016x"):format(core.hash(outcome)) or "failed: " .. outcome))
end
