-- A study: cases, pipelines and a split give scores and estimates. It reads no arguments and writes
-- no files. An evaluation is a study whose pipelines are fitted already.
local analysis = require "foschia.study.analysis"
local baselines = require "foschia.study.baselines"
local evaluation = require "foschia.study.evaluation"
local fitting = require "foschia.study.fitting"
local memory = require "foschia.base.memory"
local preparation = require "foschia.study.preparation"
local tables = require "foschia.study.tables"

---Where a study hands what is too bulky to return. run/run.lua is the one there is.
---@class foschia.Recorder
---@field path string? of its folder, if it has one
---@field write fun(self: foschia.Recorder, name: string, text: string) a whole file
---@field keep fun(self: foschia.Recorder, name: string, bytes: string) one that a model needs
---@field append fun(self: foschia.Recorder, name: string, ...: string|foschia.Writer)
---@field place fun(self: foschia.Recorder, name: string): string a path that a worker may write to
---@field spool fun(): foschia.Spool
---@field journal fun(self: foschia.Recorder): foschia.Journal

---@class foschia.Fit
---@field task foschia.Task
---@field result foschia.FitResult
---@field model foschia.KeptModel? of a fit on all rows

---@class foschia.Study
---@field plan foschia.Plan
---@field prepared foschia.Prepared[]
---@field fits foschia.Fit[]
---@field rows table<string, table[]> of each table that is not bulky, by column

local study = {}

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param recorder foschia.Recorder
---@return foschia.Study
function study.run(plan, prepared, recorder)
  for _, on in ipairs(prepared) do
    preparation.settle(on)
  end
  local fits, written = {}, tables.start(plan, prepared, recorder)
  local waiting <close> = recorder.spool()
  local add_evidence, conclude = analysis.start(plan, prepared, waiting)
  ---@param fit foschia.Fit
  local function collect(fit)
    local rows = prepared[fit.task.dataset].cases.count
    memory.tidy(rows)
    if fit.task.fold > 0 then
      add_evidence(fit)
    end
    written:add(fit)
    memory.tidy(rows)
    fits[#fits + 1] = fit.task.arm and fit
  end
  local models = prepared[1].saved and evaluation or fitting
  models.run(plan, prepared, recorder, collect)
  baselines.run(plan, prepared, collect)
  return { plan = plan, prepared = prepared, fits = fits, rows = written:finish(conclude()) }
end

return study
