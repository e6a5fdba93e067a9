--- Loading a model by its name or from a file.
local check = require "bellman.check"
local core = require "bellman.core"

local loader = {}

--- The module that reads each kind of file, by the ending of its name. Such a module has a
--- function read(path, params) that gives a model.
---@type table<string, string>
local READERS = {
  lua = "bellman.formats.script",
  npz = "bellman.formats.npz",
  mdp = "bellman.formats.cassandra",
  pomdp = "bellman.formats.cassandra",
  tra = "bellman.formats.checker",
  pexp = "bellman.formats.checker",
  drn = "bellman.formats.checker",
  umb = "bellman.formats.checker",
}

--- A model's parameters: those given, and the defaults for the rest. An unknown name is an error.
---@generic T: table
---@param given table?
---@param defaults T
---@return T
function loader.params(given, defaults)
  if type(defaults) ~= "table" then
    check.fail("bellman.params takes the parameters given and then a table of defaults")
  end
  if given == nil then given = {} end
  check.fields(given, check.names(defaults), "parameter")
  local params = {}
  for name, default in pairs(defaults) do
    if given[name] == nil then params[name] = default else params[name] = given[name] end
  end
  return params
end

--- A model file, a bundled model by its name, or a data file in any format that Bellman reads.
---@param source string
---@param params table?
---@return bellman.Model
function loader.load(source, params)
  if type(source) ~= "string" or source:find("\0", 1, true) then
    check.fail("bellman.load takes a path or the name of a bundled model, not %s", check.quote(source))
  end
  if params == nil then params = {} end
  if type(params) ~= "table" then check.fail("`params` must be a table, not %s", check.quote(params)) end
  local ending = core.bundled_source(source) and "lua" or source:gsub("%.[gx]z$", ""):match("%.(%w+)$")
  local reader = READERS[ending and ending:lower()]
  local _ <close> = reader ~= READERS.lua and core.progress "reading"
  if reader then return require(reader).read(source, params) end
  if not ending and not source:find("/", 1, true) then
    check.unknown(source, core.bundled_names(), "model")
  end
  return check.fail("cannot tell the format of %s; Bellman reads files that end in .%s", source,
    table.concat(check.names(READERS), ", ."))
end

return loader
