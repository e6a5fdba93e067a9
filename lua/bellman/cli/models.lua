-- bellman models
local core = require "bellman.core"

local function list()
  local names, width = core.bundled_names(), 0
  for _, name in ipairs(names) do
    width = math.max(width, #name)
  end
  for _, name in ipairs(names) do
    local summary = assert(core.bundled_source(name)):match "^%-%-+ *([^\r\n]*)" or ""
    io.stdout:write(name, (" "):rep(width - #name + 2), summary, "\n")
  end
end

---@type bellman.cli.Command
return {
  declare = function() end,
  prepare = function() return list end,
}
