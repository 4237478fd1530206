-- Tells a patient's name from that of a visit, and finds the visits of one patient by their names.
-- In doubt it joins them: two people taken for one cost little, and one taken for two is a leak.
local brats = require "foschia.data.brats"
local lists = require "foschia.lists"

local visits = {}

local WORDS = lists.positions { "visit", "ses", "session", "timepoint", "tp", "baseline",
  "followup", "follow", "fu", "pre", "post", "preop", "postop", "before", "after", "day", "week",
  "month" }

local YEAR_FIRST = "^[12][09]%d%d[_.%-]?[01]%d[_.%-]?[0-3]%d%f[%D]"
local YEAR_LAST = "^[0-3]%d[_.%-][0-3]%d[_.%-][12][09]%d%d"

---So many stems with so few names each are patients, and not sites or years.
local MANY_STEMS, FEW_VISITS = 10, 4

---Whether a name starts as "baseline", "visit2" and "ses-01" do, and numbers no patient after that.
---@param name string
---@return boolean
function visits.is_named(name)
  local word, rest = name:lower():match "^(%a+)[%s_%-]*%d?%d?%d?(.*)"
  return WORDS[word] ~= nil and not rest:find "%d"
end

---@param name string
---@return boolean
function visits.is_dated(name)
  return (name:find(YEAR_FIRST) or name:find(YEAR_LAST)) ~= nil
end

---"P01" for "P01_pre" and "P01_20190412". A number after the visit may be the patient's.
---@param name string
---@return string
local function without_visit(name)
  for before, after in name:gmatch "()[%s_%-]+()" do
    local patient, rest = name:sub(1, before - 1), name:sub(after)
    if before > 1 and visits.is_named(rest) and (patient:find "%d" or not rest:find "%d%d")
      or patient:find "%d" and visits.is_dated(rest) and not rest:sub(9):find "%D%d%d%d" then
      return patient
    end
  end
  return name
end

---A name as far as the end of a number, if a separator or one last letter follows it.
---@param name string
---@param is_longest boolean its longest number; otherwise its first
---@return string
local function stem_of(name, is_longest)
  local longest, last = 0, #name
  for digits, after in name:gmatch "(%d+)()" do
    if #digits > longest and (is_longest or longest == 0) then
      longest, last = #digits, after - 1
    end
  end
  return name:find("^%w%w", last + 1) and name or name:sub(1, last)
end

---What follows the number tells visits apart if it takes fewer values than the number does, as in
---"UPENN-GBM-00001_21". Otherwise the number may be a site's or a year's, as in "2019_001".
---@param names string[] distinct
---@return table<string, string> stem of each name; empty if they are no patients
local function stems_of_patients(names)
  for _, is_longest in ipairs { false, true } do
    local stem = {}
    local tails = lists.distinct(lists.map(names, function(name)
      stem[name] = stem_of(name, is_longest)
      return name:sub(#stem[name] + 1)
    end))
    local count = #lists.distinct(lists.pick(stem, names))
    if count < #names and (#tails < count
      or is_longest and count > MANY_STEMS and #names <= FEW_VISITS * count) then
      return stem
    end
  end
  return {}
end

---@param name string
---@return string? patient if it is named as in a public collection
local function of_a_collection(name)
  return brats.patient(name) or name:match "^TCGA[_%-]%w%w[_%-]%w%w%w%w%f[%W]"
end

---@param names string[] of folders or files
---@return string[] patients
---@return boolean has_visits some different names are of one patient
function visits.patients(names)
  local plain = lists.map(names, without_visit)
  local stem = stems_of_patients(lists.distinct(lists.filter(plain, function(name)
    return not of_a_collection(name)
  end)))
  local patients = lists.map(plain, function(name)
    return of_a_collection(name) or stem[name] or name
  end)
  return patients, #lists.distinct(patients) < #lists.distinct(names)
end

return visits
