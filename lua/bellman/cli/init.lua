-- The entry point of the bellman executable.
local terminal = require "bellman.terminal"

---@param argv string[] with the program's name at 0
---@return integer status
return function(argv)
  terminal.catch_interrupt()
  if argv[1] == "-e" then
    _G.bellman = require "bellman"
    assert(load(argv[2], "=(command line)"))()
  else
    _G.arg = table.move(argv, 0, #argv, -1, {})
    assert(loadfile(argv[1]))(table.unpack(argv, 2))
  end
  return 0
end
