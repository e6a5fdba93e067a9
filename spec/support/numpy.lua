-- Writes NumPy arrays and zip archives for the specs.
local numpy = {}

local PACK = { f8 = "d", f4 = "f", i8 = "i8", i4 = "i4", i2 = "i2", u1 = "I1", u4 = "I4", u8 = "I8",
  f2 = "I2" }

--- The bytes of a .npy file. `descr` is like "<f8"; the items of an "f2" are given as their bits.
function numpy.array(descr, items, shape)
  local header = ("{'descr': '%s', 'fortran_order': False, 'shape': %s, }\n")
    :format(descr, shape or ("(%d,)"):format(#items))
  local parts = { "\x93NUMPY\1\0", string.pack("<s2", header) }
  for _, item in ipairs(items) do
    parts[#parts + 1] = string.pack((descr:sub(1, 1) == ">" and ">" or "<") .. PACK[descr:sub(2)], item)
  end
  return table.concat(parts)
end

local CRC = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do crc = crc >> 1 ~ (crc & 1) * 0xEDB88320 end
  CRC[byte] = crc
end

local function crc32(bytes)
  local crc = 0xFFFFFFFF
  for i = 1, #bytes do crc = crc >> 8 ~ CRC[(crc ~ bytes:byte(i)) & 255] end
  return crc ~ 0xFFFFFFFF
end

--- The bytes of an .npz file with these arrays, by name. Deflating uses one literal block.
function numpy.archive(arrays, deflate)
  local body, directory, offset = {}, {}, 0
  for _, name in ipairs(require("bellman.check").names(arrays)) do
    local bytes, file = arrays[name], name .. ".npy"
    local packed = deflate and string.pack("<BI2I2", 1, #bytes, #bytes ~ 0xFFFF) .. bytes or bytes
    local about = string.pack("<I2I2I2I4I4I4I4I2I2", 20, 0, deflate and 8 or 0, 0x210000, crc32(bytes),
      #packed, #bytes, #file, 0)
    body[#body + 1] = "PK\3\4" .. about .. file .. packed
    directory[#directory + 1] = "PK\1\2\20\0" .. about .. ("\0"):rep(10) .. string.pack("<I4", offset) .. file
    offset = offset + #body[#body]
  end
  local listing = table.concat(directory)
  return table.concat(body) .. listing
    .. string.pack("<c4I4I2I2I4I4I2", "PK\5\6", 0, #body, #body, #listing, offset, 0)
end

return numpy
