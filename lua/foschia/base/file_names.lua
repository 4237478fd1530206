-- A file's name for each case, without its extension.
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local LONGEST_NAME = 200 -- bytes, which leaves room for a number and an extension
local KEPT_TAIL = 40 -- characters, of up to four bytes

---An id is its file's name if it is safe and no other case has it, in any letter case. Otherwise
---the name ends with the case's number, after a character that no safe id holds.
---@param ids string[]
---@return string[]
return function(ids)
  local uses = {}
  for _, id in ipairs(ids) do
    uses[native.fold_case(id)] = (uses[native.fold_case(id)] or 0) + 1
  end
  return lists.map(ids, function(id, row)
    local safe = id:gsub("[^%w_%-.+ ()\128-\255]", "_"):gsub("^[.%- ]", "_")
    if safe == id and id ~= "" and #id <= LONGEST_NAME and uses[native.fold_case(id)] == 1 then
      return id
    end
    safe = utf8.len(safe) > KEPT_TAIL and safe:sub(utf8.offset(safe, -KEPT_TAIL)) or safe
    return ("_%s~%d"):format(safe, row)
  end)
end
