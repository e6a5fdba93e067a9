-- What a mistaken command line most likely meant.
local check = require "bellman.check"
local commands = require "bellman.cli.commands"
local core = require "bellman.core"

local advice = {}

---For a first word that is neither a command nor a file.
---@param word string
---@return string # to append to the message
function advice.on_command(word)
  local names = { "--version" }
  for _, command in ipairs(commands.LIST) do names[#names + 1] = command.name end
  local meant = core.bundled_source(word) and "solve " .. word
    or core.directory(".")[word .. ".lua"] and word .. ".lua"
    or check.nearest(word, names)
  return meant and ("; did you mean 'bellman %s'?"):format(meant) or ""
end

---A model's parameter is often given with no --set, or as an option of its own.
---@param message string argparse's
---@param words string[]
---@return string message
function advice.on_parameters(message, words)
  local unknown = message:match "^unknown option '%-%-([%w_-]+)'$"
  if unknown then
    local meant = check.SYNONYMS[unknown]
    return ("%s; %sa parameter of the model is given as --set %s=VALUE"):format(message,
      meant and ("here that is --%s, and "):format(meant) or "", (unknown:gsub("-", "_")))
  end
  for i, word in ipairs(message == "too many arguments" and words or {}) do
    if word:find "^[%a_][%w_]*=" and not (words[i - 1] or ""):find "^%-%-[^=]*$" then
      return ("%s; a parameter of the model is given as --set %s"):format(message, word)
    end
  end
  return message
end

---Lua's own error for arithmetic on text does not say where the text came from.
---@param problem string
---@param settings { name: string, value: any }[] those of --set
---@return string problem
function advice.on_text(problem, settings)
  if not (problem:find "attempt to [^\n]*string" or problem:find "got string") then return problem end
  for _, setting in ipairs(settings) do
    if type(setting.value) == "string" then
      problem = ("%s\n--set gave `%s` the text %s, which is not a number"):format(problem, setting.name,
        check.quote(setting.value))
    end
  end
  return problem
end

return advice
