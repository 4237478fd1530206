-- Commands and arguments in messages, written so that a shell takes them as they are pasted.
local shell = {}

---@param word string|number
---@return string
function shell.quoted(word)
  word = tostring(word)
  if word:find "^[%w_@%%+=:,./-]+$" then
    return word
  elseif not utf8.len(word) or word:find "%c" then
    return "$'" .. word:gsub("[%c\128-\255'\\]", function(byte)
      return ("\\x%02x"):format(byte:byte())
    end) .. "'"
  end
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

---As string.format, but each %s within a word that starts with name= is quoted.
---@param format string
---@param ... any
---@return string
function shell.format(format, ...)
  local values, count = table.pack(...), 0
  for word in format:gmatch "%S+" do
    local value_at = word:match "^[(`]?[%w_%%]+=()" or math.huge
    for at, letter in word:gmatch "()%%[-+#%d.]*(.)" do
      count = count + (letter == "%" and 0 or 1)
      if letter == "s" and at >= value_at and values[count] ~= "" then
        values[count] = shell.quoted(values[count])
      end
    end
  end
  return format:format(table.unpack(values, 1, values.n))
end

---@param name string
---@param value string|number
---@return string argument
function shell.argument(name, value)
  return name .. "=" .. shell.quoted(value)
end

return shell
