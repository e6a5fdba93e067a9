--- Gymnasium's table of transitions, or a saved result.
local core = require "bellman.core"
local data = require "bellman.formats.data"

local json = {}

local PARAMETERS = data.parameters()

---@param path string
---@param params table
---@return bellman.Model|bellman.SavedResult
function json.read(path, params)
  if core.file_head(path):find '"bellman_result"%s*:' then
    if next(params) ~= nil then data.fail(path, "it is a saved result, and not a model") end
    return require("bellman.formats.saved").read_json(path)
  end
  return data.settle(path, core.read_gymnasium(path, data.options(params, PARAMETERS)), params)
end

return json
