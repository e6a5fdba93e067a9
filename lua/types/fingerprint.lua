---@meta

---@class bellman.core
local core = {}

---A hash of all that a solver reads: the discount, transitions and rewards, but no names.
---@param model bellman.Model
---@param policy bellman.Policy?
---@param values bellman.Values?
---@param spread bellman.Spread? where the model is one rank's share
---@return integer
function core.fingerprint(model, policy, values, spread) end

---@param text string
---@return integer
function core.hash(text) end
