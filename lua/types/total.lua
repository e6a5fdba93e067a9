---@meta

---@class bellman.core
local core = {}

---Values that are 1 in a set and 0 elsewhere, terminal states included.
---@param model bellman.Model
---@param set any[]|string|fun(state: any): any a list of states, the name of a measure, or a test
---@return bellman.Values
function core.indicator(model, set) end
