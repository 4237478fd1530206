-- Reads parts, classes and patients off the folders above each case. Folders of parts, sites and
-- visits are set aside. Of the others, one is the patient's, and one above it is the class's.
-- In doubt the outer folder is the patient's, since that cannot put one on both sides of a split.
local brats = require "foschia.data.layouts.brats"
local folders = require "foschia.data.layouts.folders"
local identifiers = require "foschia.data.identifiers"
local lists = require "foschia.base.lists"
local visits = require "foschia.data.visits"

local hierarchy = {}

local MOST_CLASSES, FEWEST_IN_A_CLASS = 10, 2.5

---"Test" for "Test_set".
---@param name string
---@return string?
local function part_of(name)
  local word = name:gsub("[%s_%-]*[sS]et$", ""):gsub("[%s_%-]*[dD]ata$", "")
  return folders.part(word) and word
end

---As "0042" and "AB12" are, and the classes "Ki67_high" and "1p19q_intact" are not.
---@param name string
---@return boolean
local function is_numbered(name)
  return name:find "%d%d%d" ~= nil or identifiers.numbers_a_patient(name)
    or name:find "%d%d" ~= nil and not name:find "%d.*%a%a%a"
end

---@param chains string[][]
---@param level integer
---@return string[] names of the folders there that have more below them
local function folders_at(chains, level)
  return lists.distinct(lists.map(lists.filter(chains, function(chain) return chain[level + 1] end),
    function(chain) return chain[level] end))
end

---Whether the second folders are scans of one patient: dates, or the same names in each.
---@param chains string[][]
---@return boolean
local function hold_scans(chains)
  local first_above, recurs = {}, {}
  for _, chain in ipairs(chains) do
    local name = chain[2] or ""
    first_above[name] = first_above[name] or chain[1]
    recurs[name] = recurs[name] or first_above[name] ~= chain[1]
  end
  return lists.most(chains, function(chain)
    local name = chain[2]
    return name and (visits.is_dated(name)
      or recurs[name] and not tonumber(name) and not identifiers.numbers_a_patient(name))
  end)
end

---Classes are few and hold several cases each, and are not numbered as patients are.
---@param chains string[][]
---@param by_folder boolean
---@return boolean
local function start_with_classes(chains, by_folder)
  local names = folders_at(chains, 1)
  return lists.most(chains, function(chain) return chain[2] end)
    and #names <= MOST_CLASSES and #chains >= FEWEST_IN_A_CLASS * #names
    and not lists.most(names, is_numbered) and not (by_folder and hold_scans(chains))
end

---@param chains string[][]
---@param by_folder boolean
---@return integer[] levels of each case's patient
local function patient_levels(chains, by_folder)
  local usual, are_few = start_with_classes(chains, by_folder) and 2 or 1, {}
  return lists.map(chains, function(chain)
    if brats.patient(chain[#chain]) then
      return #chain
    end
    for level, name in ipairs(chain) do
      if identifiers.numbers_a_patient(name) then
        return level
      elseif are_few[level] == nil then
        are_few[level] = #folders_at(chains, level) <= MOST_CLASSES
      end
      if not are_few[level] then
        break
      end
    end
    return math.min(chain[1]:find "^[HL]GG$" and 2 or usual, #chain)
  end)
end

---One folder above every patient is the class. Of two, either might be.
---@param chains string[][]
---@param levels integer[]
---@return string[]? classes "" for a case outside them
local function classes_of(chains, levels)
  local classes = lists.map(chains, function(chain, row)
    return levels[row] == 2 and chain[1] or ""
  end)
  local names = lists.names_in(classes)
  local unlikely = lists.filter(names, function(name)
    return name:find "^%d%d" or name:lower():find "%f[%a]train" or name:lower():find "%f[%a]valid"
  end)
  return names[2] and not unlikely[1] and lists.most(classes, function(name) return name ~= "" end)
    and classes or nil
end

---@param chains string[][]
---@return string[]? parts if every case lies in one
local function parts_of(chains)
  local found = lists.map(chains, function(chain)
    local name = lists.find({ table.unpack(chain, 1, #chain - 1) }, part_of)
    return { name and part_of(name) }
  end)
  return #lists.filter(found, next) == #chains and folders.parts(found) or nil
end

---@param chains string[][]
---@return string[][]
local function without_asides(chains)
  local firsts = lists.filter(lists.distinct(lists.map(chains, function(chain)
    return chain[1] or ""
  end)), visits.is_named)
  return lists.map(chains, function(chain)
    local kept = lists.filter(chain, function(name)
      -- Many outermost folders such as "FU001" are patients after all.
      local is_visit = visits.is_named(name) and (name ~= chain[1] or #firsts <= MOST_CLASSES)
      return not (part_of(name) or identifiers.names_a_site(name) or is_visit)
    end)
    return kept[1] and kept or chain
  end)
end

---Whether the outermost folders of these images are numbered as patients' are.
---@param images string[]
---@return boolean
function hierarchy.starts_with_patients(images)
  return lists.most(without_asides(folders.chains(images)), function(chain)
    return chain[1] and is_numbered(chain[1])
  end)
end

---@param cases string[] folders, each with a slash at its end
---@return string[] patients as an index of those cases would have them
function hierarchy.patients_of(cases)
  local found = { source = "", notes = {}, doubts = {},
    columns = { id = lists.map(cases, function(folder) return folder:match "^(.+)/$" or "." end) } }
  hierarchy.name(found, true, true)
  return found.columns.patient --[[@as string[] ]]
end

---Gives an index its parts, classes and patients.
---@param found foschia.Index
---@param by_folder boolean each has a folder of its own; otherwise its id ends with a file's name
---@param are_volumes boolean
function hierarchy.name(found, by_folder, are_volumes)
  local columns = found.columns
  local whole = folders.chains(lists.map(columns.id, function(id) return id .. "/" end))
  local chains = without_asides(whole)
  local levels = patient_levels(chains, by_folder)
  local names = lists.map(chains, function(chain, row) return chain[levels[row]] end)
  local classes = classes_of(chains, levels)
  local patients, has_visits = visits.patients(names, classes)
  -- The names of slices may join some, but do not show that the others are of different people.
  local are_known = by_folder or has_visits and are_volumes
    or lists.most(lists.range(#names), function(row)
      return names[row] ~= whole[row][#whole[row]] or brats.patient(names[row])
    end)
  columns.part = parts_of(whole)
  folders.offer(columns, classes, true)
  if are_known then
    columns.patient = patients
  elseif has_visits then
    columns.fold_group = patients
  end
  found.doubts.may_be_groups = by_folder and #lists.distinct(names) <= MOST_CLASSES
    and not lists.most(names, is_numbered)
end

return hierarchy
