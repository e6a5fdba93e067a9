-- Runs commands for the specs. `make test` names both fronts in the environment.
local shell = {}

--- The word as the shell must see it to take it literally.
function shell.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

--- The start of a command line for each front: the interpreter, and a stock Lua that finds the module.
shell.bellman = shell.quote(assert(os.getenv "BELLMAN", "BELLMAN is not set: run the specs with `make test`"))
shell.lua = os.getenv "BELLMAN_LUA" or "lua5.4"

function shell.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

function shell.write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
end

--- Runs a command line, with `input` or nothing on its standard input.
--- Returns { stdout, stderr, status }; a signal's status is 128 plus its number.
function shell.run(command, input)
  local input_path, error_path = os.tmpname(), os.tmpname()
  shell.write(input_path, input or "")
  local pipe = assert(io.popen(("{ %s\n} <%s 2>%s"):format(command, input_path, error_path)))
  local stdout = pipe:read "a"
  local _, ending, code = pipe:close()
  local stderr = shell.read(error_path)
  os.remove(input_path)
  os.remove(error_path)
  return { stdout = stdout, stderr = stderr, status = ending == "signal" and 128 + code or code }
end

--- Runs the interpreter with these arguments, each taken literally.
function shell.run_bellman(...)
  local words = { shell.bellman }
  for _, word in ipairs { ... } do
    words[#words + 1] = shell.quote(word)
  end
  return shell.run(table.concat(words, " "))
end

--- A new empty directory, and a function that deletes it. `later`, which may be `finally` or
--- `teardown`, is handed that function.
function shell.directory(later)
  local path = shell.run("mktemp -d").stdout:match "[^\n]+"
  local function remove() shell.run("rm -rf " .. shell.quote(path)) end
  if later then later(remove) end
  return path, remove
end

return shell
