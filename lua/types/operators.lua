---@meta

---@class bellman.core
local core = {}

---@param model bellman.Model
---@param values any
---@param policy any nil for the optimal backup
---@return bellman.Values
function core.backup(model, values, policy) end

---@param model bellman.Model
---@param values any
---@return bellman.Q
function core.q(model, values) end

---@param model bellman.Model
---@param values any
---@param incumbent any
---@return bellman.Policy
function core.greedy(model, values, incumbent) end

---@param model bellman.Model
---@param policy any
---@return bellman.Model
function core.induce(model, policy) end
