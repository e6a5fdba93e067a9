---@meta

---A table of T, O or R in Cassandra's format: the last entry that covers a cell decides it.
---Keys and columns count from 0, and one that is false or left out is a wildcard.
---@class bellman.Sheet
local Sheet = {}

---@param line integer
---@param value number
---@param ... integer|false|nil the keys, and then the column
function Sheet:set_cell(line, value, ...) end

---@param line integer
---@param fill number for each column that has no value
---@param kind "diagonal"|"reset"|nil in place of `values`: 1 at the last key, or the start's values
---@param values table<integer, number> by column
---@param ... integer|false the keys
function Sheet:set_row(line, fill, kind, values, ...) end

---@param ... integer the keys
---@return number fill
---@return number[] cells a column and its value in turn, in the order of the columns
function Sheet:row(...) end

---@param ... integer the keys
---@return number sum
---@return integer line of the last entry that covers the row, or 0
function Sheet:sum(...) end

---For a sheet with no row that is diagonal or a reset.
---@param ... integer the keys, and then the column
---@return number
function Sheet:cell(...) end

---@class bellman.core
local core = {}

---Closing the sheet frees its entries.
---@param sizes integer[] of each key, and last of the columns
---@param start bellman.Sheet? of one row, which a reset stands for
---@return bellman.Sheet
function core.sheet(sizes, start) end
