-- Plain data as bytes, to pass between Lua states, ranks and runs of one build. Unlike JSON it
-- keeps NaN and binary text, and tells whole numbers from others. Equal data gives equal bytes.
local native = require "foschia.native"

local plain = { encode = native.encode_plain, decode = native.decode_plain }

---A copy of a table without some of its fields.
---@param fields table
---@param ... string
---@return table
function plain.without(fields, ...)
  local copy = plain.merged(fields)
  for _, name in ipairs { ... } do
    copy[name] = nil
  end
  return copy
end

---A copy of a table, with the fields of others over its own.
---@param ... table
---@return table
function plain.merged(...)
  local copy = {}
  for _, fields in ipairs { ... } do
    for name, value in pairs(fields) do
      copy[name] = value
    end
  end
  return copy
end

return plain
