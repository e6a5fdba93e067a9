-- Consume or save out of an income that drifts at random, with no borrowing.
local bellman = require "bellman"
local expect = require "bellman.expect"

-- Utility with constant relative risk aversion.
local function utility(consumption, aversion)
  return aversion == 1 and math.log(consumption) or (consumption ^ (1 - aversion) - 1) / (1 - aversion)
end

---@param params? table<string, number> any of the names below
return function(params)
  local p = bellman.params(params, {
    points = 100, -- on the grid of assets
    max_assets = 20,
    levels = 5, -- of income, whose logarithm is an autoregression about 0
    persistence = 0.9,
    volatility = 0.2, -- the standard deviation of its shock
    interest = 0.03,
    aversion = 1, -- to risk; 1 gives logarithmic utility
    discount = 0.96,
  })
  local grid = bellman.grid(0, expect.number(p.max_assets, "max_assets"), expect.whole(p.points, "points", 2))
  local levels, aversion = expect.whole(p.levels, "levels", 1), expect.number(p.aversion, "aversion", 0)
  local growth = 1 + expect.number(p.interest, "interest", -1)
  local income = bellman.distributions.rouwenhorst(levels, expect.number(p.persistence, "persistence", -1, 1),
    expect.number(p.volatility, "volatility", 0))

  local function cash(state) return growth * state.assets + math.exp(income.points[state.level]) end

  return bellman.mdp {
    discount = p.discount,
    states = bellman.space { { "assets", grid }, { "level", 1, levels } },
    actions = function(state)
      local affordable, most = {}, cash(state)
      for i, saved in ipairs(grid) do
        if saved >= most then break end
        affordable[i] = saved
      end
      return affordable
    end,
    start = { assets = 0, level = (levels + 1) // 2 },
    reward = function(state, saved) return utility(cash(state) - saved, aversion) end,
    afterstate = function(state, saved)
      state.assets = saved
      return state
    end,
    chance = function(state, to)
      for level, probability in ipairs(income.matrix[state.level]) do
        to({ assets = state.assets, level = level }, probability)
      end
    end,
  }
end
