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

---The first state of an episode, numbered from 0.
---@param model bellman.Model
---@param seed integer
---@param episode integer
---@param start any a state, or nil to draw one
---@return integer position
---@return any state
---@return boolean terminal
function core.begin_episode(model, seed, episode, start) end

---@param model bellman.Model
---@param seed integer
---@param episode integer
---@param number integer of the step, from 1
---@param position integer of the state
---@param action any
---@return integer position of the next state
---@return any next
---@return number reward with the discounted value of a terminal `next`
---@return boolean terminal
function core.step(model, seed, episode, number, position, action) end
