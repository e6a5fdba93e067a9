--- Any value as one line of text, which is the same on every run. Plain data reads back as Lua.

---@param x any
---@param open table<any, boolean> the tables that are being written
---@return string
local function literal(x, open)
  local kind = type(x)
  if kind == "function" then
    local dumped, code = pcall(string.dump, x, true)
    return dumped and literal(code, open) or kind
  elseif kind == "userdata" or kind == "thread" or open[x] then
    return kind
  elseif kind ~= "table" then
    return (("%q"):format(x):gsub("\n", "n"))
  end
  local entries = {}
  open[x] = true
  for key, value in next, x do
    entries[#entries + 1] = ("[%s]=%s"):format(literal(key, open), literal(value, open))
  end
  open[x] = nil
  table.sort(entries)
  return "{" .. table.concat(entries, ",") .. "}"
end

---@param x any
---@return string
return function(x)
  return literal(x, {})
end
