local common = require "foschia.commands.common"
local csv = require "foschia.csv"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local files = require "foschia.files"
local lists = require "foschia.lists"
local verbs = require "foschia.verbs"

---@type foschia.Command
return {
  summary = "Write radiomic features as CSV.",
  declare = function(parser)
    parser:argument("words", "DATA, or IMAGE MASK; then name=value for any parameter of "
      .. "`foschia help radiomics`."):argname "DATA":args "+"
  end,
  run = function(given)
    local data = common.data_of(given.words)
    local extractor = common.configured_by_arguments("extractor", "radiomics")
    local cases = verbs.open_images(data)
    dataset.refuse_unnamed_patients(cases) -- or the table would lose its patients
    local extracted = extraction.run(cases, { extractor })

    local header, carried = {}, {}
    for _, column in ipairs {
      { "id", not data.image and cases.ids },
      { "patient", cases.patients },
      { "fold", cases.folds },
      { "class", cases.classes },
    } do
      if column[2] then
        header[#header + 1], carried[#carried + 1] = column[1], column[2]
      end
    end
    if #extracted.failures < cases.count then
      files.print(csv.row(lists.join(header, extracted.features:names())), "\n")
    end
    common.print_rows(cases.count, function(row)
      local cells = lists.map(carried, function(column) return csv.cell(column[row]) end)
      cells[#cells + 1] = extracted.features:format_row(row)
      return not extracted.failed[row] and table.concat(cells, ",") or nil
    end)
    extraction.refuse_failures(cases, extracted, "the output lacks them")
  end,
}
