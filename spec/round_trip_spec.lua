local bellman = require "bellman"
local core = require "bellman.core"
local models = require "spec.support.models"
local numpy = require "spec.support.numpy"
local shell = require "spec.support.shell"
local stored = require "spec.support.stored"

local directory, remove = shell.directory()
teardown(remove)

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
local function random_model(seed)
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

local function saved(x, name, options)
  x:save(directory .. "/" .. name, options)
  return directory .. "/" .. name
end

describe("the store", function()
  it("gives back every model bit for bit, however it is cut", function()
    for seed = 1, 60 do
      local model = random_model(seed)
      local path = saved(model, "a.npz", { parts = seed % 4 + 1 })
      local copy = bellman.load(path)
      assert.equal(models.dump(model), models.dump(copy), "seed " .. seed)
      assert.equal(model:backup(1), copy:backup(1))
      assert.is_true(shell.read(path) == shell.read(saved(copy, "b.npz", { parts = seed % 4 + 1 })))
    end
  end)

  it("gives shares that together are the model", function()
    for seed = 1, 40 do
      local model = seed == 1 and bellman.load "inventory" or random_model(seed)
      local joined = core.read_in_shares(saved(model, "a.npz", { parts = seed % 5 + 2 }),
        { shares = seed % 7 + 2 })
      local values = model:backup(1)
      assert.equal(model:backup(values), joined:backup(values), "seed " .. seed)
      assert.same({ model.pair_count, model.transition_count },
        { joined.pair_count, joined.transition_count })
    end
  end)

  it("still reads version 1", function()
    assert.equal(models.dump(stored()), models.dump(bellman.load "spec/fixtures/store-1.npz"))
    local model = bellman.load("spec/fixtures/store-1.npz", { discount = 0.5 })
    assert.equal(0.5, model.discount)
    assert.same({ state = "wear", action = "job" }, require("bellman.model").names[model])
  end)

  it("keeps the words in `names`, and each note for as long as it holds", function()
    local records, names = require "bellman.model", { state = " 5%0A\né\0", action = "" }
    local model = bellman.mdp { discount = 0.5, names = names, transitions = { { 1, "a", 1, 1, 2 } } }
    records.note(model, "100% assumed")
    records.note(model, "no discount", "discount")
    local path = saved(model, "a.npz")
    assert.same(names, records.names[bellman.load(path)])
    assert.same({ "100% assumed", "no discount" }, bellman.load(path):notes())
    assert.same({ "100% assumed" }, bellman.load(path, { discount = 0.9 }):notes())
  end)

  it("refuses a later version, and a size that the file cannot hold", function()
    local path = directory .. "/a.npz"
    shell.write(path, numpy.archive { bellman = numpy.array("<i8", { 99 }) })
    models.refuses(function() bellman.load(path) end, "version 99")
    shell.write(path, numpy.archive {
      bellman = numpy.array("<i8", { 1 }),
        parts = numpy.array("<i8", { 0, 0, 0, 0, 0, 0, 1, 1, 1, 1 << 40, 0, 0 }),
    })
    models.refuses(function() bellman.load(path) end, "claims more than the file holds")
  end)

  it("is refused, or still gives its model, whichever byte is damaged", function()
    local path, expected, refused = directory .. "/a.npz", models.dump(stored()), 0
    local bytes = shell.read(saved(stored(), "a.npz"))
    for at = 1, #bytes, 23 do
      shell.write(path, bytes:sub(1, at - 1) .. string.char(bytes:byte(at) ~ 0x11) .. bytes:sub(at + 1))
      local ok, model = pcall(bellman.load, path)
      if ok then assert.equal(expected, models.dump(model)) else refused = refused + 1 end
    end
    assert.is_true(refused > #bytes // 46)
  end)
end)

describe("a model in CSV", function()
  it("comes back with every name and digit", function()
    for seed = 1, 60 do
      local model = random_model(seed)
      local copy = bellman.load(saved(model, "a.csv"),
        { discount = model.discount, start = model:starts()[1][1] })
      assert.same({ model:states(), model.objective, model.measures },
        { copy:states(), copy.objective, copy.measures })
      for _, state in ipairs(model:states()) do
        assert.same(model:actions(state), copy:actions(state))
        for _, action in ipairs(model.is_process and { false } or model:actions(state)) do
          assert.same(model:outcomes(state, action), copy:outcomes(state, action), "seed " .. seed)
        end
      end
      assert.is_true(shell.read(directory .. "/a.csv") == shell.read(saved(copy, "b.csv")))
    end
  end)
end)

describe("a saved result", function()
  for _, name in ipairs { "result.csv", "result.json", "result.npz" } do
    it("comes back from " .. name .. " as a policy and as values", function()
      for seed = 1, 30 do
        local model = random_model(seed)
        local mixes = seed % 3 == 1 and not model.is_process
        local result = model.is_process and model:evaluate() or mixes
          and model:evaluate(model:uniform_policy())
          or model:solve()
        local copy = bellman.load(saved(result, name))
        assert.equal(result.values, model:values(copy), "seed " .. seed)
        assert.equal(result.policy, not model.is_process and model:policy(copy) or nil)
        for state, value in pairs(result.values) do assert.equal(value, copy.values[state]) end
      end
    end)
  end

  it("warms a start, and keeps its summary in JSON", function()
    local model = bellman.load "forest"
    local result = model:solve()
    local copy = bellman.load(saved(result, "result.json"))
    assert.same({ result.error_bound, true }, { copy.error_bound, copy.converged })
    assert.equal(0, model:solve { method = "policy_iteration", policy = copy, trace = true }.trace[1].changed)
    assert.equal(0, shell.run_bellman("solve", "forest", "--warm-start", directory .. "/result.json").status)
    assert.matches("not a model", shell.run_bellman("solve", saved(result, "result.csv")).stderr)
  end)

  it("does not silently repeat the first step of a horizon", function()
    local model = bellman.load "forest"
    for _, name in ipairs { "result.json", "result.npz" } do
      local copy = bellman.load(saved(model:solve { horizon = 3 }, name))
      models.refuses(function() model:evaluate(copy) end, "first step")
    end
  end)

  it("keeps its summary, a bias and infinite values in the store", function()
    local model = bellman.load("forest", { discount = 1 })
    local result = model:solve { criterion = "average" }
    local copy = bellman.load(saved(result, "result.npz"))
    for _, name in ipairs { "value", "error_bound", "converged", "method", "criterion", "iterations" } do
      assert.equal(result[name], copy[name])
    end
    assert.same(bellman.totable(result.bias), copy.bias)
    assert.equal(math.huge, bellman.load(saved(model:solve(), "result.npz")).values[1])
  end)

  it("does not pass a gain off as values, and warms a start with its bias", function()
    local model = bellman.load("forest", { discount = 1 })
    for _, name in ipairs { "result.csv", "result.json", "result.npz" } do
      local path = saved(model:solve { criterion = "average" }, name)
      models.refuses(function() model:greedy(bellman.load(path)) end, "bias")
      assert.equal(0, bellman.distance(bellman.load(path), model:solve { criterion = "average" }))
      assert.equal(0, shell.run_bellman("solve", "forest", "--average", "--warm-start", path).status)
    end
  end)

  it("is still read from the store's first version", function()
    local copy = bellman.load "spec/fixtures/result-1.npz"
    assert.same({ { L = "push", R = "hold" }, { L = 8, R = 10 } }, { copy.policy, copy.values })
  end)
end)

describe("model:save", function()
  it("writes a graph in which names stay text", function()
    local model = bellman.mdp { discount = 0, transitions = { { 'a"\\N&', "go", 'a"\\N&', 1, 2 } } }
    assert.equal('digraph model {\n  rankdir=LR;\n  s0 [label="a\\"\\\\N&amp;"];\n'
      .. '  s0 -> s0 [label="go (2)"];\n}\n',
      shell.read(saved(model, "a.dot")))
    assert.equal(0, shell.run("dot -Tsvg " .. saved(stored(), "a.gv")).status)
  end)

  it("leaves the old file and nothing else when the disk takes no more", function()
    local empty, remove_empty = shell.directory()
    finally(remove_empty)
    for _, ending in ipairs { "npz", "csv", "drn", "dot" } do
      local path = empty .. "/old." .. ending
      shell.write(path, "old")
      local run = shell.run(("trap '' XFSZ; ulimit -f 1; %s convert forest --set ages=9000 %s"):format(
        shell.bellman, path))
      assert.same({ 1, ("bellman: cannot save to %s: File too large\n"):format(path) },
        { run.status, run.stderr })
      assert.same({ "old", "old." .. ending .. "\n" },
        { shell.read(path), shell.run("ls -A " .. empty).stdout })
      os.remove(path)
    end
  end)

  it("is what bellman convert does", function()
    local path = directory .. "/converted.npz"
    assert.equal(0, shell.run_bellman("convert", saved(bellman.load "hold_push", "a.csv"), path,
      "--discount", 0.25).status)
    assert.same({ 0.25, { "L", "R" } }, { bellman.load(path).discount, bellman.load(path):states() })
    assert.equal(2, shell.run_bellman("convert", "forest", directory .. "/a.xlsx").status)
  end)
end)
