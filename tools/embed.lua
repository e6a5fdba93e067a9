-- Usage: embed.lua modules|models FILE...
-- Prints C that defines one of the tables declared in src/binding/embedded.h.

local function read(path)
  local file <close> = assert(io.open(path, "rb"))
  return assert(file:read "a")
end

local function print_bytes(variable, bytes)
  print(("static const unsigned char %s[] = {"):format(variable))
  for first = 1, #bytes, 32 do
    print(table.concat({ bytes:byte(first, first + 31) }, ",") .. ",")
  end
  print "0};"
end

-- Modules go in compiled, which spares each start their parsing, with the line numbers kept.
local function print_module(index, path, chunk_name)
  print_bytes("module_" .. index, string.dump(assert(load(read(path), "@" .. chunk_name, "t"))))
  print((([[
static int load_#(lua_State *L) {
  return run_embedded_module(L, module_#, sizeof module_# - 1);
}]]):gsub("#", index)))
end

local function print_modules(paths)
  local entries = {}
  local function add(path, chunk_name)
    local index = #entries + 1
    local name = chunk_name:gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")
    print_module(index, path, chunk_name)
    entries[index] = ('{"%s", load_%d},\n'):format(name, index)
  end
  for _, path in ipairs(paths) do
    add(path, path:match "^lua/(.*)")
  end
  -- With its parser inside, the command works whatever LUA_PATH says.
  add(assert(package.searchpath("argparse", package.path)), "argparse.lua")
  print(("const luaL_Reg embedded_modules[] = {\n%s{NULL, NULL}};"):format(table.concat(entries)))
end

local function print_models(paths)
  local entries = {}
  for index, path in ipairs(paths) do
    local source = read(path)
    print_bytes("model_" .. index, source)
    entries[index] = ('{"%s", model_%d, %d},\n'):format(path:match "([^/]*)%.lua$", index, #source)
  end
  print(("const EmbeddedModel embedded_models[] = {\n%s{NULL, NULL, 0}};"):format(table.concat(entries)))
end

print '#include "binding/embedded.h"'
local printers = { modules = print_modules, models = print_models }
printers[arg[1]] { table.unpack(arg, 2) }
