--- Runs the programs that draw. A command line never holds anything of the user's.
local check = require "bellman.check"
local core = require "bellman.core"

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

---@param image string an SVG or a PNG
---@return boolean
local function is_whole(image)
  return image:sub(-8, -5) == "IEND" or image:find("</svg>%s*$", -40) ~= nil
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
  local name = drawing.program
  core.append_file(source.path, drawing.input)
  local command = ("exec %s %s %s 2>%s </dev/null"):format(name, drawing.flags, source.path, messages.path)
  local pipe <close> = assert(io.popen(command))
  local others = { program.run(...) }
  local output = pipe:read "a"
  local succeeded, ending, status = pipe:close()
  if succeeded and is_whole(output) then return output, table.unpack(others) end
  local said <close> = assert(io.open(messages.path, "rb"))
  local cause = ending == "signal" and ("signal %d ended it"):format(status)
    or said:read("a"):match "([^\n]*%S)%s*$" or "it stopped before the picture was whole"
  return check.fail("%s", status == NOT_FOUND and program.missing(name)
    or ("%s failed: %s"):format(name, cause))
end

return program
