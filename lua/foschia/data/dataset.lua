-- Names a data set, and opens it into cases.
local arguments = require "foschia.arguments"
local check = require "foschia.check"
local columns = require "foschia.data.columns"
local files = require "foschia.files"
local lists = require "foschia.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins"

local dataset = {}

---Plain data: nothing is read until a verb opens it.
---@class foschia.Dataset
---@field kind "dataset"
---@field name string
---@field path string? of an index or a feature table
---@field folder string? of feature tables
---@field cohort foschia.Spec? a synthetic cohort
---@field image string? one case, with `mask`
---@field mask string?
---@field ignore string[]?
---@field keep_columns string[]?
---@field categorical string[]?
---@field [string] any the column that has each role

---The rows of a data set. Its features come later, from `columns` or by extraction.
---@class foschia.Cases
---@field name string
---@field source string what messages call it
---@field count integer
---@field ids string[]
---@field classes string[]? "" where a cell is missing, as for `patients` and `folds`
---@field patients string[]?
---@field folds string[]?
---@field images string[]?
---@field masks string[]?
---@field cohort foschia.Spec?
---@field columns foschia.Columns?

local OPTIONS = {
  name = check.text,
  id = check.text,
  patient = check.text,
  fold = check.text,
  site = check.text,
  class = check.text,
  ignore = check.names,
  keep_columns = check.names,
  categorical = check.names,
}

---@param path string
---@return string
local function name_of(path)
  local name = files.stem(path)
  if name:lower() == "index" then -- says nothing; its folder's name does
    name = files.folder_of(files.absolute(path)):match "[^/]+$" or name
  end
  return files.printable(name)
end

---@param source string|foschia.Spec a CSV file, a folder of them, or a cohort or its name
---@param options table? `name`, and the columns' roles
---@return foschia.Dataset
function dataset.new(source, options)
  local made = check.options("fos.dataset", options, OPTIONS)
  made.kind = "dataset"
  if type(source) == "string" and files.mode(source) ~= "file"
    and plugins.find("cohort", source) then
    source = plugins.configure("cohort", source)
  end
  if check.made_by("cohort").accepts(source) then
    made.cohort, made.name = source, made.name or source.plugin
    return made
  elseif type(source) ~= "string" then
    check.refuse(nil, "fos.dataset takes a path, or a cohort such as \"phantom\", not %s",
      check.shown(source))
  elseif not files.mode(source) then
    check.fail("%s: there is no such file. Data is a CSV file, a folder of them, or \"phantom\"",
      source)
  end
  ---@cast source string
  if files.mode(source) == "directory" then
    made.path = files.list(source, "^index%.csv$")[1]
    made.folder = not made.path and source or nil
  else
    made.path = source
  end
  made.name = made.name or name_of(made.path or source)
  for name, rule in pairs(OPTIONS) do
    local text = name ~= "name" and arguments.take(name)
    made[name] = text and (rule == check.names and arguments.list(text) or text) or made[name]
  end
  return made
end

---The tables of a folder, or else the data set itself.
---@param data foschia.Dataset
---@param except string? a file that may be in the folder, but is no data
---@return foschia.Dataset[]
function dataset.members(data, except)
  if not data.folder then
    return { data }
  end
  local members, path_of = {}, {}
  for _, path in ipairs(files.list(data.folder, "%.[ct]sv$")) do
    if not except or files.absolute(path) ~= files.absolute(except) then
      local member = { kind = "dataset", path = path, name = files.printable(files.stem(path)) }
      if path_of[member.name] then
        check.fail("%s and %s would have one name; remove either", path_of[member.name], path)
      end
      for option in pairs(OPTIONS) do
        member[option] = member[option] or data[option]
      end
      members[#members + 1], path_of[member.name] = member, path
    end
  end
  if #members == 0 then
    check.fail("%s holds no CSV files. Images need an index.csv that lists them with their masks "
      .. "and classes", data.folder)
  end
  return members
end

---@param image string
---@param mask string
---@return foschia.Dataset
function dataset.one_case(image, mask)
  return { kind = "dataset", name = name_of(image), image = image, mask = mask }
end

---@param count integer
---@return string[]
local function row_numbers(count)
  local ids = {}
  for row = 1, count do
    ids[row] = tostring(row)
  end
  return ids
end

---@param sheet foschia.Columns
---@param role string
---@param as_written boolean? keeps a cell such as "NA", which may be a name
---@return string[]?
local function texts(sheet, role, as_written)
  if not sheet.role[role] then
    return nil
  end
  local cells = {}
  for row = 1, sheet.sheet:rows() do
    local text, is_missing = sheet:cell(row, sheet.role[role])
    cells[row] = is_missing and not as_written and "" or text
  end
  return cells
end

---@param sheet foschia.Columns
---@param role string
---@return string[]
local function paths(sheet, role)
  local folder = files.folder_of(sheet.path)
  return lists.map(texts(sheet, role, true) or {}, function(path, row)
    if path == "" then
      check.fail("%s: line %d: the %s is empty", sheet.path, sheet.sheet:line(row), role)
    end
    path = path:gsub("\\", "/") -- as Windows writes it
    return (path:find "^/" or folder == ".") and path or folder .. "/" .. path
  end)
end

---@param from foschia.Dataset
---@return foschia.Cases
local function open_file(from)
  local sheet = columns.read(from)
  local count = sheet.sheet:rows()
  if count == 0 then
    check.fail("%s: there are no rows below the header", from.path)
  end
  ---@type foschia.Cases
  local cases = {
    name = from.name,
    source = from.path,
    count = count,
    columns = sheet,
    ids = texts(sheet, "id", true) or row_numbers(count),
    classes = texts(sheet, "class"),
    patients = texts(sheet, "patient"),
    folds = texts(sheet, "fold"),
  }
  if sheet.role.image then
    if not sheet.role.mask then
      check.fail("%s: there is a column 'image' but none called 'mask'. Add the masks, or say "
        .. "ignore=image if this is a feature table", from.path)
    end
    cases.images, cases.masks = paths(sheet, "image"), paths(sheet, "mask")
  end
  return cases
end

---@param from foschia.Dataset
---@return foschia.Cases
function dataset.open(from)
  if from.path then
    return open_file(from)
  elseif from.folder then
    check.fail("%s has no index.csv, and only a comparison takes a folder of tables. Name one file",
      from.folder)
  end
  ---@type foschia.Cases
  local cases = { name = from.name, source = from.name, count = 1, ids = { "1" } }
  if from.cohort then
    local classes, patients = native.cohort_cases(from.cohort)
    cases.cohort, cases.count, cases.ids = from.cohort, #classes, row_numbers(#classes)
    cases.classes = classes
    cases.patients = lists.map(patients, function(number) return ("P%03d"):format(number) end)
  else
    cases.images, cases.masks = { from.image }, { from.mask }
  end
  return cases
end

---@param cases foschia.Cases
---@return boolean
function dataset.has_images(cases)
  return cases.images ~= nil or cases.cohort ~= nil
end

---Where a user finds a row: "line 7 (id 1043)".
---@param cases foschia.Cases
---@param row integer
---@return string
function dataset.place(cases, row)
  local sheet = cases.columns
  if not sheet then
    return "case " .. cases.ids[row]
  end
  return ("line %d%s"):format(sheet.sheet:line(row),
    sheet.role.id and (" (id %s)"):format(cases.ids[row]) or "")
end

return dataset
