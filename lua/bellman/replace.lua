--- Writing a file so that a failure leaves any older one as it was.
local check = require "bellman.check"
local core = require "bellman.core"

local replace = {}

local function fail(path, reason)
  check.fail("cannot save to %s: %s", path, reason)
end

---@return file* file
---@return string temporary
---@return string target
local function open(path)
  local file, name, target = core.open_replacement(path)
  if not file then fail(path, name) end
  return file --[[@as file*]], name, target
end

--- The ending of a file's name, in lower case. Any but those allowed is an error.
---@param path any
---@param what string what is to be saved, as in "a plot"
---@param ... string the endings allowed, without their point
---@return string
function replace.ending(path, what, ...)
  local ending = type(path) == "string" and not path:find "\0" and path:lower():match "%.(%w+)$"
  for _, allowed in ipairs { ... } do
    if ending == allowed then return allowed end
  end
  return check.fail("%s is saved to a file whose name ends in .%s, not to %s", what,
    table.concat({ ... }, " or ."), check.quote(path))
end

--- Raises the error that writing to `path` would, so that it comes before long work and not after.
---@param path string
function replace.check(path)
  local file, temporary = open(path)
  file:close()
  os.remove(temporary)
end

--- Calls `write(put)`, and only when all of it is on the disk puts it in the place of `path`.
---@param path string
---@param write fun(put: fun(...: string))
function replace.file(path, write)
  local file, temporary, target = open(path)
  local function insist(done, reason)
    return done or fail(path, reason)
  end
  local _ <close> = setmetatable({}, {
    __close = function(_, failure)
      if failure == nil then return end
      if io.type(file) == "file" then file:close() end
      os.remove(temporary)
    end,
  })
  write(function(...) insist(file:write(...)) end)
  insist(file:close())
  insist(os.rename(temporary, target))
end

return replace
