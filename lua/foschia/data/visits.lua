-- Tells a patient's name from that of a visit, and finds the visits of one patient by their names.
-- In doubt it joins them: two people taken for one cost little, and one taken for two is a leak.
local brats = require "foschia.data.layouts.brats"
local identifiers = require "foschia.data.identifiers"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local spelling = require "foschia.data.spelling"

local visits = {}

local WORDS = lists.positions { "visit", "ses", "session", "timepoint", "tp", "baseline",
  "followup", "follow", "fu", "pre", "post", "preop", "postop", "before", "after", "day", "week",
  "month" }
---These number a visit only before a whole name, as in "V2_P01".
local LEADING = lists.positions { "v", "t", "scan", "exam", "study" }

local YEAR_FIRST = "^[12][09]%d%d[_.%-]?[01]%d[_.%-]?[0-3]%d%f[%D]"
local YEAR_LAST = "^[0-3]%d[_.%-][0-3]%d[_.%-][12][09]%d%d%f[%D]"
---Latin letters with accents, in UTF-8.
local ACCENTED = { "[\xc3-\xc8][\x80-\xbf]", "\xe1[\xb8-\xbb][\x80-\xbf]" }

---So many stems with so few names each are patients, and not sites or years.
local MANY_STEMS, FEW_VISITS = 10, 4
local BY_ACCIDENT = 0.05

---The classes can judge a reading if chance would give so many pairs of its names different ones.
local FEWEST_BY_CHANCE = 4
---Of that number, at most this share differ if they bear it out. If they refute it, the share is
---this close to 1.
local MOST_OF_CHANCE, AS_BY_CHANCE = 0.2, 0.5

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

---TCIA names a study's folder by its header's date and description, and by the end of its UID.
---@param path string
---@return string path with "study-47110" for "03-14-1998-NA-BRAIN-47110"
function visits.undated(path)
  return (path:gsub("[^/]+", function(name)
    local ending = name:match "^[01]%d%-[0-3]%d%-[12]%d%d%d%f[%-].*%-([%d.]+)$"
    return ending and "study-" .. ending
  end))
end

---In lower case, without accents, and with a space for all that parts its words.
---@param name string
---@return string
local function plainly(name)
  local text = spelling.key(name)
  if text:find "[\x80-\xff]" then
    text = text:gsub(ACCENTED[1], native.strip_marks):gsub(ACCENTED[2], native.strip_marks)
      :gsub("\xe2\x80[\x90-\x99]", " ") -- dashes and apostrophes
  end
  return (text:gsub("[%s%p]+", " "))
end

---The same for "P1", "p001" and "P-001", and for "John Smith" and "SMITH^JOHN".
---@param name string
---@return string
local function key_of(name)
  local letters, number = name:match "^(%a*)[_%-]?0*(%d+)$"
  if number then -- the usual form, several times faster
    return letters:lower() .. number .. "."
  end
  local text = plainly(name)
  if text:find "%d" then
    return (text:gsub("%f[%d]0*(%d+)", "%1."):gsub(" ", ""))
  end
  local words = lists.matches(text, "%S+")
  table.sort(words)
  return table.concat(words)
end

---"P01" for "pre_P01", "V2_P01" and "20190412_P01".
---@param name string
---@return string
local function after_visit(name)
  local first, rest = name:match "^([%a%d%-.]-)[%s_%-]+(%a+[_%-]?%d.*)"
  if first and not visits.is_named(rest) and (visits.is_named(first) and not first:find "%d%d%d"
    or visits.is_dated(first) or LEADING[first:lower():match "^(%a+)%d%d?$"]) then
    return rest
  end
  return name
end

---"P01" for "P01_pre" and "P01_20190412". A number after the visit may be the patient's.
---@param name string
---@return string
local function without_visit(name)
  for before, after in name:gmatch "()[%s_%-.(/]+()" do
    local patient, rest = name:sub(1, before - 1), name:sub(after)
    if before > 1 and visits.is_named(rest) and (patient:find "%d" or not rest:find "%d%d")
      or patient:find "%d" and visits.is_dated(rest) and not rest:sub(9):find "%D%d%d%d"
        and not visits.is_dated(name) then
      return after_visit(patient)
    end
  end
  return after_visit(name)
end

---A name as far as the end of a number.
---@param name string
---@param is_longest boolean its longest number; otherwise its first
---@return string stem
---@return string tail
local function cut(name, is_longest)
  local longest, last = 0, #name
  for digits, after in name:gmatch "(%d+)()" do
    if #digits > longest and (is_longest or longest == 0) then
      longest, last = #digits, after - 1
    end
  end
  return name:sub(1, last), name:sub(last + 1)
end

---As in "07-012" and "site3_12", where the last number is the patient's.
---@param stem string
---@param tail string
---@return boolean
local function numbers_within_a_site(stem, tail)
  local own = tail:match "^%p(%d%d%d+)$"
  return identifiers.names_a_site(stem) or own ~= nil and #own > #stem:match "%d*$"
    and not identifiers.numbers_a_patient(stem)
end

---How many names differ in class from the first with their key, over how many would by chance.
---@param keys string[]
---@param classes string[]? of each
---@return number? nil if too few share a key to tell
local function discord(keys, classes)
  if not classes then
    return nil
  end
  local first, share, differing, by_chance = lists.positions(keys), lists.tally(classes), 0, 0
  for at, key in ipairs(keys) do
    if first[key] ~= at then
      differing = differing + (classes[at] ~= classes[first[key]] and 1 or 0)
      by_chance = by_chance + 1 - share[classes[first[key]]] / #classes
    end
  end
  return by_chance >= FEWEST_BY_CHANCE and differing / by_chance or nil
end

---@param names string[]
---@param classes string[]? of each
---@param distinct string[] some of the names
---@return string[]? classes that each of those first has
local function first_classes(names, classes, distinct)
  return classes and lists.pick(classes, lists.pick(lists.positions(names), distinct))
end

---Cuts each name where its tail may tell visits apart. One that follows the number at once, as in
---"P01pre", must recur, or it is the rest of a hash. A date is nobody's name.
---@param names string[] distinct
---@param is_longest boolean
---@return string[] stems
---@return integer tails how many different ones there are
local function cut_all(names, is_longest)
  local stems, tails = {}, {}
  for at, name in ipairs(names) do
    stems[at], tails[at] = cut(name, is_longest)
  end
  local uses = lists.tally(tails)
  for at, tail in ipairs(tails) do
    if tail ~= "" and (tail:find "^%w%w" and uses[tail] < 3
      or numbers_within_a_site(stems[at], tail)
      or visits.is_dated(names[at]) and not stems[at]:sub(9):find "%D%d") then
      stems[at], tails[at] = names[at], ""
    end
  end
  return stems, #lists.distinct(tails)
end

---What follows the number tells visits apart if it takes fewer values than the number does, as in
---"UPENN-GBM-00001_21". Otherwise the number may be a site's or a year's, as in "2019_001". So it
---is if those who share it differ in class as strangers do, as in "101-01".
---@param names string[] distinct
---@param classes string[]? of each
---@param must_join boolean stems count only if some names share one
---@return table<string, string> stem of each name; empty if they are no patients
local function stems_of_patients(names, classes, must_join)
  for _, is_longest in ipairs { false, true } do
    local stems, tails = cut_all(names, is_longest)
    local distinct, size = lists.distinct(stems), lists.tally(stems)
    local shared = lists.filter(distinct, function(stem) return size[stem] > 1 end)
    local are_many = #distinct > MANY_STEMS and shared[1]
    local are_named = shared[1] and #lists.filter(shared, identifiers.numbers_a_patient) == #shared
    local are_patients = are_many and are_named
    -- Among many ids that end in numbers of their own, a few start alike by accident.
    local is_accident = #distinct > MANY_STEMS and 2 * tails > #distinct
      and #shared <= math.ceil(BY_ACCIDENT * #distinct)
    local may_be = not is_accident and ((shared[1] or not must_join) and tails < #distinct
      or is_longest and are_many and #names <= FEW_VISITS * #distinct)
    -- One stem with many names is another cohort's prefix, as "C3" is in "C3L-00016".
    local most = are_patients and #names or math.max(2 * FEW_VISITS, #shared)
    local kept = lists.map(stems, function(stem, at)
      return size[stem] <= most and stem or names[at]
    end)
    local share = may_be and not are_named and discord(kept, classes)
    if are_patients or may_be and not (share and math.abs(share - 1) < AS_BY_CHANCE) then
      local stem_of = {}
      for at, name in ipairs(names) do
        stem_of[name] = kept[at]
      end
      return stem_of
    end
  end
  return {}
end

---@param name string
---@return string? patient if it is named as in a public collection
local function of_a_collection(name)
  return brats.patient(name) or name:match "^[Tt][Cc][Gg][Aa]%p%w%w%p%w%w%w%w%f[%W]"
end

---@param names string[] distinct
---@param classes string[]? of each
---@param must_join boolean
---@return string[] the same without their visits
local function without_visits(names, classes, must_join)
  local plain = lists.map(names, without_visit)
  local own = lists.filter(lists.distinct(plain), function(name)
    return not of_a_collection(name)
  end)
  local stem = stems_of_patients(own, first_classes(plain, classes, own), must_join)
  return lists.map(plain, function(name) return of_a_collection(name) or stem[name] or name end)
end

---Parts of a name that may be the patient's, whatever the rest says. The finer ones come first.
local GUESSES = {
  "^(.*%w)[%s%p]+%a*%d+%D*$", -- "Smith_2", "A7_31_slice40"
  "^(.*[^%s%p])[%s%p]+[^%s%p%d]+$", -- "Anna Smith axial"
  "^%D*%d+", -- "17_4-Apr-2019"
  "^[^%s%p%d]+", -- "Smith1", "Smith_pre_contrast"
  "(%d+)%D*$", -- "P7", "Patient 7", "aug_img007", "2_007" and "7"
  "^[^%s%p]+[%s%p]+(.+)", -- "axial Smith"
}

---Whether the names that share a key share their class too, far more often than strangers would.
---@param keys string[]
---@param classes string[]
---@return boolean
local function is_borne_out(keys, classes)
  local distinct = lists.distinct(keys)
  if #distinct == #keys then
    return false
  end
  local size = lists.tally(keys)
  local shared = lists.filter(distinct, function(key) return size[key] > 1 end)
  for _, key in ipairs(shared) do
    if size[key] > math.max(2 * FEW_VISITS, #shared)
      and (#shared <= MANY_STEMS or not key:find "%d") then
      return false -- a cohort's, as in "glioma_0001" and "GBM-0001_11"
    end
  end
  return (discord(keys, classes) or 1) <= MOST_OF_CHANCE
    and #distinct > math.max(MANY_STEMS, 3 * #lists.distinct(classes))
end

---Gives those with one key the name of the first of them.
---@param patients string[]
---@param key table<string, string> of each
---@return string[]
local function merged(patients, key)
  return lists.pick(patients, lists.firsts(lists.pick(key, patients)))
end

---A collection's or a site's name is part of its patients'.
---@param name string
---@param part string
---@return boolean
local function may_stand_for(name, part)
  if name:find "^[Tt][Cc][Gg][Aa]" then
    return false
  end
  return name:sub(1, #part) == part
    or not (brats.patient(name) or identifiers.names_a_site(name:match "^%w*"))
end

---@param patients string[]
---@param classes string[] of each
---@param known table<string, string> keys of the names, where those have been found
---@return string[] patients
local function try_guesses(patients, classes, known)
  local distinct = lists.distinct(patients)
  local own = first_classes(patients, classes, distinct) --[=[@as string[]]=]
  ---@param part_of fun(name: string): string?
  local function try(part_of)
    local parts = lists.map(distinct, function(name)
      local part = part_of(name)
      return part and may_stand_for(name, part) and part or name
    end)
    local found = {}
    local keys = lists.map(parts, function(part)
      found[part] = found[part] or known[part] or key_of(part)
      return found[part]
    end)
    if is_borne_out(keys, own) then
      local key, shown = {}, {}
      for at, name in ipairs(distinct) do
        key[name] = keys[at]
        shown[name] = parts[at]:find "%d" and name or parts[at] -- a bare number is any cohort's
      end
      patients = lists.pick(shown, merged(patients, key))
      distinct = lists.distinct(patients)
      own = first_classes(patients, classes, distinct) --[=[@as string[]]=]
    end
  end
  try(function(name) return (name:gsub("[%s%p]", "")) end) -- "123-456" and "123456"
  for _, pattern in ipairs(GUESSES) do
    try(function(name) return name:match(pattern) end)
  end
  return patients
end

---@param names string[] of folders, of files or in a column; "" is nobody's
---@param classes string[]? of each
---@return string[] patients
---@return boolean has_visits some different names are of one patient
function visits.patients(names, classes)
  if native.names_are_plain(names) then
    return names, false
  end
  local distinct = lists.names_in(names)
  local own = first_classes(names, classes, distinct)
  local patients, key = without_visits(distinct, own, true), {}
  for _, name in ipairs(patients) do
    key[name] = key[name] or key_of(name)
  end
  patients = merged(patients, key)
  if own and not native.names_are_plain(patients) then
    patients = try_guesses(patients, own, key)
  end
  local position = lists.positions(distinct)
  return lists.map(names, function(name) return patients[position[name]] or name end),
    #lists.distinct(patients) < #distinct
end

---What each patient is known by in another cohort, whatever the visit and the spelling.
---@param names string[]
---@param classes string[]? of each
---@param is_a_name fun(name: string): boolean
---@return fun(name: string): string? key_of one of those names; nil if it is none
function visits.keys(names, classes, is_a_name)
  local distinct = not native.names_are_plain(names)
    and lists.filter(lists.distinct(names), is_a_name)
  if not distinct or native.names_are_plain(distinct) then
    return function(name) return is_a_name(name) and key_of(name) or nil end
  end
  local keys = lists.map(without_visits(distinct, first_classes(names, classes, distinct), false),
    key_of)
  local position = lists.positions(distinct)
  return function(name) return keys[position[name]] end
end

---The keys that a name may have in a cohort whose other names are not known.
---@param name string
---@return string[]
function visits.possible_keys(name)
  if name:find "^%a*%d*$" or native.name_is_hash(name) then
    return { key_of(name) }
  end
  local plain = without_visit(name)
  local first = cut(plain, false)
  return lists.map(lists.distinct { plain, of_a_collection(plain) or (cut(plain, true)),
    identifiers.numbers_a_patient(first) and first or plain,
    plain:match "^(%D*[^%s%p%d])[%s%p]+%w+$" or plain }, key_of)
end

return visits
