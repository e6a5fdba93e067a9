---@meta

---A way from one policy to another, one state at a time.
---@class bellman.Path

---@class bellman.core
local core = {}

---The model in which each unit of a measure costs the price. Rounding never makes it worse.
---@param model bellman.Model
---@param measure string
---@param price number
---@return bellman.Model
function core.charged(model, measure, price) end

---The model with a measure replaced by a count of the steps after which it can no longer be kept at 0.
---@param model bellman.Model
---@param measure string
---@return bellman.Model? changed nil if the measure is ever negative, or 0 cannot be kept
function core.with_breaches(model, measure) end

---With values, the states where `from` falls furthest short of `to` come first.
---@param model bellman.Model
---@param from bellman.Policy
---@param to bellman.Policy
---@param to_values bellman.Values?
---@param from_values bellman.Values?
---@return bellman.Path
---@return integer length
function core.policy_path(model, from, to, to_values, from_values) end

---The policy after `count` states of a path. The next state changes with these `odds`.
---@param path bellman.Path
---@param count integer
---@param odds number?
---@return bellman.Policy
function core.path_policy(path, count, odds) end
