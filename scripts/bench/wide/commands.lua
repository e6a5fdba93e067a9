local command_line = require("bellman.page").command

-- The interpreter that runs this, or in a stock Lua the one that was built beside the native module.
local library = package.searchpath("bellman.core", package.cpath)
local INTERPRETER = package.preload["bellman.core"] and require("bellman.core").executable()
  or library:match "^(.*)/lib/" .. "/bin/bellman"

local function running(...)
  local line = "exec " .. command_line { INTERPRETER, ... } .. " >/dev/null"
  return { work = function() assert(os.execute(line)) end }
end

local function on_table(command, given, ...)
  return running(command, given.file, "--discount=0.95", ...)
end

return {
  solve = function(given) return on_table("solve", given, "--output", given.stem .. "-plan.csv") end,
  check = function(given) return on_table("check", given) end,
  convert = function(given) return on_table("convert", given, given.stem .. "-store.npz") end,
  simulate = function(given)
    local episodes = "--episodes=" .. given.size
    return on_table("simulate", given, "--policy=uniform", "--horizon=100", "--start=0", episodes)
  end,
  models = function() return running "models" end,
}
