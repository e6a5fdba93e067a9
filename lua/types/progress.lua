---@meta

---@class bellman.core
local core = {}

---Begins work that may be long, which lasts until the value given is closed. On a terminal, the
---outermost such work shows a line on standard error once it has taken half a second.
---@param activity string such as "solving"
---@return any work nil off a terminal
function core.progress(activity) end

---Tells how far work that Lua does itself has come.
---@param done integer
---@param total integer
function core.advance(done, total) end
