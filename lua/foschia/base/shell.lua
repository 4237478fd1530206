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

---@param name string
---@param value string|number|string[] a list has commas between its items
---@return string argument
function shell.argument(name, value)
  return name .. "=" .. shell.quoted(type(value) == "table" and table.concat(value, ",") or value)
end

return shell
