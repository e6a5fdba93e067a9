-- Usage: interrupt.lua STATES DIRECTORY [PATTERN...]
-- Interrupts each call early, midway and late. It must say so, spare its old file, and work afterwards.
local calls = require "spec.limits.calls"
local inputs = require "spec.limits.inputs"(math.tointeger(arg[1]), arg[2])
local probe = require "probe"
local shell = require "spec.support.shell"

local function try(call, run, after, path)
  local resumes = call.name:find "checkpoint" or call.name:find "journal"
  local old = path and not resumes and calls.outcome(call, inputs)
  if resumes then os.remove(path) end
  local message = probe.watch(run, after)
  assert(not message or message:find "interrupted!$", message)
  assert(not old or calls.outcome(call, inputs) == old, "the old file is damaged")
  assert(not path or not shell.run("ls " .. inputs.directory).stdout:find "%.part", "a part file is left")
  return message and 1 or 0
end

for _, call in ipairs(calls.matching { table.unpack(arg, 3) }) do
  local run, path = calls.prepare(call, inputs), call.output and inputs.directory .. "/" .. call.output
  if path then os.remove(path) end
  local results
  local message, seconds = probe.watch(function() results = { run() } end, 1e9)
  assert(not message, message)
  local expected, stopped = calls.outcome(call, inputs, table.unpack(results)), 0
  for _, share in ipairs { 0.1, 0.4, 0.7 } do
    local passed, outcome = pcall(try, call, run, share * seconds, path)
    stopped = stopped + (passed and outcome or error(("%s at %g: %s"):format(call.name, share, outcome)))
  end
  if path then os.remove(path) end
  assert(calls.outcome(call, inputs, run()) == expected, call.name .. " gives something else afterwards")
  print(("%s: stopped %d times"):format(call.name, stopped))
end
