local arguments = require "foschia.cli.arguments"
local common = require "foschia.cli.commands.common"
local companions = require "foschia.plugins.companions"
local csv = require "foschia.base.csv"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local failures = require "foschia.data.failures"
local images = require "foschia.verbs.images"
local lists = require "foschia.base.lists"
local plugins = require "foschia.plugins.plugins"
local progress = require "foschia.base.progress"
local tabular = require "foschia.data.tabular"
local terminal = require "foschia.cli.terminal"

---The columns that go before the extracted ones.
---@param data foschia.Dataset
---@param cases foschia.Cases
---@return string[] names
---@return (string|number)[][] cells of each
local function carried_columns(data, cases)
  local names, cells, named = {}, {}, tabular.named(cases)
  for _, column in ipairs {
    { "id", not data.image_file and cases.ids },
    { "patient", cases.patients },
    { "fold", cases.folds },
    { "class", cases.classes },
  } do
    if column[2] then
      names[#names + 1], cells[#cells + 1] = column[1], column[2]
    end
  end
  for column, name in ipairs(named and named:names() or {}) do
    ---@cast named foschia.Table
    names[#names + 1], cells[#cells + 1] = name, tabular.cells(named, column)
  end
  return names, cells
end

---@type foschia.Command
return {
  summary = "Write radiomic features as CSV.",
  declare = function(parser)
    parser:argument("words", "DATA, or IMAGE MASK; then name=value for any parameter of "
      .. "`foschia help radiomics`, or settings=FILE for a PyRadiomics parameter file. "
      .. "extractor=NAME chooses another extractor."):argname "DATA":args "+"
  end,
  run = function(given)
    local data = common.data_of(given.words)
    local extractor = common.configured_by_arguments("extractor", "radiomics")
    arguments.refuse_unread()
    local cases = images.open(data)
    dataset.refuse_unnamed_patients(cases) -- or the table would lose its patients
    local header, carried = carried_columns(data, cases)
    local has_header = false
    local remark = companions.of(plugins.find(extractor.kind, extractor.plugin)).remark
    if remark then
      progress.say("%s", remark(extractor.params))
    end
    local extracted = extraction.stream(cases, { extractor }, function(part, first)
      common.print_rows(part.features:rows(), function(position)
        local row = first + position - 1
        if part.failed[row] then
          return nil
        elseif not has_header then
          terminal.print(csv.row(lists.join(header, part.features:names())), "\n")
          has_header = true
        end
        local cells = lists.map(carried, function(column) return csv.cell(column[row]) end)
        cells[#cells + 1] = part.features:format_row(position)
        return table.concat(cells, ",")
      end)
    end)
    failures.refuse(cases, extracted, "the output lacks them")
  end,
}
