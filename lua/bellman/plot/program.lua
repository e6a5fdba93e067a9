--- Runs the programs that draw. A command line never holds anything of the user's.
local check = require "bellman.check"

local program = {}

local PACKAGES = { gnuplot = "gnuplot-nox", dot = "graphviz" }
local NOT_FOUND = 127

--- A name for a file that is deleted when the name is closed.
---@return { path: string }
function program.scratch_file()
  return setmetatable({ path = os.tmpname() }, { __close = function(file) os.remove(file.path) end })
end

--- What to tell a user who lacks a program, or nil if it is there.
---@param name "gnuplot"|"dot"
---@return string?
function program.missing(name)
  if os.execute(("command -v %s >/dev/null"):format(name)) then return nil end
  return ("this picture needs the program %s, which comes in the package %s (sudo apt-get install %s)")
    :format(name, PACKAGES[name], PACKAGES[name])
end

---@alias bellman.Drawing { program: "gnuplot"|"dot", flags: string, input: string }

--- Gives each drawing's image. Their programs run side by side.
---@param drawing bellman.Drawing?
---@param ... bellman.Drawing
---@return string ...
function program.run(drawing, ...)
  if not drawing then return table.unpack {} end
  local source <close> = program.scratch_file()
  local messages <close> = program.scratch_file()
  local file, name = assert(io.open(source.path, "wb")), drawing.program
  assert(file:write(drawing.input))
  assert(file:close())
  local command = ("exec %s %s %s 2>%s </dev/null"):format(name, drawing.flags, source.path, messages.path)
  local pipe <close> = assert(io.popen(command))
  local others = { program.run(...) }
  local output = pipe:read "a"
  local succeeded, _, status = pipe:close()
  if succeeded then return output, table.unpack(others) end
  local said <close> = assert(io.open(messages.path, "rb"))
  return check.fail("%s", status == NOT_FOUND and program.missing(name)
    or ("%s failed: %s"):format(name, said:read("a"):match "([^\n]-)%s*$"))
end

return program
