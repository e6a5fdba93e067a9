---@meta

---@class bellman.Outcome
---@field next any
---@field rate number? in continuous time
---@field probability number
---@field reward number
---@field measures table<string, number>?

---An immutable Markov decision process or reward process.
---@class bellman.Model
---@field discount number in continuous time, over one unit of time
---@field discount_rate number? in continuous time
---@field time "discrete"|"continuous"
---@field objective "max"|"min"
---@field state_count integer
---@field terminal_count integer
---@field action_count integer distinct action names
---@field pair_count integer state-action pairs
---@field transition_count integer
---@field row_count integer distinct distributions over next states
---@field is_process boolean it has no actions
---@field has_start boolean
---@field has_rewards boolean
---@field measures string[]
local Model = {}

---@return any[]
function Model:states() end

---@param state any
---@return any[]
function Model:actions(state) end

---@param state any
---@param action any? left out in a reward process
---@return bellman.Outcome[]
---@return number flow in continuous time, the reward by the unit of time
function Model:outcomes(state, action) end

---@return { [1]: any, [2]: number }[] starts each start state with its probability
function Model:starts() end

---@param state any
---@return boolean
function Model:is_terminal(state) end

---@class bellman.core
---@field model_methods bellman.Model the table that a model's methods live in
local core = {}

---@param value any
---@return boolean
function core.is_model(value) end

---Raises an error unless a method's `self` is a model.
---@param value any
function core.check_model(value) end

---@param model bellman.Model
---@return bellman.Set states
---@return bellman.Set? actions
function core.model_sets(model) end
