-- Plain data as text, to pass between the Lua states of one run. Unlike JSON it keeps NaN, and
-- tells whole numbers from others. Never used for files.
local plain = {}

---@param value any
---@param parts string[]
local function write(value, parts)
  if type(value) ~= "table" then
    parts[#parts + 1] = ("%q"):format(value)
    return
  end
  parts[#parts + 1] = "{"
  for _, item in ipairs(value) do
    write(item, parts)
    parts[#parts + 1] = ","
  end
  for key, item in pairs(value) do
    if type(key) == "string" then
      parts[#parts + 1] = ("[%q]="):format(key)
      write(item, parts)
      parts[#parts + 1] = ","
    end
  end
  parts[#parts + 1] = "}"
end

---@param value any lists, and tables with names
---@return string
function plain.encode(value)
  local parts = { "return " }
  write(value, parts)
  return table.concat(parts)
end

---@param text string
---@return any
function plain.decode(text)
  return assert(load(text, "=plain data", "t", {}))()
end

return plain
