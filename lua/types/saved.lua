---@meta

---Every stage of a result that was read from a file.
---@class bellman.Stages

---After the bias come the steps left, or nil and then the side of a toss, 1 or 2, and its probability.
---@alias bellman.PutStage fun(v: bellman.Values, p: bellman.Policy?, bias: bellman.Values?, ...: number?)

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
---@param place integer from 0, by rising steps left or side
---@return bellman.Values values
---@return bellman.Policy? policy
---@return bellman.Values? bias
function core.saved_stage(stages, place) end

---@param stages bellman.Stages
---@return bellman.Values? values in expectation over the toss; nil if the result is none
---@return number chance of tails
function core.saved_toss(stages) end
