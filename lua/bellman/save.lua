-- Writes results to files.
local bellman = require "bellman"
local check = require "bellman.check"
local core = require "bellman.core"

local save = {}

local function fail(path, reason)
  check.fail("cannot save to %s: %s", path, reason)
end

---@return file* file
---@return string temporary
---@return string target
local function open_replacement(path)
  if type(path) ~= "string" or path:find "\0" or not path:lower():find "%.csv$" then
    check.fail("a result is saved to a file whose name ends in .csv, not to %s", check.quote(path))
  end
  local file, name, target = core.open_replacement(path)
  if not file then fail(path, name) end
  return file --[[@as file*]], name, target
end

-- Calls `write(put)`, and only when all of it is on the disk puts it in the place of `path`.
local function replace(path, write)
  local file, temporary, target = open_replacement(path)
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

local function mix_text(mix)
  local parts = {}
  for i, entry in ipairs(mix) do
    parts[i] = bellman.name(entry[1]) .. ": " .. bellman.name(entry[2])
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

-- A spreadsheet takes text that starts with = + - or @ for a formula, unless an apostrophe comes first.
-- Text that starts with an apostrophe gets one too, so that no two names become one.
local function cell(value)
  local text = getmetatable(value) == core.view_metatables.mix and mix_text(value) or bellman.name(value)
  if type(value) == "string" and text:find "^%s*[=+%-@']" then
    text = "'" .. text
  end
  if text == "" or text:find '[",;\t\r\n]' then
    return '"' .. text:gsub('"', '""') .. '"'
  end
  return text
end

---Raises the error that saving to `path` would, so that it comes before a long solve and not after.
---@param path string
function save.check(path)
  local file, temporary = open_replacement(path)
  file:close()
  os.remove(temporary)
end

---Writes the columns state, action and value. If that fails, a file already at `path` is left as it was.
---@param result bellman.Result
---@param path string
function save.result(result, path)
  local policy = result.policy
  replace(path, function(put)
    put "state,action,value\n"
    for state, value in pairs(result.values) do
      local action = policy and policy[state]
      put(cell(state), ",", action == nil and "" or cell(action), ",", bellman.name(value), "\n")
    end
  end)
end

return save
