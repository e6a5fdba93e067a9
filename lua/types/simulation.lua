---@meta

---@class bellman.core
local core = {}

---@param settings table checked options, with `steps`, `models`, and `policies` or `choose`
---@return table figures
function core.simulate(settings) end

---@param settings table
---@return bellman.Move[] steps
---@return number total
---@return boolean truncated
function core.episode(settings) end

---The statistics of episodes that Lua runs.
---@param settings table with `least` and `most`, the limits of a reward
---@param run fun(episode: integer): number, boolean, number the return, if cut off, the discount by then
---@return table figures
function core.estimate_returns(settings, run) end

---A number from 0 up to 1 that depends only on the arguments.
---@param seed integer
---@param episode integer
---@param draw integer
---@return number
function core.uniform(seed, episode, draw) end
