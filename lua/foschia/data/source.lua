-- Some of a data set's cases as the kernel's source, from which it loads their images and masks.
local case_rows = require "foschia.data.rows"
local lists = require "foschia.base.lists"

local source = {}

---By row: a packed outline, in place of the true mask, or false for that mask. A row that is not
---there has neither.
---@alias foschia.Outlines table<integer, string|false>

---The outline of no lesion, on an image of any size.
source.NO_LESION = "\0"

---@param how foschia.Reading
---@return { name: string?, channel: integer? }[]
local function sequences_of(how)
  if not how.sequences then
    return { { channel = how.channel } }
  end
  return lists.map(how.sequences, function(sequence)
    return { name = sequence.name, channel = math.type(sequence.from) and sequence.from }
  end)
end

---@param cells any[]?
---@param row integer
---@return any nil for an empty one
local function cell_of(cells, row)
  return cells and cells[row] ~= "" and cells[row] or nil
end

---@param cases foschia.Cases
---@param row integer
---@param outlines foschia.Outlines?
---@return foschia.SourceCase
local function case_of(cases, row, outlines)
  local case = { cases.images and cases.images[row],
    table.unpack(cases.more_images and cases.more_images[row] or {}) }
  case.fault = cell_of(cases.faults, row)
  case.number = cases.from.cohort and case_rows.listed(cases, row)
  if outlines and outlines[row] ~= false then
    case.outline, case.label = outlines[row] or "", 1
  else
    local choice = cell_of(cases.mask_choices, row) or {}
    case.mask, case.label, case.layer = cell_of(cases.masks, row), choice.label, choice.layer
  end
  return case
end

---@param cases foschia.Cases
---@param rows integer[]
---@param outlines foschia.Outlines?
---@return foschia.Source
function source.of(cases, rows, outlines)
  local how = cases.reading
  return {
    cohort = cases.from.cohort,
    cases = lists.map(rows, function(row) return case_of(cases, row, outlines) end),
    sequences = sequences_of(how),
    regions = how.regions or { { labels = how.label } },
    any_colour = how.colour == "luma",
    perturbation = cases.perturbation,
    perturbation_seed = cases.perturbation_seed,
  }
end

---@param cases foschia.SourceCase[]
---@return string[] paths of their images and masks
---@return boolean are_all false if some are in memory
function source.paths(cases)
  local paths, are_all = {}, true
  for _, case in ipairs(cases) do
    for _, input in ipairs(lists.join(case, { case.mask })) do
      if type(input) == "string" then
        table.insert(paths, input)
      else
        are_all = false
      end
    end
  end
  return paths, are_all
end

return source
