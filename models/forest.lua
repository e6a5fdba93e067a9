-- Cut a stand of trees now, or let it grow old at the risk of a fire.
local bellman = require "bellman"
local expect = require "bellman.expect"

---@param params? table<string, number> any of the names below
return function(params)
  local p = bellman.params(params, {
    ages = 3,
    fire = 0.1, -- the yearly probability of burning back to the first age
    wildlife = 4, -- a year's reward for keeping the oldest stand
    timber = 2, -- the reward for cutting the oldest stand; a younger one pays 1, and the youngest nothing
    discount = 0.9,
  })
  local oldest, fire = expect.whole(p.ages, "ages", 2), expect.probability(p.fire, "fire")
  local when_oldest = {
    wait = expect.number(p.wildlife, "wildlife"),
    cut = expect.number(p.timber, "timber"),
  }

  return bellman.mdp {
    discount = p.discount,
    names = { state = "age" },
    states = oldest,
    actions = { "wait", "cut" },
    start = 1,
    parallel = true,
    reward = function(age, action)
      if age == oldest then return when_oldest[action] end
      return action == "cut" and age > 1 and 1 or 0
    end,
    transition = function(age, action, to)
      if action == "cut" then
        return to(1)
      end
      to(1, fire)
      to(math.min(age + 1, oldest), 1 - fire)
    end,
  }
end
