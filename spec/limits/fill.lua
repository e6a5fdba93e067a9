-- Usage: fill.lua STATES DIRECTORY [PATTERN...]
-- Makes each writer fail at many offsets, by lowering this process's limit on a file's size, or with
-- FILL_DISK set by filling the directory's file system, which must be a small one of its own.
local calls = require "spec.limits.calls"
local shell = require "spec.support.shell"
local inputs = require "spec.limits.inputs"(math.tointeger(arg[1]), arg[2])

local OLD = "the old file"

local function said_by(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read "a"
end

local function limit_size(bytes)
  assert(os.execute(("prlimit --pid $PPID --fsize=%s:"):format(bytes or "unlimited")))
end

local function leave_free(bytes)
  local ballast = inputs.directory .. "/ballast"
  if not bytes then return os.remove(ballast) end
  assert(os.execute(("cat /dev/zero >%s 2>&-; truncate -s '-%d' %s"):format(ballast, bytes, ballast)))
end

local restrict = os.getenv "FILL_DISK" and leave_free or limit_size

--- The first bytes, the ends of a page and of the writers' buffer, the middle and the last bytes.
local function offsets(size)
  local inside = {}
  for _, offset in ipairs { 0, 1, 20, 4096, 1 << 16, (1 << 16) + 1, size // 2, size - 23, size - 1 } do
    inside[#inside + 1] = offset < size and offset or nil
  end
  return inside
end

--- A file that is resumed cannot start as any old text; it is resumed instead.
local function try(call, run, offset, whole)
  local path = inputs.directory .. "/" .. call.output
  local resumes = call.name:find "checkpoint" or call.name:find "journal"
  os.remove(path)
  if not resumes then shell.write(path, OLD) end
  restrict(offset)
  local done, message = pcall(run)
  restrict(nil)
  assert(not said_by("ls " .. inputs.directory):find "%.part", "a temporary file is left")
  assert(not done or calls.outcome(call, inputs) == whole, "a wrong file was taken for whole")
  if done then return 0 end
  assert(message:find "cannot .*File too large" or message:find "cannot .*No space left", message)
  if resumes then run() else assert(shell.read(path) == OLD, "the old file is damaged") end
  return 1
end

for _, call in ipairs(calls.matching { table.unpack(arg, 3) }) do
  if call.output then
    local run, path, failures = calls.prepare(call, inputs), inputs.directory .. "/" .. call.output, 0
    run()
    local whole = calls.outcome(call, inputs)
    for _, offset in ipairs(offsets(#shell.read(path))) do
      local passed, outcome = pcall(try, call, run, offset, whole)
      failures = failures + (passed and outcome or error(("%s at %d: %s"):format(call.name, offset, outcome)))
    end
    assert(failures > 0, call.name .. " never failed")
    os.remove(path)
    print(("%s: refused %d times"):format(call.name, failures))
  end
end
