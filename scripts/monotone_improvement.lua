-- Policy iteration improves its policy every round. Value iteration's greedy policy can get worse.
local bellman = require "bellman"

-- A loan pays well before its debt shows, so a short look ahead is fooled by it.
local life = bellman.mdp {
  discount = 0.9,
  start = "saver",
  transitions = {
    { "saver", "borrow", "spender", 1, 0 },
    { "saver", "work", "saver", 1, 1 },
    { "spender", "spend", "debtor", 1, 5 },
    { "debtor", "pay interest", "debtor", 1, -1 },
    { "debtor", "repay", "saver", 1, -12 },
  },
}

local function report(title, options)
  print(("\n%s\n  round  saver   debtor        what that policy is worth to each"):format(title))
  local previous, setbacks = nil, 0
  for _, round in ipairs(life:solve(options).trace) do
    local policy, worse = assert(round.policy), false
    local values = life:evaluate(policy, { method = "direct" }).values
    for state, value in pairs(previous or {}) do
      worse = worse or values[state] < value - 1e-9
    end
    print(("  %5d  %-6s  %-12s  %6.2f  %6.2f%s"):format(round.iteration,
      policy.saver, policy.debtor, values.saver, values.debtor, worse and "  <- worse" or ""))
    previous, setbacks = values, setbacks + (worse and 1 or 0)
  end
  print(("  Rounds that made the policy worse: %d"):format(setbacks))
end

print "Work for 1 a step, or borrow to spend 5 once and then owe."
report("Policy iteration", { method = "policy_iteration", trace = true })
report("Value iteration", { method = "value_iteration", sweeps = 6, trace = true })
