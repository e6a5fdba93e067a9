--- A model in a NumPy archive, as state-action pairs. States and actions count from 0.
local check = require "bellman.check"
local core = require "bellman.core"
local describe = require "bellman.describe"

local npz = {}

local PARAMETERS = { "discount", "objective", "start", "normalize" }

---@param path string
---@param params table
---@return bellman.Model
function npz.read(path, params)
  check.fields(params, PARAMETERS, "parameter")
  local settings = describe.settings(params)
  local model = core.read_npz(path, settings.discount, settings.minimise,
    describe.optional(params, "normalize", "boolean"))
  return params.start == nil and model or model:with { start = params.start }
end

return npz
