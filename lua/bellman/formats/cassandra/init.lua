--- Cassandra's .mdp and .pomdp files. Of a POMDP it gives the underlying MDP.
local Tokens = require "bellman.formats.cassandra.tokens"
local bellman = require "bellman"
local check = require "bellman.check"
local core = require "bellman.core"
local describe = require "bellman.describe"
local grammar = require "bellman.formats.cassandra.grammar"
local note = require("bellman.model").note

local cassandra = {}

local PARAMETERS = { "discount", "objective", "start", "normalize" }

--- A little over 1e-5, so that three times 0.33333 passes.
local SUM_TOLERANCE = 1e-5 + 1e-12

---@param axis bellman.Declared
---@param position integer
---@return string|integer
local function name_at(axis, position)
  return axis.names and axis.names[position + 1] or position
end

---@param values table<integer, number>
---@return integer[]
local function columns_of(values)
  local columns = {}
  for column in pairs(values) do columns[#columns + 1] = column end
  table.sort(columns)
  return columns
end

---@param fill number
---@param values table<integer, number>
---@param count integer
---@return number
local function row_sum(fill, values, count)
  local columns, sum = columns_of(values), 0.0
  for _, column in ipairs(columns) do sum = sum + values[column] end
  return sum + (count - #columns) * (fill + 0.0)
end

---@param sum number
---@param normalize boolean?
---@return boolean
local function is_whole(sum, normalize)
  return math.abs(sum - 1) <= SUM_TOLERANCE or normalize and sum > 0 and sum < 1e300 or false
end

--- Every row of T or of O must sum to 1.
local function check_rows(path, file, name, normalize)
  local sheet = file[name]
  for action = 0, file.actions.count - 1 do
    for state = 0, file.states.count - 1 do
      local fill, values, line = sheet:row { action, state }
      local sum = row_sum(fill, values, sheet.sizes[3])
      if not is_whole(sum, normalize) then
        local row = ("%s: %s : %s"):format(name, name_at(file.actions, action), name_at(file.states, state))
        if line == 0 then check.fail("cannot load %s: no entry gives the probabilities of %s", path, row) end
        check.fail("cannot load %s: line %d: the probabilities of %s sum to %.10g, not 1", path, line, row,
          sum)
      end
    end
  end
end

--- Calls visit(state, probability) for each state that has a probability, in order.
local function each_state(fill, values, count, visit)
  if fill == 0 then
    for _, state in ipairs(columns_of(values)) do visit(state, values[state]) end
  else
    for state = 0, count - 1 do visit(state, values[state] or fill) end
  end
end

--- The reward of a transition in a POMDP: its mean over what may be observed on arrival.
local function mean_reward(file, action, state, target)
  local usual, rewards = file.R:row { action, state, target }
  if next(rewards) == nil then return usual end
  local fill, chances = file.O:row { action, target }
  local total = row_sum(fill, chances, file.observations.count)
  local mean, rest = 0.0, 1.0
  for _, observation in ipairs(columns_of(rewards)) do
    local chance = (chances[observation] or fill) / total
    mean, rest = mean + chance * rewards[observation], rest - chance
  end
  return mean + rest * usual
end

---@param file bellman.CassandraFile
---@return function
local function transition_of(file)
  local states, actions = file.states, file.actions
  return function(s, a, to)
    local state, action = states.positions[s] or s, actions.positions[a] or a
    local fill, chances = file.T:row { action, state }
    local usual, rewards
    if not file.observations then usual, rewards = file.R:row { action, state } end
    each_state(fill, chances, states.count, function(target, chance)
      local reward = rewards and (rewards[target] or usual) or mean_reward(file, action, state, target)
      to(name_at(states, target), chance, reward)
    end)
  end
end

local function start_of(path, file, normalize)
  local start, states = file.start, file.states
  if not start then return nil end
  local sum = row_sum(start.fill, start.values, states.count)
  if not is_whole(sum, normalize) then
    check.fail("cannot load %s: the probabilities of `start` sum to %.10g, not 1", path, sum)
  end
  return function(to)
    each_state(start.fill, start.values, states.count, function(state, p) to(name_at(states, state), p) end)
  end
end

---@param path string
---@param params table
---@return bellman.Model
function cassandra.read(path, params)
  check.fields(params, PARAMETERS, "parameter")
  describe.settings(params)
  local normalize = describe.optional(params, "normalize", "boolean")
  local file = core.with_lines(path, function(next_line) return grammar.read(Tokens.new(path, next_line)) end)
  check_rows(path, file, "T", normalize)
  if file.observations then check_rows(path, file, "O", normalize) end
  local model = bellman.mdp {
    discount = params.discount or file.discount or 1,
    objective = params.objective or file.values == "cost" and "min" or "max",
    states = file.states.names or bellman.range(0, file.states.count - 1),
    actions = file.actions.names or bellman.range(0, file.actions.count - 1),
    start = params.start == nil and start_of(path, file, normalize) or params.start,
    transition = transition_of(file),
    normalize = normalize,
  }
  if file.observations then
    note(model, "the file is a POMDP; this is its underlying MDP, in which the state is seen")
  end
  if not (params.discount or file.discount) then
    note(model, "the file gives no discount, so it is 1; `discount` sets one", "discount")
  end
  return model
end

return cassandra
