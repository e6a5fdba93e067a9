-- bellman check MODEL. Building a model validates it, so a model that prints is sound.
local arguments = require "bellman.cli.arguments"

local check = { declare = arguments.declare_model }

---@param given table
function check.run(given)
  io.stdout:write(tostring(arguments.model(given)), "\n")
end

return check
