---@meta

---@class bellman.core
local core = {}

---The text of a model that ships with Bellman, or nil if none has this name.
---@param name string
---@return string?
function core.bundled_source(name) end

---@return string[] names in sorted order
function core.bundled_names() end
