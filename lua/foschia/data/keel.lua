-- KEEL's ready-made partitions, NAME-1tra.dat, NAME-1tst.dat and so on, as one table with folds.
-- The test files hold every row once, so the training files are only checked against them.
local check = require "foschia.base.check"
local columns = require "foschia.data.columns"
local files = require "foschia.base.files"
local index_reader = require "foschia.data.index_reader"
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local keel = {}

local HEAD_BYTES = 4096

---@class foschia.Partition
---@field number integer
---@field tra string?
---@field tst string?

---@class foschia.KeelSet
---@field name string
---@field path string
---@field partitions foschia.Partition[]? nil for a file on its own

---Many programs name their files ".dat".
---@param path string
---@return boolean
local function is_keel(path)
  local file <close> = io.open(path, "rb")
  return (file and file:read(HEAD_BYTES) or ""):lower():find "@relation" ~= nil
end

---@param folder string
---@return string[] paths in the folder and in those directly within it
local function data_files(folder)
  local paths = {}
  for _, path in ipairs(files.list(folder, ".")) do
    if files.mode(path) == "directory" then
      local is_listed, inner = pcall(files.list, path, "%.dat$")
      paths = lists.join(paths, is_listed and inner)
    elseif path:lower():find "%.dat$" or path:lower():find "%.arff$" then
      table.insert(paths, path)
    end
  end
  return lists.filter(paths, is_keel)
end

---"iris-10" and "iris-5dobscv" are partitions of "iris".
---@param name string
---@return string
local function whole_of(name)
  return name:match "^(.+)%-%d+%-?%a*$" or name
end

---The data sets of a folder. A file that has partitions beside it is left to them.
---@param folder string
---@return foschia.KeelSet[]
function keel.sets(folder)
  local sets, by_path, versions = {}, {}, {}
  for _, path in ipairs(data_files(folder)) do
    local start, number, side = path:match "^(.-)%-?(%d%d?%d?)(t[rs][at])%.dat$"
    if not start then
      sets[#sets + 1] = { name = files.stem(path), path = path }
    else
      if not by_path[start] then
        local name = start:match "[^/]*$"
        by_path[start] = { name = name, path = start .. "-*.dat", partitions = {} }
        sets[#sets + 1] = by_path[start]
        versions[whole_of(name)] = (versions[whole_of(name)] or 0) + 1
      end
      local partitions, at = by_path[start].partitions, tonumber(number)
      local own = lists.find(partitions, function(one) return one.number == at end)
      if not own then
        own = { number = at }
        table.insert(partitions, own)
      end
      ---@cast own table<string, any>
      own[side] = path
    end
  end
  sets = lists.filter(sets, function(set) return set.partitions or not versions[set.name] end)
  for _, set in ipairs(sets) do
    table.sort(set.partitions or {}, function(a, b) return a.number < b.number end)
    if set.partitions and versions[whole_of(set.name)] == 1 then
      set.name = whole_of(set.name)
    end
  end
  return sets
end

---@param path string
---@param like foschia.Sheet?
---@return foschia.Sheet
local function read_part(path, like)
  local sheet = native.read_sheet(path)
  if like and table.concat(sheet:names(), "\n") ~= table.concat(like:names(), "\n") then
    check.fail("%s has other attributes than the partitions beside it. Move it away", path)
  end
  return sheet
end

---@param partitions foschia.Partition[]
---@param tests foschia.Sheet[]
local function check_training(partitions, tests)
  local sums = lists.map(tests, native.sum_of_rows)
  local total = lists.sum(sums)
  for position, partition in ipairs(partitions) do
    local training <close> = partition.tra and read_part(partition.tra, tests[1])
    if training and native.sum_of_rows(training) + sums[position] ~= total then
      check.fail("%s is not the rows of the other test files, so these are no folds of one table. "
        .. "Add the partitions that are missing, or keep one pair in a folder of its own",
        partition.tra)
    end
  end
end

---@param from foschia.Dataset
---@param how foschia.Reading
---@param is_one_of_two boolean?
---@return foschia.Index
function keel.index(from, how, is_one_of_two)
  local partitions, paths, folds = from.partitions or {}, {}, {}
  for position, partition in ipairs(partitions) do
    paths[position] = partition.tst or check.fail("%s has no test file beside it", partition.tra)
    folds[position] = tostring(partition.number)
  end
  if #partitions == 1 and partitions[1].tra then
    paths, folds = { partitions[1].tra, paths[1] }, { "train", "test" }
  end
  local sheets = {}
  for position, path in ipairs(paths) do
    sheets[position] = read_part(path, sheets[1])
  end
  if #partitions > 1 then
    check_training(partitions, sheets)
  end
  local sheet = columns.of(native.stack_sheets(sheets), from, is_one_of_two)
  local found = index_reader.of(sheet, from, how)
  found.columns.fold, found.places, sheet.files = {}, {}, paths
  for position, part in ipairs(sheets) do
    for row = 1, part:rows() do
      table.insert(found.columns.fold, folds[position])
      table.insert(found.places, ("%s, line %d"):format(paths[position]:match "[^/]*$",
        part:line(row)))
    end
  end
  return found
end

return keel
