--- A table of T, O or R in Cassandra's format: the last entry that covers a cell decides it.
--- Wildcards are never expanded. Entries with the same keys share a layer, and a row is worked out
--- from the layers that cover it when it is asked for.

--- A whole row: `fill` in each column but those in `values`, or 1 in the column of its last key.
---@alias bellman.SheetRow { fill: number, values: table<integer, number>, diagonal: boolean? }

---@class bellman.Sheet
---@field sizes integer[] of each key, and last of the columns. All count from 0, and a wildcard is false
---@field private layers table<integer, table>
---@field private masks table<integer, boolean> which keys are wildcards, for each pattern in use
---@field private clock integer
local Sheet = {}
Sheet.__index = Sheet

local EMPTY = { stamp = 0, line = 0, row = { fill = 0, values = {} } }

---@param sizes integer[]
---@return bellman.Sheet
function Sheet.new(sizes)
  return setmetatable({ sizes = sizes, layers = {}, masks = {}, clock = 0 }, Sheet)
end

---@param keys (integer|false)[]
---@param mask integer
---@return integer
---@private
function Sheet:address(keys, mask)
  local sizes, address = self.sizes, 0
  for i = 1, #sizes - 1 do
    address = address * (sizes[i] + 1) + (mask >> i & 1 == 1 and 0 or keys[i] + 1)
  end
  return address
end

---@param keys (integer|false)[]
---@return integer
---@private
function Sheet:place(keys)
  local mask = 0
  for i = 1, #self.sizes - 1 do mask = mask | (keys[i] and 0 or 1 << i) end
  self.masks[mask], self.clock = true, self.clock + 1
  return self:address(keys, mask)
end

---@param keys (integer|false)[]
---@param row bellman.SheetRow
---@param line integer
function Sheet:set_row(keys, row, line)
  local address = self:place(keys)
  self.layers[address] = { stamp = self.clock, row = row, line = line }
end

--- The last of the keys is the column.
---@param keys (integer|false)[]
---@param value number
---@param line integer
function Sheet:set_cell(keys, value, line)
  local column = keys[#self.sizes]
  if not column then return self:set_row(keys, { fill = value, values = EMPTY.row.values }, line) end
  local address = self:place(keys)
  local layer = self.layers[address] or { stamp = 0 }
  layer.cells, layer.stamps = layer.cells or {}, layer.stamps or {}
  layer.cells[column], layer.stamps[column], layer.line = value, self.clock, line
  self.layers[address] = layer
end

--- `values`, with the cells that were set after `stamp`.
local function overwritten(values, stamp, layers)
  local merged, stamps = {}, {}
  for column, value in pairs(values) do merged[column] = value end
  for _, layer in ipairs(layers) do
    for column, set_at in pairs(layer.stamps) do
      if set_at > (stamps[column] or stamp) then
        merged[column], stamps[column] = layer.cells[column], set_at
      end
    end
  end
  return merged
end

---@param keys integer[]
---@return number fill
---@return table<integer, number> values not to be changed
---@return integer line of the last entry that covers the row, or 0
function Sheet:row(keys)
  local base, line, with_cells = EMPTY, 0, nil
  for mask in pairs(self.masks) do
    local layer = self.layers[self:address(keys, mask)] or EMPTY
    if layer.stamp > base.stamp then base = layer end
    if layer.line > line then line = layer.line end
    if layer.cells then
      with_cells = with_cells or {}
      with_cells[#with_cells + 1] = layer
    end
  end
  local values = base.row.diagonal and { [keys[#self.sizes - 1]] = 1 } or base.row.values
  return base.row.fill, with_cells and overwritten(values, base.stamp, with_cells) or values, line
end

return Sheet
