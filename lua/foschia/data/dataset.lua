-- Names a data set, and opens it into cases.
local arguments = require "foschia.arguments"
local check = require "foschia.check"
local class_names = require "foschia.data.class_names"
local columns = require "foschia.data.columns"
local files = require "foschia.files"
local folders = require "foschia.data.folders"
local fusion = require "foschia.data.fusion"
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
---@field image_folder string? of images, perhaps in class folders
---@field sources foschia.Dataset[]? to be fused
---@field cohort foschia.Spec? a synthetic cohort
---@field image string? one case, perhaps with `mask`
---@field mask string?
---@field ignore string[]?
---@field keep_columns string[]?
---@field categorical string[]?
---@field classes table<string|number, string>? new names for classes
---@field conflicts "refuse"|"drop"|"keep"? what a fusion does with duplicates whose classes differ
---@field colour "refuse"|"luma"?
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
---@field parts string[]? the folder of each, such as "Testing": a split only if it is asked for
---@field kin integer[]? shared by rows that are known to be of one patient, where `patients` is not
---@field images string[]?
---@field masks string[]? "" where a cell is empty
---@field colour "refuse"|"luma"?
---@field notes string[] what was left out or changed, which the user must be told
---@field why_unlabelled string? why folders give no classes
---@field sources foschia.Cases[]? of a fusion
---@field origins { source: integer, row: integer }[]? of each row of a fusion
---@field cohort foschia.Spec?
---@field columns foschia.Columns?

---@type table<string, foschia.Rule>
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
  classes = class_names.rule,
  conflicts = check.one_of { "refuse", "drop", "keep" },
  colour = check.one_of { "refuse", "luma" },
}

---The options that say how to read a CSV file.
local OF_COLUMNS =
  { "id", "patient", "fold", "site", "class", "ignore", "keep_columns", "categorical" }

---@param path string
---@return string
local function name_of(path)
  local name = files.stem(path)
  if name:lower() == "index" then -- says nothing; its folder's name does
    name = files.folder_of(files.absolute(path)):match "[^/]+$" or name
  end
  return files.printable(name)
end

---The command line overrides the recipe. An argument that is not taken is refused later.
---@param made foschia.Dataset
---@param names string[]
local function take_arguments(made, names)
  for _, name in ipairs(names) do
    local text, rule = arguments.take(name), OPTIONS[name]
    if text then
      made[name] = rule == check.names and arguments.list(text)
        or rule == class_names.rule and class_names.parse(text) or text
      if not rule.accepts(made[name]) then
        check.fail('%s= must be %s, not "%s"', name, rule.domain, text)
      end
    end
  end
end

---@param made foschia.Dataset
---@param path string
local function locate(made, path)
  local mode = files.mode(path)
  if not mode then
    check.fail("%s: there is no such file. Data is a CSV file, a folder of class folders, several "
      .. "of these joined by commas, or \"phantom\"", path)
  elseif mode ~= "directory" then
    made[folders.is_image(path) and "image" or "path"] = path
  else
    made.path = files.list(path, "^index%.csv$")[1]
    if not made.path then
      made[folders.holds_images(path) and "image_folder" or "folder"] = path
    end
  end
  made.name = made.name or name_of(made.path or files.absolute(path))
  if made.path or made.folder then
    take_arguments(made, OF_COLUMNS)
  end
end

---@param made foschia.Dataset
---@param sources any[]
local function gather(made, sources)
  made.sources = lists.map(sources, function(source)
    if check.made_by("dataset").accepts(source) then
      return source
    elseif type(source) ~= "string" or not files.mode(source) then
      check.refuse(nil, "fos.dataset: only files and folders can be fused, and %s is neither",
        check.shown(source))
    end
    local own = { kind = "dataset" }
    for _, option in ipairs(OF_COLUMNS) do
      own[option] = made[option]
    end
    locate(own, source)
    return own
  end)
  made.name = made.name
    or table.concat(lists.map(made.sources, function(source) return source.name end), "+")
  take_arguments(made, { "conflicts" })
end

---@param source any
---@param options table?
---@return any[]? sources nil unless it is a fusion
---@return table? options with those that the list names
local function as_fusion(source, options)
  if type(source) == "string" and source:find "," and not files.mode(source) then
    return arguments.list(source), options
  elseif type(source) ~= "table" or #source == 0 then
    return nil, options
  end
  local named = {}
  for _, given in ipairs { source, options } do
    for key, value in pairs(given) do
      if type(key) == "string" then
        named[key] = value
      end
    end
  end
  return lists.join(source), named
end

---@param source string|foschia.Spec|table a path, a cohort or its name, or a list to fuse
---@param options table? `name`, the columns' roles, and how to read classes and colour
---@return foschia.Dataset
function dataset.new(source, options)
  local sources, named = as_fusion(source, options)
  local made = check.options("fos.dataset", named, OPTIONS)
  made.kind = "dataset"
  if type(source) == "string" and files.mode(source) ~= "file"
    and plugins.find("cohort", source) then
    source = plugins.configure("cohort", source)
  end
  if sources then
    gather(made, sources)
  elseif made.conflicts then
    check.refuse("conflicts", "fos.dataset: only a fusion merges duplicates. For one source, "
      .. "write fos.dataset { path, conflicts = ... }")
  elseif check.made_by("cohort").accepts(source) then
    made.cohort, made.name = source, made.name or source.plugin
  elseif type(source) == "string" then
    locate(made, source)
  else
    check.refuse(nil, "fos.dataset takes a path, a list of them, or a cohort such as \"phantom\", "
      .. "not %s", check.shown(source))
  end
  take_arguments(made, { "classes", "colour" })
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
    check.fail("%s holds neither images nor CSV files", data.folder)
  end
  return members
end

---@param image string
---@param mask string
---@return foschia.Dataset
function dataset.one_case(image, mask)
  local made = { kind = "dataset", name = name_of(image), image = image, mask = mask }
  take_arguments(made, { "colour" })
  return made
end

---@param count integer
---@return string[]
local function row_numbers(count)
  return lists.map(lists.range(count), tostring)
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
---@return string[]?
local function paths(sheet, role)
  local folder, cells = files.folder_of(sheet.path), texts(sheet, role, true)
  return cells and lists.map(cells, function(path, row)
    if path == "" and role == "image" then
      check.fail("%s: line %d: the image is empty", sheet.path, sheet.sheet:line(row))
    end
    path = path:gsub("\\", "/") -- as Windows writes it
    return (path == "" or path:find "^/" or folder == ".") and path or folder .. "/" .. path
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
    notes = {},
    ids = texts(sheet, "id", true) or row_numbers(count),
    classes = texts(sheet, "class"),
    patients = texts(sheet, "patient"),
    folds = texts(sheet, "fold"),
  }
  if sheet.role.image then
    cases.images, cases.masks = paths(sheet, "image"), paths(sheet, "mask")
  end
  return cases
end

---@param from foschia.Dataset
---@return foschia.Cases
local function open_source(from)
  if from.path then
    return open_file(from)
  elseif from.image_folder then
    return folders.open(from.image_folder, from.name)
  elseif from.folder then
    dataset.members(from)
    check.fail("%s has no index.csv, and only a comparison takes a folder of tables. Name one file",
      from.folder)
  end
  ---@type foschia.Cases
  local cases = { name = from.name, source = from.name, count = 1, ids = { "1" }, notes = {} }
  if from.cohort then
    local classes, patients = native.cohort_cases(from.cohort)
    cases.cohort, cases.count, cases.ids = from.cohort, #classes, row_numbers(#classes)
    cases.classes = classes
    cases.patients = lists.map(patients, function(number) return ("P%03d"):format(number) end)
  else
    cases.source, cases.images = from.image, { from.image }
    cases.masks = from.mask and { from.mask }
  end
  return cases
end

---@param from foschia.Dataset
---@return foschia.Cases
local function open_fusion(from)
  local sources = lists.map(from.sources, function(source)
    -- Each source has taken classes= too, but it is about them all.
    local cases = arguments.take "classes" and not source.sources and open_source(source)
      or dataset.open(source)
    if not cases.images then
      check.fail("%s lists no image files, so it cannot be fused", cases.source)
    end
    return cases
  end)
  local cases = fusion.join(from.name, sources)
  class_names.unify(cases, from.classes)
  return cases
end

---A fusion still has its duplicates; a study merges them.
---@param from foschia.Dataset
---@return foschia.Cases
function dataset.open(from)
  local cases = from.sources and open_fusion(from) or open_source(from)
  if from.classes and not from.sources then
    class_names.rename(cases, from.classes)
  end
  cases.colour = from.colour or cases.colour
  return cases
end

---@param cases foschia.Cases
---@return boolean
function dataset.has_images(cases)
  return cases.images ~= nil or cases.cohort ~= nil
end

---The CSV files that the cases come from.
---@param cases foschia.Cases
---@return foschia.Columns[]
function dataset.sheets(cases)
  return lists.join({ cases.columns }, table.unpack(lists.map(cases.sources or {}, dataset.sheets)))
end

---@param cases foschia.Cases
function dataset.refuse_unnamed_patients(cases)
  for _, sheet in ipairs(dataset.sheets(cases)) do
    sheet:refuse_unnamed_patient()
  end
end

return dataset
