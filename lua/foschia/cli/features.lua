-- `foschia help FEATURE`, from the extractors' glossaries.
local glossary = require "foschia.explain.glossary"
local lists = require "foschia.base.lists"
local pages = require "foschia.cli.pages"

local features = {}

local MOST_IN_FULL = 3

---@param entry foschia.GlossaryEntry
---@param name string? as it was asked for, if that means this alone
---@return string
local function page(entry, name)
  local meaning = entry.meaning
  local title = name and entry.notes[1] and name or meaning.names[1]
  local others = lists.filter(meaning.names, function(other)
    return not title:lower():find(other:lower(), 1, true)
  end)
  return table.concat {
    ("%s: a feature of %s\n"):format(title, entry.source),
    pages.paragraph(table.concat(lists.join({ meaning.what }, entry.notes), " "), "  "), "\n",
    pages.list(lists.filter({
      { term = "High means", text = meaning.high },
      { term = "Unit", text = meaning.unit },
      { term = "Formula", text = meaning.formula },
      { term = "Also named", text = others[1] and table.concat(others, ", ") },
    }, function(line) return line.text end)),
    entry.family.about and "\n" .. pages.paragraph(entry.family.about, "  ") or "",
  }
end

---@param family foschia.FeatureFamily
---@param prefix string? only the names that start with it
---@return string
local function names_in(family, prefix)
  return table.concat(lists.map(family.features, function(meaning)
    return lists.find(meaning.names, function(name)
      return name:lower():find(prefix or "", 1, true) == 1
    end) or meaning.names[1]
  end), ", ")
end

---@param entries foschia.GlossaryEntry[]
---@return string
local function in_short(entries)
  return "Several features have that name; ask for one of them:\n"
    .. pages.list(lists.map(entries, function(entry)
      return { term = entry.meaning.names[1], text = entry.meaning.what }
    end))
end

---@param name string of a feature, or of a family of them
---@return string[] pages none if there is no such thing
function features.about(name)
  local found, of = glossary.find(name), glossary.family(name)
  return lists.join(found[MOST_IN_FULL + 1] and { in_short(found) }
    or lists.map(found, function(entry) return page(entry, not found[2] and name or nil) end),
    of and { ("%s: a family of features of %s\n%s\n%s"):format(name, of.source,
      pages.paragraph(of.family.about or "", "  "),
      pages.paragraph(names_in(of.family, name:lower() .. "_"), "  ")) })
end

---@param plugin foschia.Plugin an extractor
---@return string lines that name its features, or their families if they are many
function features.of(plugin)
  local families = glossary.of(plugin).families
  local all = table.concat(lists.map(families, function(family) return names_in(family) end), ", ")
  if all == "" then
    return ""
  elseif #all > 1000 and families[1].names[1] then
    all = table.concat(lists.map(families, function(family) return family.names[1] end), ", ")
  end
  return "\n" .. pages.paragraph(("`foschia help NAME` explains each of these: %s."):format(all),
    "  ")
end

return features
