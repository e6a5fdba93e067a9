-- SARSA and Q-learning explore RiverSwim in the same way, and learn different things.
-- Usage: bellman scripts/sarsa_and_q_learning.lua [PLOT.svg]
local bellman = require "bellman"

local EPISODES, EXPLORING, plot = 1 << 15, 0.2, arg[1] or "sarsa_and_q_learning.svg"
local river = bellman.load("riverswim", { discount = 0.8 })
local STROKES = river:actions(1)

local function table_of(number)
  local by_state = {}
  for _, state in ipairs(river:states()) do by_state[state] = { left = number, right = number } end
  return by_state
end

local function greedy(q) return q.right > q.left and "right" or "left" end

local function distance(q, exact)
  local largest = 0
  for state, row in pairs(exact) do
    for stroke, value in pairs(row) do largest = math.max(largest, math.abs(q[state][stroke] - value)) end
  end
  return largest
end

-- The two methods differ only in `looks_to`: the action whose value stands for the next state's.
local function learn(looks_to, exact)
  local world, q, visits, curve = river:simulator { seed = 1, horizon = 10 }, table_of(0), table_of(0), {}
  local function choose(state)
    return world:random() < EXPLORING and STROKES[world:random(#STROKES)] or greedy(q[state])
  end
  for episode = 1, EPISODES do
    local state, stroke = world:reset(world:random(river.state_count)), STROKES[world:random(#STROKES)]
    repeat
      local following, reward, done = world:step(stroke)
      local next_stroke = choose(following)
      local target = reward + river.discount * q[following][looks_to(q[following], next_stroke)]
      visits[state][stroke] = visits[state][stroke] + 1
      q[state][stroke] = q[state][stroke] + visits[state][stroke] ^ -0.75 * (target - q[state][stroke])
      state, stroke = following, next_stroke
    until done
    if episode & (episode - 1) == 0 then curve[#curve + 1] = { episode, distance(q, exact) } end
  end
  return curve
end

-- The best that a swimmer can do who never stops exploring, by policy iteration.
local function best_while_exploring()
  local policy, previous, values = river:greedy(0), nil, nil
  while policy ~= previous do
    values = river:evaluate(function(state)
      return bellman.mix { { policy[state], 1 - EXPLORING }, { "left", EXPLORING / 2 },
        { "right", EXPLORING / 2 } }
    end)
    policy, previous = river:greedy(values, policy), policy
  end
  return river:q(values)
end

local function taken(_, stroke) return stroke end
local optimal = river:q(river:solve())
local curves = {
  { name = "Q-learning from the optimum", curve = learn(greedy, optimal) },
  { name = "SARSA from the optimum", curve = learn(taken, optimal) },
  { name = "SARSA from the best explorer", curve = learn(taken, best_while_exploring()) },
}

print(("The largest error in Q after %d episodes of 10 steps.\n"):format(EPISODES))
local named = {}
for _, entry in ipairs(curves) do
  print(("%-28s  %.4f"):format(entry.name, entry.curve[#entry.curve][2]))
  named[entry.name] = entry.curve
end
print "\nQ-learning learns the optimum whatever it does. SARSA learns the worth of exploring as it does."

bellman.plot.curves(named, plot, {
  title = "Learning RiverSwim", x_label = "episodes", y_label = "distance from the exact Q",
  log_x = true, log_y = true,
})
print("The plot is in " .. plot)
