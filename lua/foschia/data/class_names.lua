-- New names for classes: the user's own, and in a fusion one name for what sources spell apart.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local spelling = require "foschia.data.spelling"

local class_names = {}

---@type foschia.Validator
class_names.validator = {
  domain = 'new names by old, as in { no = "notumor" } or classes=no:notumor,yes:tumor',
  accepts = function(value)
    for old, new in pairs(type(value) == "table" and value or {}) do
      if type(new) ~= "string" or new == "" or type(old) ~= "string" and not math.type(old) then
        return false
      end
    end
    return type(value) == "table"
  end,
}

---@param cases foschia.Cases
---@param map table<string|number, string>
---@return table<integer, true> renamed rows
function class_names.rename(cases, map)
  local new_name, unused, renamed = {}, {}, {}
  for old, new in pairs(cases.classes and map or {}) do
    local key = spelling.key(tostring(old))
    new_name[tostring(old)], new_name[key], unused[key] = new, map[key] or new, true
  end
  local present = lists.distinct(cases.classes or {})
  cases.classes = cases.classes and lists.join(cases.classes) -- which may be packed
  for row, old in ipairs(cases.classes or {}) do
    local new = new_name[old] or new_name[spelling.key(old)]
    cases.classes[row], renamed[row], unused[spelling.key(old)] = new or old, new and true, nil
  end
  if next(unused) then
    check.fail("%s: there is no class '%s' to rename; the classes are %s", cases.source,
      lists.sorted_keys(unused)[1], lists.excerpt(present, 20, ", "))
  end
  return renamed
end

---"Glioma_Tumour" is "glioma", and "no tumor" is "notumor".
---@param name string
---@return string
local function usual(name)
  local kind = name:lower():match "^(.-)[%s_-]*tumou?rs?$"
  if kind == "no" then
    return "notumor"
  elseif kind == "" or kind == "non" then
    return name
  end
  return kind or name
end

---Applies the user's names, then gives the others one spelling across the sources.
---@param cases foschia.Cases a fusion
---@param map table<string|number, string>?
function class_names.unify(cases, map)
  local written = lists.join(cases.classes)
  local renamed, first, within, changes = class_names.rename(cases, map or {}), {}, {}, {}
  for row, name in ipairs(cases.classes or {}) do
    first[spelling.key(name)] = renamed[row] and name or first[spelling.key(name)]
  end
  for row, name in ipairs(cases.classes or {}) do
    if not renamed[row] then
      local key, source = spelling.key(usual(name)), cases.origins[row].source
      local slot = source .. " " .. key
      -- One source has a reason to tell its own classes apart.
      if (within[slot] or name) ~= name then
        check.fail("%s has both '%s' and '%s'. If they are one class, say classes=%s:%s",
          cases.from.sources[source].source, within[slot], name, name, within[slot])
      end
      first[key], within[slot] = first[key] or usual(name), name
      cases.classes[row] = first[key]
    end
    changes[#changes + 1] = written[row] ~= cases.classes[row]
      and ("%s is %s"):format(written[row], cases.classes[row]) or nil
  end
  cases.notes[#cases.notes + 1] =
    changes[1] and ("Classes: %s."):format(table.concat(lists.distinct(changes), ", "))
end

return class_names
