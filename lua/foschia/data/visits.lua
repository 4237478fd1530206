-- Tells a patient's name from that of a visit, and finds the visits of one patient by their names.
-- In doubt it joins them: two people taken for one cost little, and one taken for two is a leak.
local brats = require "foschia.data.layouts.brats"
local identifiers = require "foschia.data.identifiers"
local lists = require "foschia.base.lists"
local spelling = require "foschia.data.spelling"

local visits = {}

local WORDS = lists.positions { "visit", "ses", "session", "timepoint", "tp", "baseline",
  "followup", "follow", "fu", "pre", "post", "preop", "postop", "before", "after", "day", "week",
  "month" }
---These number a visit only before a whole name, as in "V2_P01".
local LEADING = lists.positions { "v", "t", "scan", "exam", "study" }

local YEAR_FIRST = "^[12][09]%d%d[_.%-]?[01]%d[_.%-]?[0-3]%d%f[%D]"
local YEAR_LAST = "^[0-3]%d[_.%-][0-3]%d[_.%-][12][09]%d%d"

---So many stems with so few names each are patients, and not sites or years.
local MANY_STEMS, FEW_VISITS = 10, 4
local SHORTEST_HASH = 16

---The classes bear out a guess if chance would give so many pairs of its names different classes,
---and no more than this share of those have.
local FEWEST_BY_CHANCE, MOST_OF_CHANCE = 4, 0.2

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

---@param name string
---@return boolean
local function is_a_hash(name)
  return #name >= SHORTEST_HASH
    and (name:find "^%x+$" or name:find "^%x+%-%x+%-%x+%-%x+%-%x+$") ~= nil
end

---The same for "P1", "p001" and "P-001", and for "John Smith" and "SMITH^JOHN".
---@param name string
---@return string
local function key_of(name)
  local letters, number = name:match "^(%a*)[_%-]?0*(%d+)$"
  if number then -- the usual form, several times faster
    return letters:lower() .. number .. "."
  end
  local text = spelling.key(name):gsub("\u{a0}", " "):gsub("\u{2013}", " "):gsub("[%s%p]+", " ")
  if text:find "%d" then
    return (text:gsub("%f[%d]0*(%d+)", "%1."):gsub(" ", ""))
  end
  local words = {}
  for word in text:gmatch "%S+" do
    words[#words + 1] = word
  end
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
      or patient:find "%d" and visits.is_dated(rest) and not rest:sub(9):find "%D%d%d%d" then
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

---@param values string[]
---@return table<string, integer> how often each occurs
local function tally(values)
  local counts = {}
  for _, value in ipairs(values) do
    counts[value] = (counts[value] or 0) + 1
  end
  return counts
end

---Cuts each name where its tail may tell visits apart. One that follows the number at once, as in
---"P01pre", must recur, or it is the rest of a hash.
---@param names string[] distinct
---@param is_longest boolean
---@return string[] stems
---@return integer tails how many different ones there are
local function cut_all(names, is_longest)
  local stems, tails = {}, {}
  for at, name in ipairs(names) do
    stems[at], tails[at] = cut(name, is_longest)
  end
  local uses = tally(tails)
  for at, tail in ipairs(tails) do
    if tail ~= "" and (tail:find "^%w%w" and uses[tail] < 3
      or numbers_within_a_site(stems[at], tail)) then
      stems[at], tails[at] = names[at], ""
    end
  end
  return stems, #lists.distinct(tails)
end

---What follows the number tells visits apart if it takes fewer values than the number does, as in
---"UPENN-GBM-00001_21". Otherwise the number may be a site's or a year's, as in "2019_001".
---@param names string[] distinct
---@param must_join boolean stems count only if some names share one
---@return table<string, string> stem of each name; empty if they are no patients
local function stems_of_patients(names, must_join)
  for _, is_longest in ipairs { false, true } do
    local stems, tails = cut_all(names, is_longest)
    local distinct, size = lists.distinct(stems), tally(stems)
    local shared = lists.filter(distinct, function(stem) return size[stem] > 1 end)
    local are_many = #distinct > MANY_STEMS and shared[1]
    local are_patients = are_many
      and #lists.filter(shared, identifiers.numbers_a_patient) == #shared
    if are_patients or (shared[1] or not must_join) and tails < #distinct
      or is_longest and are_many and #names <= FEW_VISITS * #distinct then
      local stem_of = {}
      for at, stem in ipairs(stems) do
        -- One stem with many names is another cohort's prefix, as "C3" is in "C3L-00016".
        if are_patients or size[stem] <= math.max(2 * FEW_VISITS, #shared) then
          stem_of[names[at]] = stem
        end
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
---@param must_join boolean
---@return string[] the same without their visits
local function without_visits(names, must_join)
  local plain = lists.map(names, without_visit)
  local stem = stems_of_patients(lists.distinct(lists.filter(plain, function(name)
    return not of_a_collection(name)
  end)), must_join)
  return lists.map(plain, function(name) return of_a_collection(name) or stem[name] or name end)
end

---Readings of a name that the names alone cannot settle. Each gives what a patient's would share.
---@type (fun(name: string): string?)[]
local GUESSES = {
  function(name) return (cut(name, false)) end, -- "17_4-Apr-2019"
  function(name) return name:match "^(.*%w)[%s%p]+%a*%d+%D*$" end, -- "Smith_2", "A7_31_slice40"
  function(name) return (name:gsub("[%s%p]", "")) end, -- "123-456" and "123456"
  function(name) -- "P7", "Patient 7", "pre_7", "0193_P7" and "7"
    local word, number = name:match "(%a*)[%s%p]*(%d+)$"
    local is_bare = word == "" and not name:find "%d%D+%d"
    if number and not identifiers.names_a_site(name:match "^%w*")
      and (is_bare or visits.is_named(word) or identifiers.numbers_a_patient(word .. number)) then
      return number
    end
  end,
}

---Whether the names that share a key share their class too, far more often than strangers would.
---@param keys string[]
---@param classes string[]
---@return boolean
local function is_borne_out(keys, classes)
  local first, size, share = lists.positions(keys), tally(keys), tally(classes)
  local differing, by_chance = 0, 0
  for at, key in ipairs(keys) do
    if size[key] > 2 * FEW_VISITS and not key:find "%d" then
      return false -- a prefix, as in "glioma_0001"
    elseif first[key] ~= at then
      differing = differing + (classes[at] ~= classes[first[key]] and 1 or 0)
      by_chance = by_chance + 1 - share[classes[first[key]]] / #classes
    end
  end
  return by_chance >= FEWEST_BY_CHANCE and differing <= MOST_OF_CHANCE * by_chance
    and #lists.distinct(keys) > math.max(MANY_STEMS, 3 * #lists.distinct(classes))
end

---Gives those with one key the name of the first of them.
---@param patients string[]
---@param key table<string, string> of each
---@return string[]
local function merged(patients, key)
  local keys = lists.pick(key, patients)
  return lists.pick(patients, lists.pick(lists.positions(keys), keys))
end

---@param patients string[]
---@param classes string[] of each
---@param guess fun(name: string): string?
---@return string[] patients
local function try_guess(patients, classes, guess)
  local distinct, key = lists.distinct(patients), {}
  for _, name in ipairs(distinct) do
    key[name] = key_of(not name:lower():find "^tcga" and guess(name) or name)
  end
  local own = lists.pick(classes, lists.pick(lists.positions(patients), distinct))
  return is_borne_out(lists.pick(key, distinct), own) and merged(patients, key) or patients
end

---@param name string
---@return string? form what its cohort's other names share
---@return string? own
local function parts_of(name)
  if is_a_hash(name) then
    return "a hash of " .. #name, name:lower()
  end
  return name:match "^(%D*)0*(%d+)$"
end

---Whether all are hashes, or different numbers after one prefix. That leaves nothing to join, and
---is usual and quick to see.
---@param names string[] distinct
---@return boolean
local function are_plain(names)
  local usual, is_taken = names[1] and parts_of(names[1]), {}
  for _, name in ipairs(names) do
    local form, number = parts_of(name)
    if not number or form ~= usual or is_taken[number] then
      return false
    end
    is_taken[number] = true
  end
  return true
end

---@param names string[] of folders, of files or in a column; "" is nobody's
---@param classes string[]? of each
---@return string[] patients
---@return boolean has_visits some different names are of one patient
function visits.patients(names, classes)
  local distinct = lists.filter(lists.distinct(names), function(name) return name ~= "" end)
  if are_plain(distinct) then
    return names, false
  end
  local patients, key = without_visits(distinct, true), {}
  for _, name in ipairs(patients) do
    key[name] = key[name] or key_of(name)
  end
  patients = merged(patients, key)
  if classes and not are_plain(lists.distinct(patients)) then
    local own = lists.pick(classes, lists.pick(lists.positions(names), distinct))
    for _, guess in ipairs(GUESSES) do
      patients = try_guess(patients, own, guess)
    end
  end
  local position = lists.positions(distinct)
  return lists.map(names, function(name) return patients[position[name]] or name end),
    #lists.distinct(patients) < #distinct
end

---What each patient is known by in another cohort, whatever the visit and the spelling.
---@param names string[] distinct
---@return string[]
function visits.keys(names)
  return lists.map(are_plain(names) and names or without_visits(names, false), key_of)
end

---The keys that a name may have in a cohort whose other names are not known.
---@param name string
---@return string[]
function visits.possible_keys(name)
  if name:find "^%a*%d*$" or is_a_hash(name) then
    return { key_of(name) }
  end
  local plain = without_visit(name)
  local first = cut(plain, false)
  return lists.map(lists.distinct { plain, of_a_collection(plain) or (cut(plain, true)),
    identifiers.numbers_a_patient(first) and first or plain }, key_of)
end

return visits
