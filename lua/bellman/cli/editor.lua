-- bellman editor: settings for lua-language-server, whose library is the annotated source with its stubs.
local SETTINGS = [[
{
  "runtime.version": "Lua 5.4",
  "workspace.library": ["%s"],
  "workspace.checkThirdParty": false
}
]]

local function real_path(word)
  local pipe <close> = assert(io.popen("realpath -- " .. word))
  return pipe:read("a"):sub(1, -2)
end

local function exists(path)
  local file <close> = io.open(path)
  return file ~= nil
end

---Beside this program, as it is installed or built, or else where a stock Lua would look.
---@return string directory
local function find_library()
  local prefix = real_path("/proc/$PPID/exe"):match "(.*)/.*/"
  for _, directory in ipairs { prefix .. "/share/lua/5.4", prefix:gsub("[^/]*$", "", 1) .. "lua" } do
    if exists(directory .. "/bellman/init.lua") then return directory end
  end
  local found = package.searchpath("bellman.init", package.path)
  if found then return found:match "(.*)/bellman/" end
  error(("the module's Lua files are not under %s or on Lua's path: `make install` installs them"):format(
    prefix), 0)
end

local function show()
  local escaped = find_library():gsub('[%c"\\]', function(byte) return ("\\u%04x"):format(byte:byte()) end)
  io.stdout:write(SETTINGS:format(escaped))
end

---@type bellman.cli.Command
return {
  declare = function(parser) parser:epilog "Beside your scripts, run: bellman editor >.luarc.json" end,
  prepare = function() return show end,
}
