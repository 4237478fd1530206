-- What a feature's name means. The words are those of the extractors' companions; this knows only
-- that the names of a sequence and of a region may come first.
local captions = require "foschia.explain.captions"
local companions = require "foschia.plugins.companions"
local extraction = require "foschia.data.extraction"
local lists = require "foschia.base.lists"
local outlining = require "foschia.data.outlining"
local plugins = require "foschia.plugins.plugins"
local words = require "foschia.base.words"

local glossary = {}

---@class foschia.FeatureMeaning
---@field names string[] those after the first are other names of the same
---@field what string sentences
---@field formula string?
---@field unit string?
---@field high string? what a high value means

---@class foschia.FeatureFamily
---@field names string[] a feature whose name starts with one is also found without it
---@field about string? sentences that hold for all of them
---@field features foschia.FeatureMeaning[]

---`unwrap` gets a name in lower case. If the extractor added to another name, as for a filter, it
---returns that name, and a sentence on what it added.
---@class foschia.FeatureGlossary
---@field families foschia.FeatureFamily[]
---@field unwrap? fun(name: string): string?, string?

---@class foschia.GlossaryEntry
---@field meaning foschia.FeatureMeaning
---@field family foschia.FeatureFamily
---@field source string what gives it
---@field notes string[] on what stands around its name

local MOST_BYTES = 256 -- of a name

---@type foschia.FeatureFamily
local OF_A_SEGMENTER = { names = {}, features = { { names = { outlining.CERTAINTY },
  what = "How sure a segmenter that has learnt is that it found a lesion.",
  unit = "none, from 0 to 1", high = "a lesion that it saw clearly" } } }

---An extractor whose companion says nothing may still caption the features that it gives by
---default.
---@param plugin foschia.Plugin
---@return foschia.FeatureGlossary
local function captioned(plugin)
  local _, features = pcall(function()
    local stages = { plugins.configure(plugin.kind, plugin.name) }
    local names = extraction.columns(stages):names()
    local found = captions.of(stages, {}, nil, names)
    return lists.map(names, function(name)
      local caption = found[name] or {}
      return { names = { name }, unit = caption.unit, what = caption.label
        and words.capitalised(caption.label) .. "." or "Its extractor does not describe it." }
    end)
  end)
  return { families = { type(features) == "table" and { names = {}, features = features } or nil } }
end

---@type table<foschia.Plugin, foschia.FeatureGlossary>
local loaded = {}

---@param plugin foschia.Plugin an extractor
---@return foschia.FeatureGlossary
function glossary.of(plugin)
  local own = companions.of(plugin).glossary
  loaded[plugin] = loaded[plugin] or own and own() or captioned(plugin)
  return loaded[plugin]
end

---@class foschia.GlossaryIndex
---@field by_name table<string, foschia.GlossaryEntry[]> in lower case
---@field by_ending table<string, foschia.GlossaryEntry[]> without the family's name
---@field families table<string, { family: foschia.FeatureFamily, source: string }>
---@field names string[] of features and families, as they are spelt
---@field unwrappers function[]

---@type foschia.GlossaryIndex?
local built

---@return foschia.GlossaryIndex
local function index()
  if built then
    return built
  end
  local made = { by_name = {}, by_ending = {}, families = {}, names = {}, unwrappers = {} }
  ---@param family foschia.FeatureFamily
  ---@param source string
  local function add(family, source)
    for _, name in ipairs(family.names) do
      made.families[name:lower()] = { family = family, source = source }
      table.insert(made.names, name)
    end
    for _, meaning in ipairs(family.features) do
      local entry = { meaning = meaning, family = family, source = source, notes = {} }
      for _, name in ipairs(meaning.names) do
        local key, first, ending = name:lower(), name:match "^([^_]+)_(.+)$"
        made.by_name[key] = lists.join(made.by_name[key], { entry })
        table.insert(made.names, name)
        if lists.positions(family.names)[first] then
          made.by_ending[ending:lower()] = lists.join(made.by_ending[ending:lower()], { entry })
          table.insert(made.names, ending)
        end
      end
    end
  end
  for _, plugin in ipairs(plugins.named "extractor") do
    made.unwrappers[#made.unwrappers + 1] = glossary.of(plugin).unwrap
    for _, family in ipairs(glossary.of(plugin).families) do
      add(family, "extractor." .. plugin.name)
    end
  end
  add(OF_A_SEGMENTER, "a segmenter")
  built = made
  return made
end

---@param name string in lower case
---@param notes string[] on what has been taken off it
---@param is_loose boolean whether it may lack its family's name
---@return foschia.GlossaryEntry[]
local function unwrapped(name, notes, is_loose)
  local all = index()
  local found = lists.distinct(lists.join(all.by_name[name], is_loose and all.by_ending[name]))
  for _, unwrap in ipairs(found[1] and {} or all.unwrappers) do
    local inner, note = unwrap(name)
    local within = inner and inner ~= name and unwrapped(inner, lists.join(notes, { note }),
      is_loose)
    if within and within[1] then
      return within
    end
  end
  return lists.map(found, function(entry)
    return { meaning = entry.meaning, family = entry.family, source = entry.source, notes = notes }
  end)
end

---@param name string in any case
---@return foschia.GlossaryEntry[] entries several, if it is a name that several features end in
function glossary.find(name)
  if #name > MOST_BYTES then
    return {}
  end
  local lower = name:lower()
  local found = unwrapped(lower, {}, true)
  local exact =
    lists.filter(found, function(entry) return lists.positions(entry.meaning.names)[name] end)
  if found[1] then
    return exact[1] and exact or found
  end
  for last, at in lower:gmatch "([^_]*)()_" do
    local note = ("The prefix '%s' names the sequence or the region that is measured, or both.")
      :format(name:sub(1, at - 1))
    local before = index().families[last]
    -- In glcm_elongation, the first word is no region.
    found = lists.filter(unwrapped(lower:sub(at + 1), {}, false), function(entry)
      return entry.notes[1] or not before or before.source == entry.source
    end)
    for _, entry in ipairs(found) do
      entry.notes = lists.join(entry.notes, { note })
    end
    if found[1] then
      return found
    end
  end
  return {}
end

---@param name string
---@return { family: foschia.FeatureFamily, source: string }?
function glossary.family(name)
  return index().families[name:lower()]
end

---@return string[] names of the features and their families, with nothing around them
function glossary.names()
  return lists.distinct(index().names)
end

return glossary
