--- The tokens of Cassandra's format, a line at a time. A token is a number or a string.
local check = require "bellman.check"
local lpeg = require "lpeg"

local C, Cp, Ct, P, R, S = lpeg.C, lpeg.Cp, lpeg.Ct, lpeg.P, lpeg.R, lpeg.S

local blank = S " \t\f\v" + "\u{A0}"
local blanks = blank ^ 0
local letter = 1 - blank - S ":*#"
local digits = R "09" ^ 1
local unsigned = (digits * ("." * digits ^ -1) ^ -1 + "." * digits) * (S "eE" * S "+-" ^ -1 * digits) ^ -1
local function to_number(text) return tonumber(text) or text end
local magnitude = unsigned * -letter / to_number
local negative = "-" * blanks * magnitude / function(x) return type(x) == "number" and -x or "-" .. x end
local token = negative + (P "+" * blanks) ^ -1 * magnitude + C(S ":*" + letter ^ 1)

local VALUES = Ct((blanks * token) ^ 0)
local COLUMNS = Ct((blanks * Cp() * (token / 0)) ^ 0)

local colon = blanks * ":" * blanks
local key = digits * -letter / tonumber + C("*" + (letter - S "+-." - R "09") * letter ^ 0)
local ending = blanks * ("#" + P(-1))

--- A line that is just one entry for a cell gives its table, four keys and its value. The fourth key may be
--- false. A line with no token gives "".
local CELL = blanks * C(S "TOR") * colon * key * colon * key * colon * key * (colon * key + lpeg.Cc(false))
  * blanks * (P "-" ^ -1 * unsigned / tonumber) * ending + C "" * ending

---@class bellman.Tokens
---@field next number|string|nil nil at the end of the file
---@field line integer that of the next token
---@field private path string
---@field private next_line fun(): string?
---@field private text string?
---@field private values (number|string)[]
---@field private index integer
local Tokens = {}
Tokens.__index = Tokens

---@param path string
---@param next_line fun(): string?
---@return bellman.Tokens
function Tokens.new(path, next_line)
  local tokens = { path = path, next_line = next_line, line = 0, values = {}, index = 0 }
  setmetatable(tokens, Tokens):take()
  return tokens
end

--- Gives the next token, and moves past it.
---@return any
function Tokens:take()
  local taken = self.next
  self.index = self.index + 1
  while self.index > #self.values do
    self.text = self.next_line()
    if not self.text then break end
    self.line, self.values, self.index = self.line + 1, VALUES:match(self.text), 1
  end
  self.next = self.values[self.index]
  return taken
end

--- Most of a large file is lines of one cell each, which need no list of tokens. From the start of a line,
--- this passes such lines for as long as `set_cell` takes them. One that it declines is read as any other.
---@param set_cell fun(line: integer, name: string, ...: any): boolean
function Tokens:pass_cells(set_cell)
  if self.index > 1 then return end
  local text, line, next_line, match = self.text, self.line, self.next_line, lpeg.match
  while text do
    local name, first, second, third, fourth, value = match(CELL, text)
    if name ~= "" and not (value and set_cell(line, name, value, first, second, third, fourth)) then break end
    text, line = next_line(), line + 1
  end
  if line == self.line then return end
  self.text, self.line, self.values, self.index = text, line, text and VALUES:match(text) or {}, 0
  self:take()
end

--- Raises an error at the next token.
---@param format string
---@param ... any
---@return any never
function Tokens:fail(format, ...)
  local place = self.text and ("line %d, column %d"):format(self.line, COLUMNS:match(self.text)[self.index])
    or "at the end of the file"
  return check.fail("cannot load %s: %s: %s", self.path, place, format:format(...))
end

---@param what string
---@return any never
function Tokens:expected(what)
  return self:fail("expected %s%s", what, self.next and ", not " .. check.quote(self.next) or "")
end

--- Passes this word if it comes next.
---@param word string
---@return boolean
function Tokens:accept(word)
  return self.next == word and self:take() ~= nil
end

---@param what string
---@param low number
---@param high number
---@return number
function Tokens:number(what, low, high)
  local value = self.next
  if type(value) ~= "number" or value < low or value > high then self:expected(what) end
  return self:take()
end

return Tokens
