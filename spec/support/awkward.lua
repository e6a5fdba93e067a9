-- Seeded random models that hold all that a file could lose.
local bellman = require "bellman"

local NAMES = {
  "=1+1", "'=1+1", "'s", "", " ", "a ", " a", "7", 7, "007", -1, 0.1, 1e300, math.huge, "inf", "true", true,
  false, "a,b", 'say "a"', "a\nb", "a\r\nb", "#1", "café", "NA", "{x=1}", { x = 1 }, {}, { 1, { 2, "x\n" } },
  { [0] = 1, ["a b"] = -0.5 }, "+1", "@a", math.maxinteger, math.mininteger, "1e5", "a\\065", "a: 1, b",
}

local function shuffled()
  local names = table.move(NAMES, 1, #NAMES, 1, {})
  for i = #names, 2, -1 do
    local j = math.random(i)
    names[i], names[j] = names[j], names[i]
  end
  return names
end

local function amount()
  return math.random(3) == 1 and math.random(-2, 2) or (math.random() - 0.5) * 10.0 ^ math.random(-12, 6)
end

-- Awkward names, shared rows, terminal values, measures, and rewards by pair and by outcome.
return function(seed)
  math.randomseed(seed)
  local states, actions = table.move(shuffled(), 1, math.random(2, 12), 2, { "first" }), shuffled()
  local is_process, by_outcome = seed % 5 == 0, seed % 2 == 0
  local function move(to)
    local left = 1
    for i = math.random(4), 1, -1 do
      local probability = i == 1 and left or left * math.random()
      to(states[math.random(#states)], probability, by_outcome and amount() or 0,
        { ["a,b"] = by_outcome and amount() or 0 })
      left = left - probability
    end
  end
  return (is_process and bellman.mrp or bellman.mdp) {
    discount = 0.9 * math.random(), objective = seed % 3 == 0 and "min" or "max", states = states,
    start = states[2], terminal = { states[#states] }, terminal_value = amount, reward = amount,
    measures = { lost = amount },
    actions = not is_process and function() return { table.unpack(actions, math.random(3), 3) } end or nil,
    transition = is_process and function(_, to) move(to) end or function(_, _, to) move(to) end,
  }
end
