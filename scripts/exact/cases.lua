-- Solves seeded hostile models and prints them with the answers, every number exact, for check.py.
--     bellman scripts/exact/cases.lua FIRST_SEED LAST_SEED
local bellman = require "bellman"

local DISCOUNTS = { 0, 1e-9, 0.5, 0.9, 0.99, 0.9999, 1 - 1e-6, 1 - 1e-9, 1 - 1e-12 }
local SCALES = { 1, 1, 1, 1e3, 1e-9, 1e15, 1e-300, 1e280 }

local function pick(list) return list[math.random(#list)] end

local function reward_law()
  local scale = pick(SCALES)
  return pick {
    function() return scale * (2 * math.random() - 1) end,
    function() return scale * math.random(-1, 1) end,
    function() return scale * (1 + math.random(-2, 2) * pick { 2 ^ -52, 1e-12, 1e-7 }) end,
    function() return pick(SCALES) * (2 * math.random() - 1) end,
    function() return math.random(4) == 1 and scale * math.random() or 0 end,
  }
end

local function random_row(size, rare)
  local row, total = {}, 0
  for _ = 1, math.random(3) do
    local weight = rare and math.random(3) == 1 and 10 ^ -math.random(15) or math.random() + 0.01
    local next_state = math.random(size)
    row[next_state], total = (row[next_state] or 0) + weight, total + weight
  end
  return row, total
end

local function random_model()
  local size, reward, rare = math.random(5), reward_law(), math.random(2) == 1
  return bellman.mdp {
    discount = pick(DISCOUNTS), objective = pick { "max", "min" }, states = size,
    terminal = size > 1 and math.random(3) == 1 and { size } or {},
    terminal_value = reward,
    actions = function() return math.random(3) end,
    reward = reward,
    transition = function(_, _, to)
      local row, total = random_row(size, rare)
      for state = 1, size do
        to(state, (row[state] or 0) / total)
      end
    end,
  }
end

local function say(...)
  local words = table.pack(...)
  for i = 1, words.n do
    words[i] = math.type(words[i]) == "float" and ("%a"):format(words[i]) or tostring(words[i])
  end
  print(table.concat(words, " "))
end

local function show_model(seed, model)
  say("model", seed, model.state_count, model.discount + 0.0, model.objective)
  local terminal_values = model:values(0)
  for state = 1, model.state_count do
    if #model:actions(state) == 0 then
      say("terminal", state, terminal_values[state] + 0.0)
    end
    for _, action in ipairs(model:actions(state)) do
      for _, outcome in ipairs(model:outcomes(state, action)) do
        say("outcome", state, action, outcome.next, outcome.probability + 0.0, outcome.reward + 0.0)
      end
    end
  end
end

local function show_answer(model, task, options, ok, result)
  local label = ("%s,%s"):format(options.method or "auto", options.relative_tolerance and "relative" or "default")
  if not ok then
    return say("refusal", task, label, result)
  end
  say("answer", task, label, options.horizon or 0, result.converged, result.error_bound + 0.0,
    (result.policy_loss or 0) + 0.0)
  for state = 1, model.state_count do
    local low, high = result:bounds(state)
    say("value", result.values[state] + 0.0, low + 0.0, high + 0.0, task == "solve" and result.policy[state] or 0)
  end
end

local function attack(model)
  local sweepable = model.discount <= 0.99
  local variants = {
    {}, { method = "policy_iteration" }, { method = "enumeration" }, { relative_tolerance = 1e-9 },
    { method = "value_iteration", max_iterations = not sweepable and 30 or nil },
    { method = "modified_policy_iteration", max_iterations = not sweepable and 30 or nil },
    { horizon = math.random(6) }, { horizon = math.random(6), relative_tolerance = 1e-9 },
  }
  for _, options in ipairs(variants) do
    options.time_limit = 2
    show_answer(model, "solve", options, pcall(model.solve, model, options))
  end
  for _, options in ipairs { { time_limit = 2 }, { method = "direct", time_limit = 2 } } do
    show_answer(model, "uniform", options, pcall(model.evaluate, model, model:uniform_policy(), options))
  end
end

for seed = tonumber(arg[1]), tonumber(arg[2]) do
  math.randomseed(seed)
  local model = random_model()
  show_model(seed, model)
  attack(model)
end
