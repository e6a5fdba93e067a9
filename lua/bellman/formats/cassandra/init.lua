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
      local sum, line = sheet:sum(action, state)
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
local function each_state(count, visit, fill, cells)
  if fill == 0 then
    for i = 1, #cells, 2 do visit(cells[i], cells[i + 1]) end
    return
  end
  local i = 1
  for state = 0, count - 1 do
    local chance = fill
    if cells[i] == state then chance, i = cells[i + 1], i + 2 end
    visit(state, chance)
  end
end

--- The reward of a transition in a POMDP: its mean over what may be observed on arrival.
local function mean_reward(file, action, state, target)
  local usual, rewards = file.R:row(action, state, target)
  if #rewards == 0 then return usual end
  local total, mean, rest = file.O:sum(action, target), 0.0, 1.0
  for i = 1, #rewards, 2 do
    local chance = file.O:cell(action, target, rewards[i]) / total
    mean, rest = mean + chance * rewards[i + 1], rest - chance
  end
  return mean + rest * usual
end

---@param file bellman.CassandraFile
---@return function
local function transition_of(file)
  local states, actions = file.states, file.actions
  return function(s, a, to)
    local state, action = states.positions[s] or s, actions.positions[a] or a
    each_state(states.count, function(target, chance)
      local reward = file.observations and mean_reward(file, action, state, target)
        or file.R:cell(action, state, target)
      to(name_at(states, target), chance, reward)
    end, file.T:row(action, state))
  end
end

local function start_of(path, file, normalize)
  local start, states = file.start_sheet, file.states
  if not start then return nil end
  local sum = start:sum(0)
  if not is_whole(sum, normalize) then
    check.fail("cannot load %s: the probabilities of `start` sum to %.10g, not 1", path, sum)
  end
  return function(to)
    each_state(states.count, function(state, p) to(name_at(states, state), p) end, start:row(0))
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
  local _ <close> = file.T
  local _ <close> = file.O
  local _ <close> = file.R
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
