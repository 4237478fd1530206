-- Whether a model's label numbers mean the same in another cohort. A number says nothing by itself,
-- so a model records which labels its masks held, and which lay inside which: oedema surrounds a
-- core under any numbering. Labels that make the same regions count as one, the lowest.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local shell = require "foschia.base.shell"

local numbering = {}

local VERSION = 1
---Masks that must all lack a label before that tells, since one tumour may well lack a part.
local FEWEST_LACKING = 3
---A fit must have had two labels the other way round in less than this share of its masks, and so
---many reversals must be less likely than CHANCE.
local RARELY, CHANCE = 0.2, 0.03

---@class foschia.Numbering
---@field version integer
---@field masks integer those that hold some label
---@field held table<string, integer> by label, the masks that hold it
---@field nested table<string, integer> by "A<B", the masks in which A lies inside B

---@param counts any
---@param pattern string
---@return boolean
local function are_counts(counts, pattern)
  for key, count in pairs(type(counts) == "table" and counts or { false }) do
    if not (tostring(key):find(pattern) and math.type(count) == "integer" and count > 0) then
      return false
    end
  end
  return true
end

---@type foschia.Validator
numbering.validator = {
  domain = "the counts that a fit wrote",
  accepts = function(value)
    return type(value) == "table" and value.version == VERSION
      and math.type(value.masks) == "integer" and are_counts(value.held, "^%d+$")
      and are_counts(value.nested, "^%d+<%d+$")
  end,
}

---@param regions { labels: foschia.Labels? }[]
---@return table<integer, string> names of the labels that some region has
---@return table<string, string> names by the positions of the regions that share them
local function names_of(regions)
  local regions_of, labels, lowest, names = {}, {}, {}, {}
  for position, region in ipairs(regions) do
    for _, label in ipairs(lists.filter(region.labels or {}, math.type)) do
      regions_of[label] = ("%s %d"):format(regions_of[label] or "", position)
      labels[#labels + 1] = label
    end
  end
  table.sort(labels)
  for _, label in ipairs(labels) do
    lowest[regions_of[label]] = lowest[regions_of[label]] or tostring(label)
    names[label] = lowest[regions_of[label]]
  end
  return names, lowest
end

---@param nestings integer[][] each mask's labels, from the innermost
---@param names table<integer, string>
---@param are_others_known boolean labels outside the regions have a known meaning, and do not count
---@return foschia.Numbering
local function tally(nestings, names, are_others_known)
  local found = { version = VERSION, masks = 0, held = {}, nested = {} }
  for _, nesting in ipairs(nestings) do
    local own = {}
    for _, label in ipairs(nesting) do
      own[#own + 1] = names[label] or not are_others_known and tostring(label) or nil
    end
    own = lists.distinct(own)
    found.masks = found.masks + (own[1] and 1 or 0)
    for position, inner in ipairs(own) do
      found.held[inner] = (found.held[inner] or 0) + 1
      for further = position + 1, #own do
        local pair = inner .. "<" .. own[further]
        found.nested[pair] = (found.nested[pair] or 0) + 1
      end
    end
  end
  return found
end

---@param fitted foschia.Numbering
---@param found foschia.Numbering
---@param names table<integer, string>
---@return string? evidence
local function other_labels(fitted, found, names)
  local labels = lists.sorted_keys(found.held)
  for _, label in ipairs(labels) do
    local is_usual = 2 * found.held[label] >= found.masks
    if is_usual and not (fitted.held[label] or names[tonumber(label)]) then
      return ("they hold the label %s, which the fit never met"):format(label)
    end
  end
  local are_binary = #labels == 1 and labels[1] == "1"
  for _, label in ipairs(lists.sorted_keys(fitted.held)) do
    if fitted.held[label] == fitted.masks and not found.held[label]
      and (found.masks >= FEWEST_LACKING or are_binary) then
      return ("none holds the label %s, which every mask of the fit did"):format(label)
    end
  end
  return nil
end

---@param fitted foschia.Numbering
---@param found foschia.Numbering
---@return string? evidence
local function other_order(fitted, found)
  for _, pair in ipairs(lists.sorted_keys(found.nested)) do
    local inner, outer = pair:match "^(%d+)<(%d+)$"
    local reverse = outer .. "<" .. inner
    local before, now = fitted.nested[pair] or 0, found.nested[pair]
    local share = (before + 0.5) / (before + (fitted.nested[reverse] or 0) + 1)
    local others = found.nested[reverse] or 0
    if share < RARELY and now > others and share ^ (now - others) < CHANCE then
      return ("the label %s lies inside %s, and in the fit's masks it lay outside")
        :format(inner, outer)
    end
  end
  return nil
end

---A model's record in the numbers of a cohort that is known to number the same regions otherwise.
---@param record foschia.Numbering
---@param from foschia.Region[] the model's
---@param to foschia.Region[]
---@return foschia.Numbering
function numbering.moved(record, from, to)
  local new, theirs = {}, select(2, names_of(to))
  for regions, name in pairs((select(2, names_of(from)))) do
    new[name] = theirs[regions]
  end
  local moved = { version = VERSION, masks = record.masks, held = {}, nested = {} }
  for _, counts in ipairs { "held", "nested" } do
    for key, count in pairs(record[counts]) do
      moved[counts][key:gsub("%d+", new)] = count
    end
  end
  return moved
end

---What to do about labels that may mean something else.
---@param regions { name: string?, labels: foschia.Labels? }[] the model's
---@return string
function numbering.remedy(regions)
  local spelt = lists.map(regions, function(region)
    return (region.name and region.name .. ":" or "") .. table.concat(region.labels or {}, "+")
  end)
  local option = regions[1].name and "regions=" or "label="
  return ("The model measures %s%s. Give `predict`, `evaluate` or `explain` this cohort's own "
    .. "numbers in the same way with %s, even if they are the same"):format(option,
    shell.quoted(table.concat(spelt, ",")), option)
end

---Refuses masks that are numbered otherwise than a model's. Without a model's record, it makes one.
---@param cases foschia.Cases
---@param regions { name: string?, labels: foschia.Labels? }[] those that were measured
---@param nestings integer[][] each mask's labels, from the innermost
function numbering.require_alike(cases, regions, nestings)
  local how, names = cases.reading, names_of(regions)
  local found = tally(nestings, names, how.layout ~= nil)
  if found.masks == 0 then
    return
  end
  how.numbering = how.numbering or found
  local evidence = other_labels(how.numbering, found, names) or other_order(how.numbering, found)
  if evidence then
    check.fail("%s: its masks seem to be numbered otherwise than the model's: %s. %s", cases.source,
      evidence, numbering.remedy(regions))
  end
end

return numbering
