local PACKINGS = { gz = true, xz = true, bz2 = true, zst = true, zip = true, tar = true }

--- A file's name without the endings of compression and archives.
---@param name string
---@return string
local function unpacked(name)
  local rest, ending = name:match "^(.*)%.(%w+)$"
  return ending and PACKINGS[ending:lower()] and unpacked(rest) or name
end

return unpacked
