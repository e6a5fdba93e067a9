-- bellman --help
local commands = require "bellman.cli.commands"

return function()
  print(commands.PURPOSE .. "\n\nUsage:")
  for _, form in ipairs(commands.FORMS) do
    print(("  bellman %-17s  %s"):format(form.words, form.description))
  end
  print "\nCommands:"
  for _, command in ipairs(commands.LIST) do
    print(("  %-10s  %s."):format(command.name, command.summary))
  end
  print "\nOptions before a script, or in place of one:"
  for _, option in ipairs(commands.OPTIONS) do
    local usage = table.concat(option.names, ", ") .. (option.placeholder and " " .. option.placeholder or "")
    print(("  %-10s  %s"):format(usage, option.description))
  end
  print "\nFor a start, try: bellman solve mars_rover"
end
