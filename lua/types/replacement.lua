---@meta

---@alias bellman.Put fun(...: string)
---@alias bellman.PutCell fun(value: any, is_amount: boolean?) nil is an empty cell; an amount may be inf

---@class bellman.core
local core = {}

---Calls `write`, and only when all that it put is on the disk puts that in the place of `path`. With
---no `write`, it only raises the error that writing there would.
---@param path string
---@param write fun(put: bellman.Put, cell: bellman.PutCell)?
function core.replace_file(path, write) end

---Adds to the end of a file that exists, in one write.
---@param path string
---@param text string
function core.append_file(path, text) end

---@param path string
---@param model bellman.Model
---@param format "npz"|"csv"|"drn"|"dot"
---@param parts integer? of the store
---@param words string? for the store to keep
function core.save_model(path, model, format, parts, words) end

---@param model bellman.Model
---@return string ... what a DRN file of it does not hold
function core.drn_omissions(model) end

--- An empty file, which is deleted when this is closed or collected. Its path is safe in a shell.
---@return { path: string }
function core.scratch_file() end
