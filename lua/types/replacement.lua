---@meta

---@class bellman.core
local core = {}

---Opens a new file that is to be renamed over `path`, with the permissions of any file there now.
---Closing it writes it through to the disk.
---@param path string
---@return file*? file nil if `path` cannot be written
---@return string name the new file's, or else the reason for failing
---@return string target `path` with its symbolic links resolved
function core.open_replacement(path) end
