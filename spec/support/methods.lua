-- Every way to solve or evaluate a discounted model, so that a spec can hold them all to one answer.
local methods = {}

local SOLVERS = {
  { "auto", {} },
  { "value iteration", { method = "value_iteration" } },
  { "value iteration in place", { method = "value_iteration", in_place = true } },
  { "policy iteration", { method = "policy_iteration" } },
  { "modified policy iteration", { method = "modified_policy_iteration" } },
  { "modified policy iteration, 3 sweeps", { method = "modified_policy_iteration", evaluation_sweeps = 3 } },
  { "enumeration", { method = "enumeration" } },
}

local FEW_POLICIES = 5000

methods.evaluators = { "auto", "direct", "iterative" }

--- Iterates over the name and result of each method on the model; enumeration only where it is quick.
function methods.solutions(model, extra)
  local results, index = {}, 0
  for _, solver in ipairs(SOLVERS) do
    local options = {}
    for key, value in pairs(solver[2]) do options[key] = value end
    for key, value in pairs(extra or {}) do options[key] = value end
    if options.method ~= "enumeration" or model:policy_count() <= FEW_POLICIES then
      local solved, result = pcall(model.solve, model, options)
      results[#results + 1] = { solver[1], solved and result or error(solver[1] .. ": " .. result) }
    end
  end
  return function()
    index = index + 1
    return table.unpack(results[index] or {})
  end
end

--- Fails unless the result's error bound and its bounds for the state both cover `truth`, a figure that is
--- itself good to `slack`.
function methods.assert_covers(result, state, truth, slack, label)
  local value, low, high = result.values[state], result:bounds(state)
  local covered = math.abs(value - truth) <= result.error_bound + slack
    and low - slack <= truth and truth <= high + slack
  assert(covered, ("%s: %.17g within %g, from %.17g to %.17g, misses %.17g"):format(
    label, value, result.error_bound, low, high, truth))
end

--- Fails unless the result has converged to the default tolerance and covers each of `figures`.
function methods.assert_answer(result, figures, slack, label)
  assert(result.converged and result.error_bound <= 1e-6,
    ("%s: %s with a bound of %g"):format(label, result.status, result.error_bound))
  assert(next(figures), "there is no figure to check")
  for state, truth in pairs(figures) do
    methods.assert_covers(result, state, truth, slack, label)
  end
end

return methods
