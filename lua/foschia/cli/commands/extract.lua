local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local common = require "foschia.cli.commands.common"
local companions = require "foschia.plugins.companions"
local csv = require "foschia.base.csv"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local failures = require "foschia.data.failures"
local images = require "foschia.verbs.images"
local lists = require "foschia.base.lists"
local plugins = require "foschia.plugins.plugins"
local query = require "foschia.base.query"
local tabular = require "foschia.data.tabular"
local terminal = require "foschia.cli.terminal"

---@alias foschia.CarriedColumn { name: string, cells: (string|number)[] }

---They go before the extracted features.
---@param data foschia.Dataset
---@param cases foschia.Cases
---@return foschia.CarriedColumn[]
local function role_columns(data, cases)
  return lists.filter({
    { name = "id", cells = not data.image_file and cases.ids },
    { name = "patient", cells = cases.patients },
    { name = "fold", cells = cases.folds },
    { name = cases.target or "class", cells = cases.classes },
    { name = cases.event and cases.event.name, cells = cases.events },
  }, function(column) return column.cells end)
end

---The data's own features go after the extracted ones, as a fit has them.
---@param cases foschia.Cases
---@return foschia.CarriedColumn[]
local function named_columns(cases)
  local named = tabular.named(cases)
  return named and lists.map(named:names(), function(name, column)
    return { name = name, cells = tabular.cells(named, column) }
  end) or {}
end

---@param columns foschia.CarriedColumn[]
---@param row integer
---@return string[]
local function cells_of(columns, row)
  return lists.map(columns, function(column) return csv.cell(column.cells[row]) end)
end

---This reads no image, so it asks as for 2D ones. An extractor may refuse those and suit the data.
---@param extractor foschia.Spec
local function refuse_if_it_only_draws(extractor)
  local is_open, columns = pcall(extraction.columns, { extractor })
  if is_open and columns:picture_side() and not columns:names()[1] then
    check.fail("extractor.%s only draws a picture for a network, so it has no features to write. "
      .. "Choose another, as in extractor=radiomics; a recipe gets pictures from fos.extract",
      extractor.plugin)
  end
end

---@param extractor foschia.Spec
local function refuse_arguments_of_maps(extractor)
  for _, plugin in pairs(plugins.used_by(extractor, {})) do
    local name = lists.find(companions.of(plugin).of_maps or {}, function(name)
      return arguments.typed[name] ~= nil
    end)
    if name then
      check.fail("%s= changes only maps, and extract measures each region as a whole. Remove it, "
        .. "or use `foschia maps`", name)
    end
  end
end

---@param words any[] the command's
---@return foschia.Spec[] stages
---@return foschia.Cases
---@return foschia.CarriedColumn[] before the extracted features
---@return foschia.CarriedColumn[] after them
local function open(words)
  local data = common.data_of(words)
  local extractors = common.several_by_arguments("extractor", images.USUAL_EXTRACTOR)
  local outlines = arguments.take "outlines"
  arguments.refuse_unread()
  for _, extractor in ipairs(extractors) do
    refuse_arguments_of_maps(extractor)
    refuse_if_it_only_draws(extractor)
  end
  local stages, cases = images.open_for_extractors(data, extractors, outlines)
  dataset.refuse_unnamed_patients(cases) -- or the table would lose its patients
  local before, after = role_columns(data, cases), named_columns(cases)
  for _, extractor in ipairs(extractors) do
    common.state_settings(extractor)
  end
  return stages, cases, before, after
end

return {
  open = open,
  summary = "Write radiomic or other features as CSV.",
  declare = function(parser)
    parser:argument("words", "The images, or IMAGE MASK for one; then any of these, or any "
      .. "parameter of `foschia help radiomics`."):argname "DATA":args "+"
  end,
  settings = { { "settings=FILE", "Takes the parameters from a PyRadiomics parameter file." },
    { "extractor=NAME,...", "Other extractors. `foschia fit` learns from radiomics,context." },
    "label", "regions", "sequences", "outlines" },
  examples = { "foschia extract scan.nii.gz mask.nii.gz",
    "foschia extract cohort.csv images=original,wavelet > features.csv" },
  run = function(given)
    local stages, cases, before, after = open(given.words)
    local has_header = false
    local extracted = extraction.stream(cases, stages, function(part, first)
      common.print_rows(part.features:rows(), function(position)
        local row = first + position - 1
        if part.failed[row] then
          return nil
        elseif not has_header then
          terminal.print(csv.row(lists.join(query.column(before, "name"), part.features:names(),
            query.column(after, "name"))), "\n")
          has_header = true
        end
        return table.concat(lists.join(cells_of(before, row),
          { part.features:format_row(position) }, cells_of(after, row)), ",")
      end)
    end)
    failures.refuse(cases, extracted, "the output lacks them")
  end,
}
