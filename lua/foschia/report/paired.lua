-- Each model under each perturbation, paired with the one that the study is about.
local lists = require "foschia.base.lists"
local perturbations = require "foschia.data.perturbations"
local plain = require "foschia.base.plain"
local query = require "foschia.base.query"
local sample = require "foschia.statistics.sample"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

local paired = {}

local MOST_MODELS = 12

---@class foschia.PairedRow
---@field perturbation string its title
---@field model string
---@field score table an estimate; over many data sets, only their mean
---@field gap table? the leading model's score less this one's

---@param run foschia.RunFolder
---@param rows table[] with `metric`
---@return table[] rows without the scores under perturbations, which have their own table
function paired.unperturbed(run, rows)
  local is_perturbed = lists.positions(lists.map(run.record.perturbations or {}, function(one)
    return perturbations.metric(run.outcome.main, one.name)
  end))
  return lists.filter(rows, function(row) return not is_perturbed[row.metric] end)
end

---@param run foschia.RunFolder
---@param metric string
---@param lead string
---@param model string
---@return table?
local function gap_of(run, metric, lead, model)
  local row = verdicts.between(run:differences("comparison", { solution = "chosen",
    metric = metric }), lead, model)
  if row and run.datasets[2] then
    verdicts.with_leaders(run, { row })
  end
  return row and (row.first == lead and row or plain.merged(row, { first = lead, second = model,
    difference = 0 - row.difference, low = 0 - row.high, high = 0 - row.low }))
end

---@param run foschia.RunFolder with perturbations
---@return foschia.PairedRow[] rows first without any
---@return string lead the first of the planned pair, or else the first model
function paired.rows(run)
  local lead = run.record.planned and run.record.planned[1] or run:models()[1]
  local models = lists.distinct(lists.join({ lead }, run.record.planned, run:models()))
  local rows = {}
  for _, one in ipairs(lists.join({ {} }, run.record.perturbations)) do
    local metric = one.name and perturbations.metric(run.outcome.main, one.name) or run.main
    local title = one.name or "(none)"
    if one.cases and one.cases < run.datasets[1].rows then
      title = ("%s (%s)"):format(title, words.counted(one.cases, "case"))
    end
    for _, model in ipairs { table.unpack(models, 1, MOST_MODELS) } do
      local own = run:rows("estimates", { model = model, solution = "chosen", metric = metric })
      rows[#rows + 1] = { perturbation = title, model = model,
        score = own[2] and { mean = sample.mean(query.column(own, "mean")) } or own[1] or {},
        gap = gap_of(run, metric, lead, model) }
    end
  end
  return rows, lead
end

return paired
