-- bellman check MODEL. Building a model validates it, so a model that prints is sound.
local arguments = require "bellman.cli.arguments"

local function prepare(given)
  local build = arguments.model(given)
  return function()
    io.stdout:write(tostring(build()), "\n")
  end
end

---@type bellman.cli.Command
return { declare = arguments.declare_model, prepare = prepare }
