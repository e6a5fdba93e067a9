---@meta

---Every stage of a result that was read from a file.
---@class bellman.Stages

---@alias bellman.PutStage fun(v: bellman.Values, p: bellman.Policy?, bias: bellman.Values?, left: integer?)

---@class bellman.core
local core = {}

---Like replace_file. `write` puts each stage, by rising steps left.
---@param path string
---@param format "csv"|"json"|"npz"
---@param facts table the result's plain fields
---@param write fun(put: bellman.PutStage)
function core.save_result(path, format, facts, write) end

---@param path string
---@param format "csv"|"json"|"npz"
---@param options { encoding: string?, decimal: string? }
---@return bellman.Stages? stages nil for a table that is no result
---@return table facts
---@return integer? fewest the steps left at the last stage held, where there is a horizon
---@return integer? most
function core.read_result(path, format, options) end

---@param stages bellman.Stages
---@param place integer from 0, by rising steps left
---@return bellman.Values values
---@return bellman.Policy? policy
---@return bellman.Values? bias
function core.saved_stage(stages, place) end
