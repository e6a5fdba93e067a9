--- A model checker's file: PRISM's or Storm's explicit files, DRN or UMB.
local check = require "bellman.check"
local companions = require "bellman.formats.companions"
local core = require "bellman.core"
local describe = require "bellman.describe"

local checker = {}

local PARAMETERS = {
  "discount", "objective", "start", "normalize", "time",
  "reward", "labels", "state_rewards", "transition_rewards", "variables",
}

---@param path string
---@param params table
---@return bellman.Model
function checker.read(path, params)
  check.fields(params, PARAMETERS, "parameter")
  local changes = { discount = params.discount, objective = params.objective, start = params.start }
  describe.settings(changes)
  describe.optional(params, "normalize", "boolean")
  describe.optional(params, "variables", "boolean")
  local wanted = math.type(params.reward) and core.name(params.reward)
    or describe.optional(params, "reward", "string")
  local function choose(names)
    for _, name in ipairs(names) do
      if name == wanted then return name end
    end
    if wanted then check.unknown(wanted, names, "reward set") end
    return names[1]
  end
  local model = core.read_checker(path, companions(path, params), params, choose)
  return next(changes) and model:with(changes) or model
end

return checker
