-- Cases with image files as an index in CSV, which opens into the same cases.
local csv_file = require "foschia.base.csv_file"
local files = require "foschia.base.files"
local index = require "foschia.data.index"
local lists = require "foschia.base.lists"
local memory_sheet = require "foschia.data.memory_sheet"
local options = require "foschia.data.options"
local reading = require "foschia.data.reading"
local tabular = require "foschia.data.tabular"
local vocabulary = require "foschia.data.vocabulary"

local index_writer = {}

---A reader trims cells, and takes only UTF-8.
---@param path string
---@param base string? an absolute path that it is to be relative to
---@return string
local function path_cell(path, base)
  if path == "" then
    return path
  end
  path = files.absolute(path)
  if base and (path .. "/"):sub(1, #base + 1) == base .. "/" then
    path = path == base and "." or path:sub(#base + 2):gsub("^[%s\xc2]", "./%0")
  end
  return (files.printable(path):gsub(" $", "\\x20"))
end

---Each row that shares its group is given the id of the group's first.
---@param cases foschia.Cases
---@return string[]
local function group_cells(cases)
  local cells = lists.map(cases.ids, function() return "" end)
  for row, first in ipairs(lists.firsts(cases.kin or {})) do
    if first ~= row then
      cells[row], cells[first] = cases.ids[first], cases.ids[first]
    end
  end
  return cells
end

---The folders that may be classes or sites, unless another column has them.
---@param cases foschia.Cases
---@return string[]?
local function undecided_folders(cases)
  local names = cases.from.doubts.class_folders
  names = names and cases.kept and lists.pick(names, cases.kept) or names
  for _, cells in ipairs(names and lists.join({ cases.classes }, { cases.sites }) or {}) do
    if table.concat(cells, "\0") == table.concat(names or {}, "\0") then
      return nil
    end
  end
  return names
end

---@param cases foschia.Cases
---@param data foschia.Dataset
---@return table<string, string?> options as the command line spells them
local function options_of(cases, data)
  local spelt, names, categorical = reading.spelt(cases.reading), tabular.names(cases)
  local is_named = lists.positions(lists.map(names or {}, string.lower))
  local kept =
    lists.filter(data.keep_columns or {}, function(name) return is_named[name:lower()] end)
  for name, list in pairs { columns = names, categorical = categorical, keep_columns = kept } do
    spelt[name] = list[1] and table.concat(list, ",")
  end
  -- A study leaves out the cases that a clinical table gives no class.
  if cases.from.clinical and lists.positions(cases.classes or {})[""] then
    spelt.missing = "NA"
  end
  if cases.sites and (is_named["site"] or vocabulary.are_in_the_body(cases.sites)) then
    spelt.site = "hospital"
  end
  return spelt
end

---@param cases foschia.Cases
---@param data foschia.Dataset
---@param base string? the folder that paths are relative to; without it they are absolute
---@return string
function index_writer.text(cases, data, base)
  local header, rows = {}, lists.map(cases.ids, function() return {} end)
  ---@param name string
  ---@param cells any[]|false|nil
  ---@param spell (fun(cell: any): string)?
  local function add(name, cells, spell)
    header[#header + 1] = cells and name or nil
    for row, cell in ipairs(cells or {}) do
      table.insert(rows[row], (spell or files.printable)(cell))
    end
  end
  ---@param path string
  ---@return string
  local function as_path(path) return path_cell(path, base) end
  local spelt, named = options_of(cases, data), tabular.named(cases)
  add("id", cases.ids)
  add("patient", cases.patients)
  add("fold_group", (cases.kin or not cases.patients) and group_cells(cases))
  add(cases.target or "class", cases.classes)
  add(cases.event and cases.event.name or "", cases.events)
  add("class_or_site", undecided_folders(cases))
  add(spelt.site or "site", cases.sites)
  add("fold", cases.folds)
  add("part", cases.parts)
  add("slice", cases.slices)
  local sequences = reading.filed_sequences(cases.reading)
  add(sequences[1] and index.SEQUENCE .. sequences[1].name or "image", cases.images, as_path)
  for position = 2, #sequences do
    add(index.SEQUENCE .. sequences[position].name,
      lists.map(cases.more_images, function(more) return more[position - 1] end), as_path)
  end
  add("mask", cases.masks, as_path)
  for column, name in ipairs(named and named:names() or {}) do
    add(name, tabular.cells(named --[[@as foschia.Table]], column), function(cell)
      return math.type(cell) and memory_sheet.text_of(cell) or files.printable(cell)
    end)
  end
  for _, name in ipairs(options.of_an_index) do
    add(options.PREFIX .. name,
      spelt[name] and lists.map(cases.ids, function() return spelt[name] end))
  end
  add("fault", table.concat(cases.faults or {}) ~= "" and cases.faults)
  return csv_file.text(header, rows)
end

return index_writer
