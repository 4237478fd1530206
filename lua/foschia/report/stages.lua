-- A pipeline's stages as sentences of a methods section, in each plugin's own words. One that has
-- none, or whose recorded parameters no longer fit them, is described by its summary.
local answers = require "foschia.report.answers"
local companions = require "foschia.plugins.companions"
local design = require "foschia.report.design"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local network = require "foschia.plugins.network"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local words = require "foschia.base.words"

local stages = {}

---What a sentence may know of the data. What is not known is absent.
---@class foschia.DataFacts
---@field units string what stays whole when rows are drawn, in the plural
---@field classes integer the most of any data set
---@field outcome string? such as "classes", "number" or "survival"
---@field rows integer? the most of any data set, with any copies that a model learns from
---@field rows_per_feature integer? the least of any data set
---@field repeated boolean? some patient, or group of look-alike images, has several cases
---@field missing boolean? some value is
---@field spacing boolean? the images have one
---@field has_spreads boolean? the model that is described measures them, with `uncertainty`

---Around the text of a stage, where that is not a clause of its own.
local FRAMES = {
  filter = "images were filtered by %s",
  segmenter = "lesions were outlined by %s",
  extractor = "each image gave %s",
}
---Around a summary.
local PLAIN_FRAMES = {
  extractor = "each image gave the features of %s",
  selector = "features were selected by %s",
  transformer = "features were transformed by %s",
  learner = "the model was fitted by %s",
}
local MOST_ITEMS, MOST_CHARACTERS = 30, 200

---@param value any
---@return boolean
function stages.is_spec(value)
  return type(value) == "table" and type(value.plugin) == "string" and type(value.kind) == "string"
end

---@param value any a parameter that is not a plugin
---@return string
function stages.literal(value)
  if type(value) == "string" and value:find "^[.~]*/" then
    return value:match "([^/]*)/*$" -- the folders above a file can name people
  elseif value == "" or type(value) == "table" and not next(value) then
    return "none"
  elseif math.type(value) then
    return math.type(value) == "float" and ("%.12g"):format(value) or words.whole(value)
  elseif type(value) ~= "table" then
    return tostring(value)
  elseif value[1] ~= nil and type(value[1]) ~= "table" then
    return lists.excerpt(lists.map(value, stages.literal), MOST_ITEMS, ", ")
  end
  return words.shortened(native.json_encode(value), MOST_CHARACTERS)
end

---Turns each {name=value?this|that} and {name<other?this|that} into one of its branches.
---@param text string
---@param values table
---@return string
local function chosen(text, values)
  return (text:gsub("%b{}", function(mark)
    local name, sign, wanted, branches = mark:match "^{([%w_]+)([=<])([^?]*)%?(.*)}$"
    if not name then
      return mark
    end
    local outer = branches:gsub("%b{}", function(inner) return ("_"):rep(#inner) end)
    local bar, value = outer:find "|" or #outer + 1, values[name] == nil and "" or values[name]
    local is_met = tostring(value) == wanted or value == tonumber(wanted)
    if sign == "<" then
      is_met = (tonumber(value) or 0) < (tonumber(values[wanted] or wanted) or math.huge)
    end
    return chosen(is_met and branches:sub(1, bar - 1) or branches:sub(bar + 1), values)
  end))
end

---A plugin's words with their choices made: its script's, its companion's or its descriptor's.
---It raises an error if they do not fit the parameters.
---@param spec foschia.Spec
---@param about table the plugin, or what a run recorded of it
---@param facts foschia.DataFacts
---@return string?
function stages.text(spec, about, facts)
  local text = spec.params[about.roles.methods]
  if not text or text == "" then
    local write = companions.of(plugins.find(spec.kind, spec.plugin)).methods
    text = write and write(spec.params, facts) or about.methods
  end
  local values = plain.merged(facts, spec.params)
  text = text and chosen(text, values)
  for name in (text or ""):gmatch "{([^@-][^{}]*)}" do
    if values[name] == nil then
      error(("its methods ask for {%s}, which is not among its parameters"):format(name), 0)
    end
  end
  return text
end

---@class foschia.Wording
---@field page foschia.Page
---@field run foschia.RunFolder
---@field facts foschia.DataFacts
local Wording = {}
Wording.__index = Wording

---@param facts table some that hold for one model
---@return foschia.Wording
function Wording:with(facts)
  return setmetatable(plain.merged(self, { facts = plain.merged(self.facts, facts) }), Wording)
end

---@param spec foschia.Spec
---@return { summary: string?, methods: string?, roles: table<foschia.Role, string> }
function Wording:about(spec)
  return design.plugin(self.run, spec)
end

---@private
---@param text string
---@param values table
---@return string
function Wording:filled(text, values)
  return (text:gsub("{([@-]?)([^{}]+)}", function(mark, name)
    if mark == "@" then
      return self.page:cite(name)
    end
    return mark == "" and self:value(values[name]) or ""
  end))
end

---@param value any
---@return string
function Wording:value(value)
  if stages.is_spec(value) then
    return (self:phrase(value))
  elseif type(value) == "table" and value.kind == "network" then
    local worded = lists.filter(value.layers, function(entry)
      return self:about(entry.layer).methods
    end)
    return self:filled(network.methods(value), {}) .. (worded[1] and ", which held %s," or "")
      :format(words.listed(lists.map(worded, function(entry) return self:value(entry.layer) end)))
  end
  return stages.literal(value)
end

---The parameters that a text leaves out, but for those at their defaults. Without a text, all.
---@private
---@param spec foschia.Spec
---@param text string?
---@return string[] names
function Wording:unmentioned(spec, text)
  local roles, mentioned, told = self:about(spec).roles, {}, {}
  local unspoken = { roles.code, roles.derived, roles.hash, roles.methods, text and roles.script }
  for _, name in pairs(unspoken) do
    mentioned[name] = spec.params[name]
  end
  for name in (text or ""):gmatch "{%-?([%w_]+)}" do
    mentioned[name] = spec.params[name]
  end
  -- Alone, the mentioned ones may not be a valid whole.
  local usual = text and (native.resolve(spec.kind, { plugin = spec.plugin, params = mentioned })
    or native.resolve(spec.kind, spec.plugin))
  for _, name in ipairs(lists.sorted_keys(spec.params)) do
    local value = spec.params[name]
    local is_usual = usual and plain.encode { usual.params[name] } == plain.encode { value }
    if mentioned[name] == nil and not is_usual then
      told[#told + 1] = name
    end
  end
  return told
end

---@param spec foschia.Spec
---@return { text: string?, others: string[] } said its words, and the parameters that those omit
function Wording:said(spec)
  local about = self:about(spec)
  local function ask()
    local fits, text = pcall(stages.text, spec, about, self.facts)
    text = fits and text or nil
    return { text = text, others = self:unmentioned(spec, text) }
  end
  local recorded = (self.run.record.plugins or {})[spec.kind .. "." .. spec.plugin] or {}
  return answers.to(self.run, { spec.kind, spec.plugin, spec.params, recorded, self.facts },
    function() return plugins.find(spec.kind, spec.plugin) and ask() end) or ask()
end

---@private
---@param spec foschia.Spec
---@return string
---@return boolean is_known
function Wording:phrase(spec)
  spec.params = spec.params or {}
  local about, said = self:about(spec), self:said(spec)
  local text = said.text
  local phrase = text and self:filled(text, plain.merged(self.facts, spec.params))
    or ("the %s %s"):format(spec.kind, spec.plugin)
  local others = lists.map(said.others, function(name)
    return ("%s = %s"):format(name, self:value(spec.params[name]))
  end)
  if about.summary and not text then
    table.insert(others, 1, ("“%s”"):format(about.summary))
  end
  return phrase .. (others[1] and (" (%s)"):format(table.concat(others, "; ")) or ""), text ~= nil
end

---@param spec foschia.Spec
---@return string clause with no capital and no full stop
function Wording:clause(spec)
  local phrase, is_known = self:phrase(spec)
  phrase = phrase .. (spec.loan and ". It was borrowed from another study, and kept frozen" or "")
  return (not is_known and PLAIN_FRAMES[spec.kind] or FRAMES[spec.kind] or "%s"):format(phrase)
end

---Every parameter of a stage and of the plugins within it.
---@param spec foschia.Spec
---@param rows string[][] gains a plugin's name and its parameters
function Wording:list(spec, rows)
  local roles, own, nested = self:about(spec).roles, {}, {}
  for _, name in ipairs(lists.sorted_keys(spec.params or {})) do
    local value = spec.params[name]
    if stages.is_spec(value) then
      nested[#nested + 1], value = value, value.plugin
    elseif type(value) == "table" and value.kind == "network" then
      value = value.hub or value.name
    end
    if name ~= roles.code and name ~= roles.derived and name ~= roles.methods then
      own[#own + 1] = ("%s = %s"):format(name, stages.literal(value))
    end
  end
  rows[#rows + 1] = { spec.kind .. "." .. spec.plugin, table.concat(own, "; ") }
  for _, inner in ipairs(nested) do
    self:list(inner, rows)
  end
end

---@param page foschia.Page
---@param run foschia.RunFolder
---@return foschia.Wording
function stages.wording(page, run)
  local facts = { classes = 0, outcome = run.record.outcome, units = "patients (where known)",
    spacing = (run.datasets[1].reading or {}).has_spacing }
  for _, data in ipairs(run.datasets) do
    facts.classes = math.max(facts.classes, #(data.classes or {}))
  end
  if run.record.verb ~= "evaluate" then -- whose data is not what its model was fitted on
    facts.units, facts.rows = design.units(run.datasets[1]), 0
    facts.repeated = lists.find(run.datasets, function(data)
      return (data.patient_count or (data.lookalikes or {}).groups or data.rows) < data.rows
    end) ~= nil
    for _, data in ipairs(run.datasets) do
      facts.rows = math.max(facts.rows, data.rows)
      facts.rows_per_feature =
        math.min(facts.rows_per_feature or data.rows, data.rows // (data.features or data.rows))
    end
    if run:has "cases.csv" then
      facts.missing = run:rows "missing"[1] ~= nil
    end
  end
  return setmetatable({ page = page, run = run, facts = facts }, Wording)
end

return stages
