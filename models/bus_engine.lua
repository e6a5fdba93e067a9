-- Keep a bus's engine as its upkeep grows, or replace it: Rust's model, to solve with temperature 1.
local bellman = require "bellman"
local expect = require "bellman.expect"

---@param params? table<string, number|bellman.Distribution> any of the names below
return function(params)
  local p = bellman.params(params, {
    mileages = 90,
    wear = { { 0, 1682 / 4292 }, { 1, 2555 / 4292 }, { 2, 55 / 4292 } }, -- the mileage that a month adds
    upkeep_cost = 0.002293, -- a month, for each unit of mileage
    replacement_cost = 10.075,
    discount = 0.9999,
  })
  local most, wear = expect.whole(p.mileages, "mileages", 1) - 1, expect.counts(p.wear, "wear")
  local upkeep_cost = expect.number(p.upkeep_cost, "upkeep_cost")
  local replacement_cost = expect.number(p.replacement_cost, "replacement_cost")

  return bellman.mdp {
    discount = p.discount,
    names = { state = "mileage" },
    states = bellman.range(0, most),
    actions = { "keep", "replace" },
    start = 0,
    reward = function(mileage, action)
      return action == "keep" and -upkeep_cost * mileage or -replacement_cost
    end,
    measures = {
      upkeep = function(mileage, action) return action == "keep" and mileage or 0 end,
      replacements = function(_, action) return action == "replace" and 1 or 0 end,
    },
    afterstate = function(mileage, action) return action == "keep" and mileage or 0 end,
    chance = function(mileage, to)
      for _, outcome in ipairs(wear) do to(math.min(mileage + outcome[1], most), outcome[2]) end
    end,
  }
end
