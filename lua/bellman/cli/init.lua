-- The entry point of the bellman executable. Each command is a module beside this one, and only the
-- one that is asked for is loaded.
local report = require "bellman.cli.report"
local terminal = require "bellman.terminal"

---@class bellman.cli.Command
---@field declare fun(parser: table) adds the command's arguments to an argparse parser
---@field prepare fun(given: table, words: string[]): fun(): integer? raises on bad usage, or gives the work

local COMMANDS = {
  { name = "solve", summary = "Find a model's optimal values and policy, with a bound on their error" },
  { name = "check", summary = "Build a model, and describe it or its first fault" },
  { name = "simulate", summary = "Estimate the return of a policy by sampling episodes" },
  { name = "sweep", summary = "Solve a model over a grid of parameters, on all cores" },
  { name = "convert", summary = "Save a model in another format" },
  { name = "models", summary = "List the models that come with Bellman" },
}

local USAGE = [[
Bellman solves Markov decision processes.

Usage:
  bellman COMMAND [OPTIONS]   run one of the commands below
  bellman SCRIPT.lua [ARGS]   run a Lua script; - reads it from standard input
  bellman                     start a prompt

Options before a script, or in place of one:
  -e CODE     run Lua code, with the module in the global `bellman`
  -i          start a prompt afterwards
  --version   show the version
  -h, --help  show this help; after a command, show its options

Commands:]]

local function show_help()
  print(USAGE)
  for _, command in ipairs(COMMANDS) do
    print(("  %-10s  %s"):format(command.name, command.summary))
  end
  print "\nFor a start, try: bellman solve mars_rover"
end

local function run_command(command, words)
  terminal.survive_closed_pipe()
  ---@type bellman.cli.Command
  local module = require("bellman.cli." .. command.name)
  local name = "bellman " .. command.name
  local parser = require "argparse"(name, command.summary .. "."):help_max_width(80)
  module.declare(parser)
  local parsed, given = parser:pparse(words)
  if not parsed then
    return report.bad_usage(given, name)
  end
  local prepared, work = pcall(module.prepare, given, words)
  if not prepared then
    return report.bad_usage(tostring(work), name)
  end
  return work()
end

local function dispatch(argv)
  terminal.catch_interrupt()
  if argv[1] == "--help" or argv[1] == "-h" then
    return show_help()
  elseif argv[1] == "--version" then
    return print("bellman " .. require("bellman").version)
  end
  for _, command in ipairs(COMMANDS) do
    if command.name == argv[1] then
      return run_command(command, table.move(argv, 2, #argv, 1, {}))
    end
  end
  return require "bellman.cli.script"(argv)
end

---@param argv string[] with the program's name at 0
---@return integer status
return function(argv)
  return report.attempt(dispatch, argv)
end
