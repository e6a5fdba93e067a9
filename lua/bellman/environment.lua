--- model:simulator: a model that a learning algorithm drives step by step.
local check = require "bellman.check"
local core = require "bellman.core"
local options = require "bellman.options"

local step, uniform, getmetatable = core.step, core.uniform, getmetatable

---@class bellman.Environment
---@field model bellman.Model
---@field state any nil before the first reset
---@field episode integer how many have begun
---@field steps integer taken in this episode
---@field done boolean whether the episode is over
---@field private _seed integer
---@field private _horizon integer?
---@field private _position integer of the state
---@field private _draws integer
local Environment = {}
local metatable = { __name = "bellman.simulator", __index = Environment }

local OPTIONS = { "seed", "start", "horizon", "measure" }

--- No episode has this number, so the learner's random numbers are apart from the model's.
local LEARNER = -1

---@param self any
local function check_self(self)
  if getmetatable(self) ~= metatable then check.fail("call a simulator with a colon, as in world:step(a)") end
end

--- Begins the next episode.
---@param start any a state; by default one is drawn from the start
---@return any state
---@return boolean done whether it is terminal
function Environment:reset(start)
  check_self(self)
  self._position, self.state, self.done = core.begin_episode(self.model, self._seed, self.episode, start)
  self.episode, self.steps = self.episode + 1, 0
  return self.state, self.done
end

--- Takes an action or a mix. A step into a terminal state also pays its discounted value.
---@param action any nil in a reward process
---@return any next
---@return number reward
---@return boolean done whether the episode is over
---@return boolean truncated whether it is the horizon that ended it, so that `next` still has a value
function Environment:step(action)
  if getmetatable(self) ~= metatable or self.done then
    check_self(self)
    check.fail("no episode is under way: call reset first")
  end
  local steps = self.steps + 1
  local position, state, reward, terminal =
    step(self.model, self._seed, self.episode - 1, steps, self._position, action)
  local truncated = not terminal and steps == self._horizon
  local done = terminal or truncated
  self._position, self.state, self.steps, self.done = position, state, steps, done
  return state, reward, done, truncated
end

--- Like math.random, but set by the seed: a number from 0 up to 1, or a whole one from 1 to n.
---@param n integer?
---@return number
function Environment:random(n)
  check_self(self)
  self._draws = self._draws + 1
  local u = uniform(self._seed, LEARNER, self._draws)
  return n and 1 + math.floor(u * check.integer(n, "the limit of random", 1)) or u
end

---@param model bellman.Model
---@param given bellman.SimulationOptions?
---@return bellman.Environment
return function(model, given)
  local read = options.read(given, OPTIONS)
  if read.start ~= nil or read.measure then
    model = model:with { start = read.start, weights = read.measure and { [read.measure] = 1 } }
  end
  return setmetatable({
    model = model, episode = 0, steps = 0, done = true,
    _seed = read.seed or 0, _horizon = read.horizon, _draws = 0,
  }, metatable)
end
