-- Runs the learning scripts and the three studies, and checks the figures that they exist to show.
local shell = require "spec.support.shell"

local function output(name, ...)
  local outcome = shell.run_bellman("scripts/" .. name .. ".lua", ...)
  assert.equal(0, outcome.status, outcome.stderr)
  return outcome.stdout
end

local function figures(text, pattern)
  local found = { text:match(pattern) }
  assert.is_true(#found > 0, text)
  for i, figure in ipairs(found) do found[i] = tonumber(figure) end
  return table.unpack(found)
end

describe("learning", function()
  local function plotted(name, label)
    local directory = shell.directory(finally)
    local text = output(name, directory .. "/plot.svg")
    assert.matches(label, shell.read(directory .. "/plot.svg"), 1, true)
    return text
  end

  it("by TD(0) nears the exact values only with a shrinking step", function()
    local fixed, shrinking = figures(plotted("td_learning", "distance from the exact values"),
      "131072 +(%S+) +(%S+)")
    assert.is_true(shrinking < 0.15 and fixed > 3 * shrinking)
  end)

  it("by Q-learning nears the optimum, and by SARSA the best that exploring allows", function()
    local text = plotted("sarsa_and_q_learning", "distance from the exact Q")
    assert.is_true(figures(text, "Q%-learning from the optimum +(%S+)") < 0.05)
    assert.is_true(figures(text, "SARSA from the best explorer +(%S+)") < 0.05)
    assert.is_true(figures(text, "SARSA from the optimum +(%S+)") > 0.3)
  end)
end)

describe("the study", function()
  it("of inventory finds all 14 published (s, S) rules and their costs", function()
    local text = output "inventory_study"
    assert.equal(14, select(2, text:gsub("agrees", "")))
    assert.near(35.022, figures(text, "10  %(6, 40%) +(%S+)"), 5e-4)
  end)

  it("of admission finds Naor's limits, profits and losses", function()
    local loads = 0
    for line in output("admission_study"):gmatch "\n *%d[^\n]*" do
      local limit, known_limit, profit, known_profit, loss, known_loss =
        figures(line, "%S+" .. (" +(%S+)"):rep(6))
      assert.equal(known_limit, limit)
      assert.near(known_profit, profit, 1.5e-6)
      assert.near(known_loss, loss, 1.5e-6)
      loads = loads + 1
    end
    assert.equal(6, loads)
  end)

  it("of the bus engine recovers the true costs", function()
    local text = output "bus_engine_study"
    for name, truth in pairs { upkeep = 0.002293, replacements = 10.075 } do
      local estimate, spread, noiseless = figures(text, name .. " +%S+ +(%S+) +(%S+) +(%S+)")
      assert.near(truth, estimate, 2 * spread)
      assert.is_true(spread < truth / 10)
      assert.near(truth, noiseless, 1e-5 * truth)
    end
  end)
end)
