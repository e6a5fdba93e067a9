--- Small models and checks that the specs of values, solving and simulation share.
local assert = require "luassert"
local bellman = require "bellman"

local small = {}

--- The fields of a model, with some of them changed.
local function changed(fields, changes)
  for name, value in pairs(changes or {}) do fields[name] = value end
  return bellman.mdp(fields)
end

--- V* is 8 and 10, by pushing in L and holding in R.
function small.game(changes)
  return changed({
    discount = 0.5,
    transitions = {
      { "L", "hold", "L", 1, 0 }, { "L", "push", "R", 1, 3 },
      { "R", "hold", "R", 1, 5 }, { "R", "push", "L", 1, -2 },
    },
  }, changes)
end

--- With one step left the field is harvested; with two it is better to invest.
function small.orchard(changes)
  return changed({
    discount = 1,
    start = "field",
    terminal = { "sold" },
    transitions = {
      { "field", "harvest", "field", 1, 1 }, { "field", "invest", "orchard", 1, 0 },
      { "orchard", "sell", "sold", 1, 3 },
    },
  }, changes)
end

--- A model that depends only on the seed. Its last state is terminal, and each outcome has a reward.
function small.random(seed, changes, width)
  local states = 6
  local function number(...)
    local x = seed
    for _, part in ipairs { ... } do
      x = ((x + part) * 6364136223846793005 + 1442695040888963407) ~ (x >> 29)
    end
    return (x >> 11) / 2 ^ 53
  end
  width = width or 3
  return changed({
    discount = 0.8,
    states = states,
    actions = 2,
    start = function(to) to(1, 0.7) to(2, 0.3) end,
    terminal = { states },
    terminal_value = function() return 4 end,
    normalize = true,
    transition = function(s, a, to)
      for i = 1, width do
        local reward = 4 * number(s, a, i, 1) - 1
        to(1 + math.floor(states * number(s, a, i, 2)), 0.1 + number(s, a, i, 3), reward, { loss = i - 1 })
      end
    end,
    measures = { loss = function(_, a) return a end },
  }, changes)
end

--- Checks that `action` fails at the caller's line, with a message that holds all the words.
function small.refused(action, ...)
  local ok, message = pcall(action)
  assert.is_false(ok)
  assert.matches("_spec%.lua:%d+: ", message)
  for _, word in ipairs { ... } do assert.matches(word, message, 1, true) end
end

return small
