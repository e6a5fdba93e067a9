-- Usage: polls.lua STATES DIRECTORY [PATTERN...], with the probe preloaded.
-- Prints the longest that each call could leave Ctrl-C unheeded, and fails if that is too long.
local calls = require "spec.limits.calls"
local inputs = require "spec.limits.inputs"(math.tointeger(arg[1]), arg[2])
local probe = require "probe"

local PATIENCE = tonumber(os.getenv "POLLS_PATIENCE") or 1
local SECONDS_A_CALL = tonumber(os.getenv "POLLS_SECONDS") or 10

local function watch(run, seconds)
  collectgarbage()
  local message, taken, longest = probe.watch(run, seconds, PATIENCE)
  assert(not message or message:find "interrupted!", message)
  return longest, taken
end

local all_quick = true
for _, call in ipairs(calls.matching { table.unpack(arg, 3) }) do
  local run = calls.prepare(call, inputs)
  local longest, seconds = watch(run, SECONDS_A_CALL)
  longest = math.max(longest, (watch(run, 0.1 * seconds)), (watch(run, 0.4 * seconds)))
  print(("%s: %.0f ms of %.2f s"):format(call.name, 1000 * longest, seconds))
  all_quick = all_quick and longest <= PATIENCE
end
os.exit(all_quick, true)
