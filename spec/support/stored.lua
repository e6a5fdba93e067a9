-- The model of spec/fixtures/store-1.npz, which has some of all that the store holds.
local bellman = require "bellman"

return function()
  return bellman.mdp {
    discount = 0.875,
    objective = "min",
    names = { state = "wear", action = "job" },
    states = bellman.space { { "wear", 0, 2 }, { "mode", { "on", "=off" } } },
    actions = function(s) return s.mode == "on" and { "run", { fix = 0.5 } } or { { fix = 0.5 } } end,
    start = function(to)
      to({ wear = 0, mode = "on" }, 0.75)
      to({ wear = 1, mode = "on" }, 0.25)
    end,
    terminal = { { wear = 2, mode = "=off" } },
    terminal_value = function() return 100 end,
    reward = function(s) return s.wear / 3 end,
    measures = { fixes = function(_, a) return a == "run" and 0 or 1 end },
    transition = function(s, a, to)
      if a ~= "run" then return to({ wear = 0, mode = "on" }, 1, 5) end
      to({ wear = math.min(s.wear + 1, 2), mode = "on" }, 0.9, 0.1, { made = 1 })
      to({ wear = s.wear, mode = "=off" }, 0.1, 7)
    end,
  }
end
