-- Policy iteration, round by round: evaluate the policy, look at Q, and take the best action everywhere.
local bellman = require "bellman"

local game = bellman.load "hold_push"
local result = game:solve { method = "policy_iteration", policy = { L = "hold", R = "hold" }, trace = true }

print "Hold or push at discount 0.5, starting from \"always hold\"."
for _, round in ipairs(result.trace) do
  local q = game:q(round.values)
  print(("\nRound %d\n  state  action   V  Q(hold)  Q(push)"):format(round.iteration))
  for state, action in pairs(round.policy) do
    local value, hold, push = round.values[state], q[state].hold, q[state].push
    local remark = math.max(hold, push) > value + 1e-9 and "  <- can do better" or ""
    print(("  %-5s  %-6s  %2g  %7g  %7g%s"):format(state, action, value, hold, push, remark))
  end
end
print(("\nNo state can do better, so the policy is optimal after %d rounds."):format(#result.trace))
