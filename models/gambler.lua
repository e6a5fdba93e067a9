-- Stake part of your capital on each toss of a coin, until you reach the goal or are ruined.
local bellman = require "bellman"
local expect = require "bellman.expect"

---@param params? table<string, number> any of the names below
return function(params)
  local p = bellman.params(params, {
    goal = 100,
    heads = 0.4, -- the probability of winning a toss
    discount = 1,
  })
  local goal, heads = expect.whole(p.goal, "goal", 2), expect.probability(p.heads, "heads")

  return bellman.mdp {
    discount = p.discount,
    names = { state = "capital", action = "stake" },
    states = bellman.range(0, goal),
    actions = function(capital) return bellman.range(1, math.min(capital, goal - capital)) end,
    start = goal // 2,
    parallel = true,
    terminal = { 0, goal },
    measures = { tosses = function() return 1 end },
    transition = function(capital, stake, to)
      to(capital + stake, heads, capital + stake == goal and 1 or 0)
      to(capital - stake, 1 - heads)
    end,
  }
end
