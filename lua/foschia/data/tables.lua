-- A folder of feature tables: many data sets, for a comparison.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local keel = require "foschia.data.keel"
local lists = require "foschia.base.lists"
local options = require "foschia.data.options"
local patterns = require "foschia.data.layouts.patterns"

local tables = {}

---Beside tables in text, a workbook is more often their source or their results than further data.
---@param folder string
---@return string[] paths
function tables.files(folder)
  local all = lists.filter(files.list(folder, "."), patterns.names_a_table)
  local texts = lists.filter(all, function(path) return not path:lower():find "%.xls.$" end)
  return texts[1] and texts or all
end

---@param folder string
---@return string? path of the index that stands for it
function tables.index(folder)
  return files.list(folder, "^index%.csv$")[1] or files.list(folder, "^index%.csv%.gz$")[1]
    or files.list(folder, "^index%.xlsx$")[1]
end

---The tables of a folder, or else the data set itself. Beside CSV files, folders are not searched.
---@param data foschia.Dataset
---@param except string? a file that may be in the folder, but is no data
---@return foschia.Dataset[]
function tables.members(data, except)
  if not data.folder then
    return { data }
  end
  local found = {}
  for _, path in ipairs(tables.files(data.folder)) do
    if not except or files.absolute(path) ~= files.absolute(except) then
      found[#found + 1] = { path = path, name = files.stem((path:gsub("%.gz$", ""))) }
    end
  end
  local has_csv, own = found[1] ~= nil, data.folder:gsub("/+$", "")
  found = lists.join(found, lists.filter(keel.sets(data.folder), function(set)
    return not has_csv or files.folder_of(set.path) == own
  end))
  local path_of = {}
  for _, member in ipairs(found) do
    member.kind, member.name, member.shares_sheet = "dataset", files.printable(member.name), true
    if path_of[member.name] then
      check.fail("%s and %s would have one name; remove either", path_of[member.name], member.path)
    end
    for option in pairs(options.validators) do
      member[option] = member[option] or data[option]
    end
    path_of[member.name] = member.path
  end
  return found[1] and found or check.fail("%s holds neither images nor CSV files", data.folder)
end

return tables
