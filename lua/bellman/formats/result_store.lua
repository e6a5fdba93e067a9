--- A result in an .npz that NumPy opens. docs/files.md lists the arrays.
local core = require "bellman.core"
local data = require "bellman.formats.data"
local saved = require "bellman.formats.saved"

local store = {}

local VERSION = 1

--- The result's plain fields, each of which is an array of one item.
local AMOUNTS = { "value", "error_bound", "policy_loss", "bias_error_bound", "price", "spent", "spent_bound" }
local COUNTS = { "iterations", "horizon" }
local WORDS = { "status", "method", "criterion" }

---@param values bellman.Values?
---@return number[]?
local function in_order(values)
  if not values then return nil end
  local list = {}
  for _, value in pairs(values) do list[#list + 1] = value end
  return list
end

--- The policy as a sparse matrix of states by actions, counted from 0.
---@param result bellman.Result
---@param add fun(name: string, items: any, whole: boolean?)
local function add_policy(result, add)
  local states, actions, probabilities, number = {}, {}, {}, 0
  local function take(action, probability)
    local i = #states + 1
    states[i], actions[i], probabilities[i] = number, action, probability
  end
  local policy, mixes = result.policy, false
  for state in pairs(result.values) do
    local action = policy[state]
    if getmetatable(action) == core.view_metatables.mix then
      mixes = true
      for _, entry in ipairs(action) do take(entry[1], entry[2]) end
    elseif action ~= nil then
      take(action, 1)
    end
    number = number + 1
  end
  if #states == 0 then return end
  local names = core.list(actions, "the actions", true)
  for i = 1, #states do actions[i] = core.position(names, actions[i]) - 1 end
  add("actions", names)
  add("policy_state", states, true)
  add("policy_action", actions, true)
  add("policy_probability", mixes and probabilities)
end

---@param result bellman.Result
---@param path string
function store.write(result, path)
  local arrays = {}
  local function add(name, items, whole)
    if items then arrays[#arrays + 1] = { name = name, items = items, whole = whole } end
  end
  add("bellman_result", { VERSION }, true)
  add("states", result.model)
  add("values", in_order(result.values))
  add("bias", in_order(result.bias))
  if result.policy then add_policy(result, add) end
  for _, name in ipairs(AMOUNTS) do add(name, result[name] and { result[name] }) end
  for _, name in ipairs(COUNTS) do add(name, result[name] and { result[name] }, true) end
  for _, name in ipairs(WORDS) do add(name, result[name] and core.list({ result[name] }, name)) end
  core.save_arrays(path, arrays)
end

--- An array of numbers that must be `count` long.
---@param path string
---@param name string
---@param count integer
---@return number[]
local function read_numbers(path, name, count)
  local numbers = core.read_array(path, name)
  if #numbers ~= count then data.fail(path, "it is damaged: its array `%s` does not fit the others", name) end
  return numbers
end

--- By the position of each state that acts, its {action, probability} entries.
---@param path string
---@param arrays bellman.Arrays
---@param state_count integer
---@return table<integer, any[][]>
local function read_policy(path, arrays, state_count)
  local choices = {}
  if not arrays.actions then return choices end
  local names, states = core.read_names(path, "actions"), core.read_array(path, "policy_state")
  local actions = read_numbers(path, "policy_action", #states)
  local probabilities = arrays.policy_probability and read_numbers(path, "policy_probability", #states)
  for i, state in ipairs(states) do
    local position, action = math.tointeger(state + 1) or 0, names[actions[i] + 1]
    if position < 1 or position > state_count or action == nil then
      data.fail(path, "it is damaged: its policy has an unknown state or action")
    end
    choices[position] = choices[position] or {}
    table.insert(choices[position], { action, probabilities and probabilities[i] })
  end
  return choices
end

---@param path string
---@param arrays bellman.Arrays
---@param result table
local function read_summary(path, arrays, result)
  for _, name in ipairs(AMOUNTS) do result[name] = arrays[name] and read_numbers(path, name, 1)[1] end
  for _, name in ipairs(COUNTS) do
    result[name] = arrays[name] and math.tointeger(read_numbers(path, name, 1)[1])
  end
  for _, name in ipairs(WORDS) do result[name] = arrays[name] and core.read_names(path, name)[1] end
  result.converged = result.status == "converged"
end

---@param path string
---@param arrays bellman.Arrays
---@return bellman.SavedResult
function store.read(path, arrays)
  if core.read_array(path, "bellman_result")[1] ~= VERSION then
    data.fail(path, "it is not a result in version %d of the store, which this Bellman reads", VERSION)
  end
  local states = core.read_names(path, "states")
  local values = read_numbers(path, "values", #states)
  local bias = arrays.bias and read_numbers(path, "bias", #states) or {}
  local choices = read_policy(path, arrays, #states)
  local result, add = saved.begin(path, "state")
  for i, value in ipairs(values) do
    local choice = choices[i]
    add(i, states[i], value, choice and choice[1][1], arrays.policy_probability and choice, bias[i])
  end
  read_summary(path, arrays, result)
  return result
end

return store
