-- Usage: bellman manual.lua DATE DOCS
-- Prints the manual page from the command's own definition. DOCS is where the other pages are installed.
local commands = require "bellman.cli.commands"

local date, docs = ...

-- Text stays text, but for `code`, which is set in bold.
local function roff(text)
  local escaped = text:gsub("[\\'-]", { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq" })
  return (escaped:gsub("^%.", "\\&."):gsub("`(.-)`", "\\fB%1\\fR"))
end

-- A sentence starts a line, and no line is long.
local function paragraph(text)
  for sentence in roff(text):gsub("%. (%u)", ".\n%1"):gmatch "[^\n]+" do
    local line = ""
    for word in sentence:gmatch "%S+" do
      if #line + #word >= 76 and line ~= "" then
        print(line)
        line = ""
      end
      line = line == "" and word:gsub("^%.", "\\&.") or line .. " " .. word
    end
    print(line)
  end
end

local function item(label, description)
  print(".TP\n" .. label)
  paragraph(description)
end

local function bold(text) return "\\fB" .. roff(text) .. "\\fR" end
local function italic(text) return "\\fI" .. roff(text) .. "\\fR" end

local function placeholder(entry)
  return entry.choices and bold(table.concat(entry.choices, "|")) or italic(entry.placeholder)
end

---@param entry bellman.cli.Entry
local function describe(entry)
  local label = { entry.names[1] and bold(table.concat(entry.names, ", ")) }
  label[#label + 1] = entry.placeholder and placeholder(entry)
  item(table.concat(label, " "), entry.description)
end

local function describe_command(command)
  local arguments, options, synopsis = commands.outline(command)
  print(".SS " .. roff(synopsis))
  paragraph(command.summary .. ".")
  for _, argument in ipairs(arguments) do describe(argument) end
  for _, option in ipairs(options) do
    if option.names[1] ~= "-h" then describe(option) end
  end
end

local function section(title, items)
  print(".SH " .. title)
  for _, pair in ipairs(items or {}) do item(bold(pair[1]), pair[2]) end
end

print(('.TH BELLMAN 1 %s "Bellman %s" "User Commands"\n.nh\n.ad l'):format(date, require("bellman").version))
section "NAME"
print "bellman \\- solve Markov decision processes, with a proven error bound"
section "SYNOPSIS"
for _, form in ipairs(commands.FORMS) do
  item(bold "bellman" .. (form.words == "" and "" or " " .. italic(form.words)), form.description)
end
section "DESCRIPTION"
paragraph(commands.PURPOSE .. ([[ A model is a bundled one, a Lua file that returns a function of its
 parameters, or a data file. The command is also a Lua 5.4 interpreter, whose scripts get the solver with
 `require "bellman"`. Results go to standard output, and messages to standard error.]]):gsub("\n", ""))
section "OPTIONS"
paragraph "These go before a script, or in place of one."
for _, option in ipairs(commands.OPTIONS) do describe(option) end
section "COMMANDS"
for _, command in ipairs(commands.LIST) do describe_command(command) end
section("ENVIRONMENT", {
  { "BELLMAN_TRACEBACK", "If it is set, an error shows the call stack too." },
  { "BELLMAN_KERNEL", "The widest instructions to use: `portable`, `avx2` or `avx512`." },
  { "NO_COLOR", "If it is set, heat maps on a terminal have no colour." },
})
section("EXIT STATUS", {
  { "0", "Done." },
  { "1", "A bad model, an error in a script, an interruption, or output that could not be written." },
  { "2", "Bad usage. Nothing was run." },
  { "3", "A limit stopped the solve first. The result is still printed and saved, and its bound is true." },
})
section("EXAMPLES", {
  { "bellman solve inventory --set capacity=80 --output orders.csv", "Save a larger shop's best orders." },
  { "bellman simulate queue --policy uniform", "Estimate the cost of acting at random." },
  { "bellman sweep forest --over fire=0:0.5:0.1", "See what the risk of fire does to the value." },
})
section "SEE ALSO"
paragraph(("`lua5.4`(1), and the tutorial, the reference and the lessons in %s"):format(docs))
