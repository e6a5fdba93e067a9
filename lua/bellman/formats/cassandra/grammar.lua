--- The grammar of Cassandra's .mdp and .pomdp files, with AI-Toolbox's dialect.
local check = require "bellman.check"
local core = require "bellman.core"

local grammar = {}

--- The most probabilities that the entries of T, or of O, may stand for once wildcards are expanded,
--- and the most state-action pairs.
grammar.limit, grammar.most_pairs = 100000000, 10000000

--- A whole row: `fill` in each column but those in `values`.
---@alias bellman.SheetRow { fill: number, values: table<integer, number>, kind: "diagonal"|"reset"|nil }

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
---@field start_sheet bellman.Sheet? the same, as its row 0
---@field axes table<any, bellman.Declared[]> of T, O and R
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
---@param axis bellman.Declared
---@param given any
---@return integer?
local function position_of(axis, given)
  if math.type(given) ~= "integer" then return axis.positions[given] end
  return given >= 0 and given < axis.count and given or nil
end

---@param tokens bellman.Tokens
---@param axis bellman.Declared
---@return integer
local function read_position(tokens, axis)
  local position = position_of(axis, tokens.next)
  if not position then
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

--- Counts what an entry with `width` probabilities in each row stands for, if that is within the limit.
---@return boolean
local function cover(file, name, action, state, width)
  if name == "R" then return true end
  local rows = (action and 1.0 or file.actions.count) * (state and 1.0 or file.states.count)
  local covered = file.covered[name] + rows * (width + 0.0)
  if covered > grammar.limit then return false end
  file.covered[name] = covered
  return true
end

local function refuse_size(tokens, name)
  tokens:fail("the %s entries so far stand for more than the limit of %d probabilities", name, grammar.limit)
end

local function set_row(tokens, file, name, keys, row, line)
  local axes, width = file.axes[name], row.kind == "diagonal" and 1 or 0
  for _ in pairs(row.values) do width = width + 1 end
  if row.fill ~= 0 then width = axes[#axes].count end
  if not cover(file, name, keys[1], keys[2], width) then refuse_size(tokens, name) end
  file[name]:set_row(line, row.fill, row.kind, row.values, table.unpack(keys))
end

---@return boolean is_within_limit
local function set_cell(file, name, line, value, action, state, third, fourth)
  local width = third and 1 or value ~= 0 and file.axes[name][3].count or 0
  if not cover(file, name, action, state, width) then return false end
  file[name]:set_cell(line, value, action, state, third, fourth)
  return true
end

--- The word that may stand for a row, or for every row of a matrix.
---@return bellman.SheetRow?
local function read_shorthand(tokens, file, name, columns)
  if name ~= "R" and tokens:accept "uniform" then return uniform(columns) end
  if name == "T" and tokens:accept "identity" then return { fill = 0, values = {}, kind = "diagonal" } end
  if name ~= "T" or not tokens:accept "reset" then return nil end
  local start = file.start or uniform(columns)
  return { fill = start.fill, values = start.values, kind = "reset" }
end

--- A row, or a matrix if the keys lack one for the row.
local function read_rows(tokens, file, name, keys)
  local axes, line = file.axes[name], tokens.line
  local columns, last = axes[#axes].count, #axes - 1
  local shorthand = read_shorthand(tokens, file, name, columns)
  if shorthand or #keys == last then
    return set_row(tokens, file, name, keys, shorthand or read_numbers(tokens, name, columns), line)
  end
  for row = 0, axes[last].count - 1 do
    keys[last], line = row, tokens.line
    set_row(tokens, file, name, keys, read_numbers(tokens, name, columns), line)
  end
end

local function read_cell(tokens, file, name, keys)
  if name == "R" and not file.observations and tokens:accept ":" then
    if not (tokens:accept "*" or tokens:accept(0)) then tokens:expected "*, as there are no observations" end
  end
  local line = tokens.line
  local value = read_value(tokens, name)
  if not set_cell(file, name, line, value, table.unpack(keys)) then refuse_size(tokens, name) end
end

---@return integer|false|nil key false for a wildcard, and nil for what is no key
local function key_of(axis, given)
  return given ~= "*" and position_of(axis, given)
end

--- For `Tokens:pass_cells`. It declines an entry with any fault, which `read_entry` then reports.
---@param file bellman.CassandraFile
---@return function
local function cell_setter(file)
  return function(line, name, value, first, second, third, fourth)
    local axes = file.axes[name]
    if not axes or value > LARGEST or value < (name == "R" and -LARGEST or 0) then return false end
    first, second, third = key_of(axes[1], first), key_of(axes[2], second), key_of(axes[3], third)
    if axes[4] then
      fourth = key_of(axes[4], fourth)
    elseif fourth and (name ~= "R" or fourth ~= "*" and fourth ~= 0) then
      return false
    end
    if first == nil or second == nil or third == nil or fourth == nil then return false end
    return set_cell(file, name, line, value, first, second, third, axes[4] and fourth)
  end
end

---@param file bellman.CassandraFile
local function add_sheets(file)
  local states, actions, observations, start = file.states, file.actions, file.observations, file.start
  if start then
    file.start_sheet = core.sheet { 1, states.count }
    file.start_sheet:set_row(0, start.fill, nil, start.values, 0)
  end
  file.axes = { T = { actions, states, states }, R = { actions, states, states, observations } }
  if observations then file.axes.O = { actions, states, observations } end
  for name, axes in pairs(file.axes) do
    local sizes = {}
    for i, axis in ipairs(axes) do sizes[i] = axis.count end
    file[name] = core.sheet(sizes, file.start_sheet)
  end
  file.covered = { T = 0, O = 0 }
end

---@param tokens bellman.Tokens
---@param file bellman.CassandraFile
local function read_entry(tokens, file)
  local axes = file.axes[tokens.next]
  if type(tokens.next) == "number" then tokens:fail "there are too many numbers" end
  if not axes then tokens:expected(file.observations and "T, O or R" or "T or R") end
  local name = tokens:take()
  local keys = read_keys(tokens, axes)
  if #keys < #axes - 2 then tokens:expected "a colon and a state" end
  local read = #keys == #axes and read_cell or read_rows
  read(tokens, file, name, keys)
end

---@param tokens bellman.Tokens
---@return bellman.CassandraFile
function grammar.read(tokens)
  local file = read_preamble(tokens)
  file.start = read_start(tokens, file)
  add_sheets(file)
  local setter = cell_setter(file)
  while tokens.next do
    tokens:pass_cells(setter)
    if tokens.next then read_entry(tokens, file) end
  end
  return file
end

return grammar
