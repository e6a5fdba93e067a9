--- The grammar of Cassandra's .mdp and .pomdp files, with AI-Toolbox's dialect.
local Sheet = require "bellman.formats.cassandra.sheet"
local check = require "bellman.check"

local grammar = {}

--- The most probabilities that the entries of T, or of O, may stand for once wildcards are expanded,
--- and the most state-action pairs.
grammar.limit, grammar.most_pairs = 100000000, 10000000

---@class bellman.Declared
---@field noun string
---@field count integer
---@field names string[]? from 1; nil where the file gives a count
---@field positions table<string, integer> from 0

---@class bellman.CassandraFile
---@field discount number?
---@field values string?
---@field states bellman.Declared
---@field actions bellman.Declared
---@field observations bellman.Declared?
---@field start bellman.SheetRow?
---@field T bellman.Sheet by action and state, with a column for each next state
---@field O bellman.Sheet? by action and next state, with a column for each observation
---@field R bellman.Sheet like T; with observations, by next state too, with a column for each
---@field covered table<string, number> how many probabilities T and O stand for

local LARGEST = 1.7976931348623157e308
local KEYWORDS = {
  discount = true, values = true, states = true, actions = true, observations = true, start = true,
  T = true, O = true, R = true,
}

---@param tokens bellman.Tokens
local function colon(tokens)
  if not tokens:accept ":" then tokens:expected "a colon" end
end

---@param tokens bellman.Tokens
---@return boolean
local function list_goes_on(tokens)
  return tokens.next ~= nil and not KEYWORDS[tokens.next]
end

---@param tokens bellman.Tokens
---@param noun string
---@return bellman.Declared
local function read_axis(tokens, noun)
  if math.type(tokens.next) == "integer" then
    local what = ("a count of %ss from 1 to %d"):format(noun, grammar.limit)
    return { noun = noun, count = tokens:number(what, 1, grammar.limit), positions = {} }
  end
  local names, positions = {}, {}
  repeat
    local name = tokens.next --[[@as string]]
    if type(name) ~= "string" or not list_goes_on(tokens) or name:find "^[:*]" or #name > 1000 then
      tokens:expected(("the name of a%s %s"):format(noun == "state" and "" or "n", noun))
    end
    if positions[name] then tokens:fail("the %s %s is declared twice", noun, check.quote(name)) end
    positions[name], names[#names + 1] = #names, tokens:take()
  until not list_goes_on(tokens)
  return { noun = noun, count = #names, names = names, positions = positions }
end

---@type table<any, fun(tokens: bellman.Tokens): any>
local PREAMBLE = {
  discount = function(tokens) return tokens:number("a discount from 0 to 1", 0, 1) end,
  states = function(tokens) return read_axis(tokens, "state") end,
  actions = function(tokens) return read_axis(tokens, "action") end,
  observations = function(tokens) return read_axis(tokens, "observation") end,
  values = function(tokens)
    if tokens:accept "cost" or tokens:accept "costs" then return "cost" end
    if tokens:accept "reward" or tokens:accept "rewards" then return "reward" end
    return tokens:expected "reward or cost"
  end,
}

---@param tokens bellman.Tokens
---@return bellman.CassandraFile
local function read_preamble(tokens)
  local file = {}
  while PREAMBLE[tokens.next] do
    if file[tokens.next] then tokens:fail("`%s` is given twice", tokens.next) end
    local keyword = tokens:take()
    colon(tokens)
    file[keyword] = PREAMBLE[keyword](tokens)
  end
  if not (file.states and file.actions) then tokens:expected(file.states and "`actions:`" or "`states:`") end
  if file.states.count * file.actions.count > grammar.most_pairs then
    tokens:fail("it declares more than the limit of %d state-action pairs", grammar.most_pairs)
  end
  return file
end

--- A name or a position, as a position.
---@param tokens bellman.Tokens
---@param axis bellman.Declared
---@return integer
local function read_position(tokens, axis)
  local given = tokens.next
  local position = math.type(given) == "integer" and given or axis.positions[given]
  if not position or position < 0 or position >= axis.count then
    tokens:expected(("one of the %ss, by its %snumber from 0 to %d"):format(axis.noun,
      axis.names and "name or its " or "", axis.count - 1))
  end
  tokens:take()
  return position --[[@as integer]]
end

---@param tokens bellman.Tokens
---@param table_name string
---@return number
local function read_value(tokens, table_name)
  if table_name == "R" then return tokens:number("a reward", -LARGEST, LARGEST) end
  return tokens:number("a probability", 0, LARGEST)
end

---@param tokens bellman.Tokens
---@param table_name string
---@param count integer
---@return bellman.SheetRow
local function read_numbers(tokens, table_name, count)
  local values = {}
  for column = 0, count - 1 do
    local value = read_value(tokens, table_name)
    if value ~= 0 then values[column] = value end
  end
  return { fill = 0, values = values }
end

---@param count integer
---@return bellman.SheetRow
local function uniform(count)
  return { fill = 1 / count, values = {} }
end

--- Uniform over the states that are listed, or over the others.
---@param tokens bellman.Tokens
---@param states bellman.Declared
---@param excluded boolean
---@return bellman.SheetRow
local function read_start_list(tokens, states, excluded)
  local values, listed = {}, 0
  repeat
    local state = read_position(tokens, states)
    listed, values[state] = listed + (values[state] and 0 or 1), 0
  until not list_goes_on(tokens)
  if excluded and listed == states.count then tokens:fail "`start exclude` leaves no state" end
  if excluded then return { fill = 1 / (states.count - listed), values = values } end
  for state in pairs(values) do values[state] = 1 / listed end
  return { fill = 0, values = values }
end

--- A lone whole number is a state, unless it is the distribution over a single one.
---@param tokens bellman.Tokens
---@param states bellman.Declared
---@return bellman.SheetRow
local function read_start_numbers(tokens, states)
  local first = read_value(tokens, "start")
  if math.type(first) == "integer" and first < states.count and not list_goes_on(tokens) then
    return { fill = 0, values = { [first] = 1 } }
  end
  local values = { [0] = first }
  for state = 1, states.count - 1 do values[state] = read_value(tokens, "start") end
  return { fill = 0, values = values }
end

---@param tokens bellman.Tokens
---@param file bellman.CassandraFile
---@return bellman.SheetRow?
local function read_start(tokens, file)
  if not tokens:accept "start" then return file.observations and uniform(file.states.count) end
  local excluded = tokens:accept "exclude"
  local is_list = excluded or tokens:accept "include"
  colon(tokens)
  if not is_list and tokens:accept "uniform" then return uniform(file.states.count) end
  if not is_list and type(tokens.next) == "number" then return read_start_numbers(tokens, file.states) end
  return read_start_list(tokens, file.states, excluded)
end

---@param tokens bellman.Tokens
---@param axes bellman.Declared[]
---@return (integer|false)[]
local function read_keys(tokens, axes)
  local keys = {}
  colon(tokens)
  repeat
    keys[#keys + 1] = not tokens:accept "*" and read_position(tokens, axes[#keys + 1])
  until #keys == #axes or not tokens:accept ":"
  return keys
end

--- Counts what an entry with `width` probabilities in each row stands for, and holds it to the limit.
local function cover(tokens, file, name, keys, width)
  if name == "R" then return end
  local sizes = file[name].sizes
  local rows = (keys[1] and 1.0 or sizes[1]) * (keys[2] and 1.0 or sizes[2])
  file.covered[name] = file.covered[name] + rows * (width + 0.0)
  if file.covered[name] > grammar.limit then
    tokens:fail("the %s entries so far stand for more than the limit of %d probabilities", name,
      grammar.limit)
  end
end

local function set_row(tokens, file, name, keys, row, line)
  local sizes, width = file[name].sizes, row.diagonal and 1 or 0
  for _ in pairs(row.values) do width = width + 1 end
  cover(tokens, file, name, keys, row.fill ~= 0 and sizes[#sizes] or width)
  file[name]:set_row(keys, row, line)
end

--- The word that may stand for a row, or for every row of a matrix.
---@return bellman.SheetRow?
local function read_shorthand(tokens, file, name, columns)
  if name ~= "R" and tokens:accept "uniform" then return uniform(columns) end
  if name == "T" and tokens:accept "identity" then return { fill = 0, values = {}, diagonal = true } end
  return name == "T" and tokens:accept "reset" and (file.start or uniform(columns)) or nil
end

--- A row, or a matrix if the keys lack one for the row.
local function read_rows(tokens, file, name, keys)
  local sizes, line = file[name].sizes, tokens.line
  local shorthand, last = read_shorthand(tokens, file, name, sizes[#sizes]), #sizes - 1
  if shorthand or #keys == last then
    return set_row(tokens, file, name, keys, shorthand or read_numbers(tokens, name, sizes[#sizes]), line)
  end
  for row = 0, sizes[last] - 1 do
    keys[last], line = row, tokens.line
    set_row(tokens, file, name, keys, read_numbers(tokens, name, sizes[#sizes]), line)
  end
end

local function read_cell(tokens, file, name, keys)
  if name == "R" and not file.observations and tokens:accept ":" then
    if not (tokens:accept "*" or tokens:accept(0)) then tokens:expected "*, as there are no observations" end
  end
  local line = tokens.line
  local value, sizes = read_value(tokens, name), file[name].sizes
  cover(tokens, file, name, keys, keys[#sizes] and 1 or value ~= 0 and sizes[#sizes] or 0)
  file[name]:set_cell(keys, value, line)
end

---@param file bellman.CassandraFile
---@return table<any, bellman.Declared[]>
local function add_tables(file)
  local states, actions, observations = file.states, file.actions, file.observations
  local tables = {
    T = { actions, states, states },
    O = observations and { actions, states, observations },
    R = { actions, states, states, observations },
  }
  for name, axes in pairs(tables) do
    local sizes = {}
    for i, axis in ipairs(axes) do sizes[i] = axis.count end
    file[name] = Sheet.new(sizes)
  end
  file.covered = { T = 0, O = 0 }
  return tables
end

---@param tokens bellman.Tokens
---@return bellman.CassandraFile
function grammar.read(tokens)
  local file = read_preamble(tokens)
  file.start = read_start(tokens, file)
  local tables = add_tables(file)
  while tokens.next do
    local axes = tables[tokens.next]
    if type(tokens.next) == "number" then tokens:fail "there are too many numbers" end
    if not axes then tokens:expected(file.observations and "T, O or R" or "T or R") end
    local name = tokens:take()
    local keys = read_keys(tokens, axes)
    if #keys < #axes - 2 then tokens:expected "a colon and a state" end
    local read = #keys == #axes and read_cell or read_rows
    read(tokens, file, name, keys)
  end
  return file
end

return grammar
