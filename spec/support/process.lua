-- A command that runs while a spec types at it or signals it.
local shell = require "spec.support.shell"
local system = require "system"

local PATIENCE_SECONDS = 30

local Process = {}
Process.__index = Process

local function start(command)
  local directory, remove = shell.directory()
  local self = setmetatable({ directory = directory, remove = remove, read_up_to = 0 }, Process)
  shell.write(directory .. "/output", "")
  local line = ("echo $$ >%s/pid; exec %s >>%s/output 2>&1"):format(directory, command, directory)
  self.input = assert(io.popen(line, "w"))
  return self
end

--- The command gets a terminal of its own, where Ctrl-C is a key like any other.
local function start_in_terminal(command)
  return start(("env TERM=xterm SHELL=/bin/sh script -qefc %s /dev/null"):format(
    shell.quote("stty cols 200 rows 50; exec " .. command)))
end

function Process:type(keys)
  assert(self.input:write(keys))
  assert(self.input:flush())
end

function Process:signal(name)
  shell.run(("kill -%s $(cat %s/pid)"):format(name, self.directory))
end

--- Waits for output that matches, after all that earlier calls matched. Gives the seconds that it took.
function Process:expect(pattern)
  local began = system.monotime()
  while true do
    local output = shell.read(self.directory .. "/output"):gsub("\r", "")
    local _, last = output:find(pattern, self.read_up_to + 1)
    if last then
      self.read_up_to = last
      return system.monotime() - began
    elseif system.monotime() - began > PATIENCE_SECONDS then
      error(("no %q in:\n%s"):format(pattern, output), 2)
    end
    system.sleep(0.005)
  end
end

--- Ends the input and gives the exit status.
function Process:wait()
  local _, ending, code = self.input:close()
  return ending == "signal" and 128 + code or code
end

function Process:__close()
  if io.type(self.input) == "file" then
    self:signal "KILL"
    self:wait()
  end
  self.remove()
end

return { start = start, start_in_terminal = start_in_terminal }
