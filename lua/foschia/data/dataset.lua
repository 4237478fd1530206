-- Names a data set, and is the way to its cases.
local check = require "foschia.base.check"
local extraction = require "foschia.data.extraction"
local files = require "foschia.base.files"
local listing = require "foschia.data.layouts.listing"
local lists = require "foschia.base.lists"
local memory_sheet = require "foschia.data.memory_sheet"
local opening = require "foschia.data.opening"
local options = require "foschia.data.options"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local progress = require "foschia.base.progress"
local releases = require "foschia.data.releases"
local tables = require "foschia.data.tables"
local tabular = require "foschia.data.tabular"
local visits = require "foschia.data.visits"

local dataset = {
  open = opening.open,
  sheets = opening.sheets,
  members = tables.members,
  features = tabular.features,
  features_named = tabular.features_named,
}

---Plain data: nothing is read until a verb opens it.
---@class foschia.Dataset
---@field kind "dataset"
---@field name string
---@field path string? of an index or a feature table
---@field partitions foschia.Partition[]? the files that `path` stands for
---@field folder string? of feature tables
---@field image_folder string? of images, perhaps in class folders or patient folders
---@field release string? the name of a public data set
---@field sources foschia.Dataset[]? to be fused
---@field held foschia.Held? an index or a feature table in memory
---@field cohort foschia.Spec? a synthetic cohort
---@field image_file string? one case, perhaps with `mask_file`
---@field mask_file string?
---@field sheet string? of a workbook
---@field encoding string? of a table in text
---@field clinical string? a table to join
---@field clinical_sheet string? its own, in place of `sheet`
---@field clinical_encoding string?
---@field is_test_cohort boolean? the command line named it with `test=`
---@field shares_sheet boolean? `sheet` may be meant for another table that was named with it
---@field is_second_table boolean? it is the clinical table of data that has a table too
---@field target string? the column of a number to predict, in place of a class
---@field time string? the column of a survival time, in place of a class
---@field event string? the column that says whether the event happened at that time
---@field event_is string[]? its values that mean the event, if it does not say so itself
---@field columns string[]? that are features
---@field ignore string[]?
---@field keep_columns string[]?
---@field categorical string[]?
---@field missing string[]? its sheets' own words for "no value"
---@field is_site_a_feature true? as it was for the model that reads it
---@field gaps "refuse"|"keep"? missing values that follow the class
---@field folders "classes"|"sites"|nil what the folders above the cases are
---@field classes table<string|number, string>? new names for classes
---@field conflicts "refuse"|"drop"|"keep"? what a fusion does with duplicates whose classes differ
---@field patient_names "join"|"exact"? whether visits and spellings are of one patient
---@field colour "refuse"|"luma"?
---@field [string] any the column that has each role, and the options of foschia.Reading

---@param path string
---@return string
local function name_of(path)
  local name = files.stem((visits.undated(path):gsub("%.gz$", "")))
  if name:lower() == "index" then -- says nothing; its folder's name does
    name = files.folder_of(files.absolute(path)):match "[^/]+$" or name
  end
  return files.printable(name)
end

---@param path string of a folder without an index
---@return "image_file"|"image_folder"|"folder"
local function kind_of_folder(path)
  local found, sheets = listing.of(path), #tables.files(path)
  if found.is_series["."] and #found.images == 1 then
    return "image_file"
  end
  -- A folder of feature tables may hold a figure or two.
  return (#found.images > sheets or sheets == 0 and found.problem) and "image_folder" or "folder"
end

---@param made foschia.Dataset
---@param path string
local function locate(made, path)
  local mode = files.mode(path)
  if not mode and releases.has(path) then
    made.release = path
  elseif not mode then
    check.fail("%s: there is no such file. Data is a table, a folder of class folders or of "
      .. "patient folders, several of these joined by commas, \"phantom\" or \"cheng2015\"", path)
  elseif mode ~= "directory" then
    made[listing.is_image(path) and "image_file" or "path"] = path
  else
    made.path = tables.index(path)
    if not made.path then
      made[kind_of_folder(path)] = path
    end
  end
  made.name = made.name or name_of(made.path or files.absolute(path))
end

---@param made foschia.Dataset
---@param sources any[]
local function gather(made, sources)
  made.sources = lists.map(sources, function(source)
    if check.made_by("dataset").accepts(source) then
      return source
    elseif type(source) == "table" and not source.kind then
      check.refuse(nil, "fos.dataset: data in memory is a table of columns, as in "
        .. "{ age = { 41, 58 } }, and not a list of rows")
    elseif type(source) ~= "string" or not (files.mode(source) or releases.has(source)) then
      check.refuse(nil, "fos.dataset: only files and folders can be fused, and %s is neither",
        check.shown(source))
    end
    local own = { kind = "dataset", folders = made.folders, shares_sheet = true }
    for _, option in ipairs(lists.join(options.of_tables, options.of_columns, options.of_files,
      options.of_pixels)) do
      own[option] = made[option]
    end
    locate(own, source)
    return own
  end)
  made.name = made.name
    or table.concat(lists.map(made.sources, function(source) return source.name end), "+")
end

---@param source any
---@param given table?
---@return any[]? sources nil unless it is a fusion
---@return table? options with those that the list names
local function as_fusion(source, given)
  if type(source) == "string" and source:find "," and not files.mode(source) then
    return lists.parse(source), given
  elseif type(source) ~= "table" or #source == 0 or memory_sheet.is_columns(source) then
    return nil, given
  end
  local named = {}
  for _, own in ipairs { source, given } do
    for key, value in pairs(own) do
      if type(key) == "string" then
        named[key] = value
      end
    end
  end
  return lists.join(source), named
end

---@param source string|foschia.Spec|table a path, columns, a cohort or its name, or a list to fuse
---@param given table? `name`, the columns' roles, and how to read the images
---@return foschia.Dataset
function dataset.new(source, given)
  local sources, named = as_fusion(source, given)
  local made = check.options("fos.dataset", named, options.validators)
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
  elseif memory_sheet.is_columns(source) then
    made.held = { columns = memory_sheet.columns_of(source), title = made.name or "the table" }
    made.name = made.name or "table"
  else
    check.refuse(nil, "fos.dataset takes a path, a list of them, a table of columns, or a cohort "
      .. "such as \"phantom\", not %s", check.shown(source))
  end
  return made
end

---A folder's images, whether or not it has an index.
---@param path string
---@return foschia.Dataset
function dataset.of_folder(path)
  if not files.mode(path) and releases.has(path) then
    return dataset.new(path)
  elseif files.mode(path) ~= "directory" then
    check.fail("%s is no folder. Name one that holds images", path)
  end
  local kind = kind_of_folder(path) == "image_file" and "image_file" or "image_folder"
  return { kind = "dataset", name = name_of(files.absolute(path)), [kind] = path }
end

---@param image string
---@param mask string
---@return foschia.Dataset
function dataset.one_case(image, mask)
  return { kind = "dataset", name = name_of(image), image_file = image, mask_file = mask }
end

---The options that can change how a data set is read. A fusion's sources have their own.
---@param data foschia.Dataset
---@return string[]
function dataset.options_of(data)
  return lists.join({ "classes", "colour", "patient_names", "gaps", "clinical" },
    (data.path or data.held or data.folder or data.clinical) and options.of_columns,
    (data.path or data.folder or data.clinical) and options.of_tables,
    data.clinical and options.of_clinical,
    (data.path or data.held or data.image_folder) and options.of_files,
    data.image_folder and { "folders" },
    data.sources and { "conflicts" },
    not (data.sources or data.cohort) and options.of_pixels)
end

---For a verb that has no summary to hold the notes.
---@param data foschia.Dataset
---@param purpose foschia.Purpose?
---@return foschia.Cases
function dataset.open_aloud(data, purpose)
  local cases = opening.open(data, purpose)
  for _, note in ipairs(cases.notes) do
    progress.warn("%s", note)
  end
  return cases
end

---@param cases foschia.Cases
---@return boolean
function dataset.has_images(cases)
  return cases.images ~= nil or cases.from.cohort ~= nil
end

---@param data foschia.Dataset
---@return boolean whether it lists images, and not features
function dataset.lists_images(data)
  if not check.made_by("dataset").accepts(data) then
    check.refuse(nil, "fos.has_images takes what fos.dataset made, not %s", check.shown(data))
  end
  return not data.folder and dataset.has_images(opening.open(data))
end

---How the cases are read, for a model to keep. Nil for a feature table.
---@param cases foschia.Cases
---@return foschia.Reading?
function dataset.reading(cases)
  if not dataset.has_images(cases) then
    return nil
  end
  local how = plain.merged(cases.reading)
  how.columns, how.categorical = tabular.names(cases)
  how.dimensions, how.has_spacing = extraction.dimensions(cases), cases.has_spacing
  return how
end

---The features that are of the patient, and not of the scanner.
---@param cases foschia.Cases
---@return string[]
function dataset.clinical_features(cases)
  return lists.filter(cases.reading.columns or {}, function(name)
    return dataset.has_images(cases) or not cases.from.columns:find(name)
  end)
end

---The columns that the user has vouched for as features.
---@param data foschia.Dataset
---@param cases foschia.Cases
---@return table<string, integer> names in lower case
function dataset.kept_columns(data, cases)
  local kept = lists.join(data.keep_columns)
  for _, sheet in ipairs(dataset.sheets(cases)) do -- a fusion's sources have their own
    for column, name in ipairs(sheet.names) do
      kept[#kept + 1] = sheet.kept[column] and name or nil
    end
  end
  return lists.positions(lists.map(kept, string.lower))
end

---The files that the cases' rows come from.
---@param cases foschia.Cases
---@return string[]
function dataset.sheet_paths(cases)
  return lists.join(table.unpack(lists.map(dataset.sheets(cases), function(sheet)
    return sheet.files
  end)))
end

---@param cases foschia.Cases
function dataset.refuse_unnamed_patients(cases)
  for _, sheet in ipairs(dataset.sheets(cases)) do
    if not sheet.key then -- a clinical table was checked as it was joined
      sheet:refuse_unnamed_patient()
    end
  end
end

return dataset
