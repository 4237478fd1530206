-- Estimates of the 95% Hausdorff distance, by patient. It is undefined where a lesion got no
-- outline, so every estimate carries the count of those. Millimetres and pixels are never averaged
-- together: each unit has rows of its own.
local estimates = require "foschia.statistics.estimates"
local lists = require "foschia.base.lists"
local masks = require "foschia.outcome.masks"
local plain = require "foschia.base.plain"
local query = require "foschia.base.query"
local sample = require "foschia.statistics.sample"

local hausdorff = { METRIC = "hd95" }

---The headers of a segmentation's tables.
hausdorff.HEADERS = {
  estimates = lists.join(estimates.HEADERS.estimates, { "unit", "patients", "lesions", "missed" }),
  comparison = lists.join(estimates.HEADERS.comparison, { "unit", "patients" }),
}

---The mean over the patients of each one's mean, where it is defined.
---@param rows { patient: string?, hd95: number? }[]
---@return table row with an interval if the patients are known and several
local function by_patient(rows)
  local defined = lists.filter(rows, function(row) return row.hd95 end)
  local means = lists.map(masks.of_each_patient(defined), function(own)
    return sample.mean(query.column(own, "hd95"))
  end)
  local are_patients = not lists.find(defined, function(row) return not row.patient end)
  return plain.merged(are_patients and estimates.of_sample(means) or { mean = sample.mean(means) },
    { solution = "chosen", metric = hausdorff.METRIC, patients = #means })
end

---@param rows table[]
---@return table[][] lesions the rows that have a true one, for each unit
local function by_unit(rows)
  return (query.grouped_by(lists.filter(rows, function(row) return row.hd95_unit end), "hd95_unit"))
end

---@param dataset string
---@param model string
---@param rows foschia.Segmented[]
---@return table[] rows of estimates.csv
function hausdorff.estimates(dataset, model, rows)
  return lists.map(by_unit(rows), function(lesions)
    local row = plain.without(by_patient(lesions), "p")
    row.dataset, row.model, row.unit = dataset, model, lesions[1].hd95_unit
    row.lesions, row.missed = #lesions, #query.where(lesions, "area", 0)
    row.low = row.low and row.low < 0 and 0.0 or row.low
    return row
  end)
end

---Each pair is compared on the cases that both outlined, or missing the hard ones would pay.
---@param names string[]
---@param all foschia.Segmented[][] of each, on the same cases
---@return table[] rows of comparison.csv
function hausdorff.differences(names, all)
  local found = {}
  for first = 1, #names do
    for second = first + 1, #names do
      local gaps = lists.map(all[first], function(row, position)
        local other = all[second][position].hd95
        return { patient = row.patient, hd95_unit = row.hd95_unit,
          hd95 = row.hd95 and other and row.hd95 - other }
      end)
      for _, lesions in ipairs(by_unit(gaps)) do
        local row = by_patient(lesions)
        row.first, row.second, row.unit = names[first], names[second], lesions[1].hd95_unit
        row.difference, row.mean = row.mean, nil
        found[#found + 1] = row
      end
    end
  end
  return found
end

return hausdorff
