-- A solver of your own in a few lines: the loop is Lua, and each operator in it runs in C.
local bellman = require "bellman"

local discount = 0.9
local rental = bellman.load("car_rental", { discount = discount })

print "Jack's car rental. Each round makes the policy greedy, then evaluates it a little longer.\n"
print "round  sweeps  V(10, 10)  error at most"
local values, policy, round, bound = rental:backup(0), nil, 0, math.huge
while bound > 1e-4 do
  round = round + 1
  policy = rental:greedy(values, policy)
  for _ = 1, 5 * round do
    values = rental:backup(values, policy)
  end
  bound = bellman.distance(rental:backup(values), values) / (1 - discount)
  print(("%5d  %6d  %9.4f  %13.1e"):format(round, 5 * round, values[{ first = 10, second = 10 }], bound))
end

local best = rental:solve()
print(("\nThe built-in solver's values are %.1e away."):format(bellman.distance(values, best.values)))
print(("It finds the same policy: %s."):format(policy == best.policy))
