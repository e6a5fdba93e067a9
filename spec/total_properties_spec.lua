-- Total reward against the enumeration of every policy, on small random models.
local methods = require "spec.support.methods"
local undiscounted = require "spec.support.undiscounted"

local UNDEFINED, inf = undiscounted.UNDEFINED, math.huge
local SEEDS = tonumber(os.getenv "BELLMAN_SEEDS") or 300

-- Nil where some state that is not worth +∞ has a policy whose total has no limit.
local function optimum(states)
  local best = {}
  for s, values in ipairs(undiscounted.under_all_policies(states, undiscounted.chain_totals)) do
    local doubtful = false
    for _, value in ipairs(values) do
      doubtful = doubtful or value == UNDEFINED
      best[s] = math.max(best[s] or -inf, value == UNDEFINED and -inf or value)
    end
    if doubtful and best[s] < inf then return nil end
  end
  return best
end

local function assert_optimal(states, result, best, sign, label)
  local earned = undiscounted.chain_totals(undiscounted.follow(states, result.policy))
  assert(result.converged and result.error_bound <= 1e-6, label)
  for s, truth in ipairs(best) do
    assert(undiscounted.covers(result, s, sign * truth),
      ("%s: state %d misses %.17g"):format(label, s, truth))
    assert(truth == -inf or earned[s] >= truth - result.policy_loss - 1e-10,
      ("%s: the policy earns %s in state %d, not %g"):format(label, earned[s], s, truth))
  end
end

local function assert_evaluates(model, policy, chain, sign, label)
  local truths, defined = undiscounted.chain_totals(chain), true
  for _, truth in ipairs(truths) do defined = defined and truth ~= UNDEFINED end
  for _, method in ipairs(methods.evaluators) do
    local solved, result = pcall(model.evaluate, model, policy, { method = method })
    assert(solved == defined, ("%s, %s: %s"):format(label, method, result))
    for s, truth in ipairs(defined and truths or {}) do
      assert(result.converged and undiscounted.covers(result, s, sign * truth), label .. ", " .. method)
    end
  end
end

local function uniform_chain(states)
  local chain = undiscounted.follow(states, {})
  for s, actions in ipairs(states) do
    local sum = 0
    for _, action in ipairs(actions) do
      sum = sum + action.reward
      chain[s].reward = sum / #actions
      for next, p in pairs(action.to) do chain[s].to[next] = (chain[s].to[next] or 0) + p / #actions end
    end
  end
  return chain
end

describe("total reward on random models", function()
  it("is within the bounds and earned by the policy, by every method, or else is refused", function()
    local seen = { refused = 0, finite = 0, [inf] = 0, [-inf] = 0 }
    for seed = 1, SEEDS do
      local states, sign = undiscounted.random(seed), seed % 3 == 0 and -1 or 1
      local model, best = undiscounted.model(states, sign), optimum(states)
      local kind = not best and "refused" or math.abs(best[1]) == inf and best[1] or "finite"
      seen[kind] = seen[kind] + 1
      local solved, message = pcall(model.solve, model)
      assert(solved == (best ~= nil), ("seed %d: %s"):format(seed, message))
      if best then
        for name, result in methods.solutions(model) do
          assert_optimal(states, result, best, sign, ("seed %d, %s"):format(seed, name))
        end
      else
        assert.matches("average", message)
      end
    end
    for kind, count in pairs(seen) do assert(count >= 3, ("only %d models are %s"):format(count, kind)) end
  end)

  it("is found by policy iteration from any start", function()
    for seed = SEEDS + 1, SEEDS * 3 // 2 do
      local states, start = undiscounted.random(seed), {}
      local model, best = undiscounted.model(states, 1), optimum(states)
      for s, actions in ipairs(states) do start[s] = #actions > 0 and math.random(#actions) or nil end
      for _, options in ipairs(best and { { policy = start }, { values = 50 }, { values = -50 } } or {}) do
        options.method = "policy_iteration"
        assert_optimal(states, model:solve(options), best, 1, "seed " .. seed)
      end
    end
  end)

  it("is bounded, as is the policy's loss, however early the work stops", function()
    for seed = 1, SEEDS // 2 do
      local states = undiscounted.random(seed)
      local model, best = undiscounted.model(states, 1), optimum(states)
      local stops = {
        { sweeps = 2 }, { max_iterations = 1 }, { method = "value_iteration", max_iterations = 2 },
      }
      for _, options in ipairs(best and stops or {}) do
        local result = model:solve(options)
        local earned = undiscounted.chain_totals(undiscounted.follow(states, result.policy))
        for s, truth in ipairs(best) do
          local low, high = result:bounds(s)
          assert(low - 1e-10 <= truth and truth <= high + 1e-10, "seed " .. seed)
          local loss = result.policy_loss
          assert(loss == inf or earned[s] >= truth - loss - 1e-10, "seed " .. seed)
        end
      end
    end
  end)

  it("is evaluated for one policy, and for a mix of them all", function()
    for seed = 1, SEEDS do
      local states, sign, policy = undiscounted.random(seed), seed % 2 == 0 and -1 or 1, {}
      local model = undiscounted.model(states, sign)
      for s, actions in ipairs(states) do policy[s] = #actions > 0 and math.random(#actions) or nil end
      assert_evaluates(model, policy, undiscounted.follow(states, policy), sign, "seed " .. seed)
      assert_evaluates(model, model:uniform_policy(), uniform_chain(states), sign, "uniform, seed " .. seed)
    end
  end)
end)
