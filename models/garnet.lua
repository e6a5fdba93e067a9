-- A random model for tests and benchmarks: every action reaches a few states picked from all of them.
local bellman = require "bellman"
local expect = require "bellman.expect"

-- The generator is SplitMix64: a counter that advances by a fixed odd stride, and this scrambling of it.
local STRIDE = 0x9E3779B97F4A7C15

local function scramble(x)
  x = (x ~ (x >> 30)) * 0xBF58476D1CE4E5B9
  x = (x ~ (x >> 27)) * 0x94D049BB133111EB
  return x ~ (x >> 31)
end

-- A row's own stream of numbers in (0, 1), so that rows may be built in any order and on any core.
local function stream(seed, state, action)
  local counter = scramble(scramble(scramble(seed + STRIDE) + state) + action)
  return function()
    counter = counter + STRIDE
    return ((scramble(counter) >> 12) + 0.5) / 2 ^ 52
  end
end

---@param params? table<string, number> any of the names below
return function(params)
  local p = bellman.params(params, { states = 100, actions = 4, successors = 5, seed = 1, discount = 0.99 })
  local states, seed = expect.whole(p.states, "states", 1), expect.whole(p.seed, "seed")
  local successors = math.min(expect.whole(p.successors, "successors", 1), states)

  return bellman.mdp {
    discount = p.discount,
    states = states,
    actions = expect.whole(p.actions, "actions", 1),
    start = 1,
    parallel = true,
    reward = function(state, action) return stream(seed, state, -action)() end,
    transition = function(state, action, to)
      local random, taken, unspent = stream(seed, state, action), {}, 1.0
      -- Floyd's sampling picks distinct states; breaking a stick makes every split of 1 equally likely.
      for top = states - successors + 1, states do
        local pick = math.ceil(random() * top)
        if taken[pick] then pick = top end
        taken[pick] = true
        local kept = top < states and unspent * random() ^ (1 / (states - top)) or 0
        to(pick, unspent - kept)
        unspent = kept
      end
    end,
  }
end
