-- What a pipeline predicts: classes, a number, survival, or masks. An outcome owns all that differs
-- between them, so that a study, a model file and a report need not know which it is.
local check = require "foschia.base.check"
local classes = require "foschia.outcome.classes"
local masks = require "foschia.outcome.masks"
local number = require "foschia.outcome.number"
local survival = require "foschia.outcome.survival"

---The right answer for each case, as plain data. Only its own outcome reads the other fields.
---@class foschia.Truth
---@field outcome string
---@field [string] any

---Folds get even shares of each stratum.
---@class foschia.Strata
---@field of_row integer[]
---@field names string[]? of strata that every fit must meet; without them they only balance folds

---@class foschia.Outcome
---@field main string the metric that stands for all: the higher the better, and at most 1
---@field findings string[] what a run of it finds; each is a file of report/findings/
---@field report_parts string[] in their order; each is a file of report/parts/
---Refuses cases that lack the outcome. `fitted` is a model's, which those must then fit.
---@field read fun(cases: foschia.Cases, fitted: foschia.Truth?): foschia.Truth
---@field strata fun(truth: foschia.Truth): foschia.Strata
---@field describe fun(truth: foschia.Truth): table its fields of a data set's entry in run.json
---@field metrics fun(truth: foschia.Truth): string[] those beside `main`
---@field range fun(truth: foschia.Truth, metric: string): number, number? its least and its most
---@field columns fun(truth: foschia.Truth): string[] of one prediction
---@field fields table<string, foschia.Validator> its own in a model file
---@field save fun(truth: foschia.Truth): table those fields
---@field load fun(fields: table): foschia.Truth
---@field is_of_images boolean? no learner predicts it

---Rows with what is known of them. A foschia.Prepared and a foschia.SharedData are both one.
---@class foschia.Sample
---@field truth foschia.Truth
---@field group integer[] shared by the rows that stay together
---@field patient integer[]?

---Rows that a model was not fitted on.
---@class foschia.HeldOutRows
---@field sample foschia.Sample
---@field rows integer[]
---@field coverage number? of the prediction sets
---@field calibration foschia.Calibration?
---@field threshold number? that the training rows chose for the first response

---What a model says of those rows.
---@class foschia.Response
---@field name string of the solution
---@field scores foschia.Scores
---@field answered foschia.Answered? of a saved model, which may decline

---How the responses did on the cases, or on the patients.
---@class foschia.Marked
---@field measures foschia.Measure[] for the patients, of the first response alone
---@field metrics foschia.Metrics[] of each response
---@field cells foschia.CsvColumn[][] of each response: its prediction of each row
---@field hits number[] what each row adds to the first response's main metric
---@field conformity foschia.Conformity? for calibration
---@field pooled any what the first response adds to its outcome's `pool`
---@field set_cells foschia.CsvColumn[]? the first response's prediction sets
---@field declined table<string, integer>? how many rows a saved model gave each marker

---Gathers held-out predictions, and turns them into what prediction sets need.
---@class foschia.Calibrator
---@field add fun(rows: integer[], cases: foschia.Marked, patients: foschia.Marked)
---@field add_scores fun(rows: integer[], scores: foschia.Scores)
---@field finish fun(): foschia.Calibration?

---A saved model's answers as rows of CSV, and as a recipe gets them.
---@class foschia.Listing
---@field columns string[]
---@field cells foschia.CsvColumn[] under those
---@field last_columns string[]? those that were asked for, which follow the reason
---@field last_cells (fun(): foschia.CsvColumn[])?
---@field fields fun(row: integer): table

---@class foschia.Answers
---Adds what only the outcome knows, and the rows that no rule covers.
---@field complete fun(of: foschia.Answered, rows: integer, by: foschia.Profile?): foschia.Answered
---Adds a rule base's type-reduced intervals, for an outcome whose scores do not hold them already.
---@field add_intervals fun(to: foschia.Answered, model: foschia.Model, features: foschia.Table)?
---@field of_patients fun(of_cases: foschia.Answered, cases_of: integer[][]): foschia.Answered
---@field listing fun(of: foschia.Answered, calibrated: table?, coverage: number?): foschia.Listing

---What all the fits of one model on a data set held out, of the cases or of the patients.
---@class foschia.Pooled
---@field sample foschia.Sample
---@field level "cases"|"patients"
---@field rows integer[][] that each fit held out
---@field parts any[] each fit's `pooled`

---@class foschia.PoolFindings
---@field estimates table<string, foschia.Estimate>? by metric
---@field tables table<string, table[]>? rows of `pool_headers`, but for the data set and the model

---About one level of a calibration.
---@class foschia.Calibrated
---@field is_whole fun(value: any): boolean
---@field warning fun(calibrated: table, coverage: number): string? if it rules nothing out

---An outcome that a learner predicts from a table. Its own words are in report/phrases/.
---@class foschia.TableOutcome: foschia.Outcome
---@field column string its name in a run's files
---@field further_columns string[]? of the truth, after that one
---@field noun string for one answer
---@field predicts string what a learner of it does predict
---@field asked_with string? how the user names its columns
---@field doubt string what an unknown value does to it
---@field baseline string the learner that makes the trivial guess, and its name in those files
---@field unranked string[] the metrics of which less is better, or that have a data set's own unit
---@field sizes string[] of a model, beyond those that all have
---@field tuning_metrics string[] those that may choose among candidates
---@field answers foschia.Answers
---@field sets foschia.Calibrated?
---@field patient_set_columns string[] of a prediction set beside a patient's prediction
---@field against_baselines string[] the metrics in which a model is compared with it
---@field set_metrics string[] those of prediction sets
---@field set_columns string[] of one prediction set
---@field breakdown { name: string, columns: string[] } the table of a fit's scores in detail
---@field break_down fun(truth: foschia.Truth, scored: foschia.Metrics): table[] its rows
---Takes the user's word on which value matters most.
---@field focus fun(truth: foschia.Truth, cases: foschia.Cases, positive: string)
---@field unite fun(truths: foschia.Truth[]) makes their predictions share one header
---@field known fun(truth: foschia.Truth): any[][] the rows' values in `column` and any further one
---@field attach fun(sample: foschia.Sample, features: foschia.Table) lets a learner see it
---@field refuse_leaks fun(subject: foschia.LeakSubject, tables: foschia.LeakTable[])
---The patients of some rows who can be scored, as the first row of each.
---@field patients fun(sample: foschia.Sample, rows: integer[]): integer[]
---@field tuning_metric fun(truth: foschia.Truth, rows: integer[]): string
---@field value fun(on: foschia.HeldOutRows, scores: foschia.Scores, metric: string): number
---@field mark fun(on: foschia.HeldOutRows, all: foschia.Response[]): foschia.Marked, foschia.Marked
---@field threshold? fun(truth: foschia.Truth, of: foschia.Scores, on: foschia.Table): number?
---What takes the held-out predictions of all a model's fits together.
---@field pool? fun(held_out: foschia.Pooled): foschia.PoolFindings
---@field pool_headers table<string, string[]>? of the tables that it gives
---The main metric of some rows from their mean hits, and its influence, if that is not their mean.
---@field of_hits? fun(sample: foschia.Sample, rows: integer[], hits: number[]): number, number[]
---@field calibrator fun(sample: foschia.Sample): foschia.Calibrator

local MEMBERS = { classes = classes, masks = masks, number = number, survival = survival }

---Those that a model file may name.
local outcomes = { names = { "classes", "masks", "number", "survival" } }

---@param holder { outcome: string } a truth, a plan, a model file or a run's record
---@return foschia.TableOutcome
function outcomes.of(holder)
  return MEMBERS[holder.outcome]
end

---@param holder { outcome: string }
---@param coverage number? that is asked of it
function outcomes.require_sets(holder, coverage)
  local outcome = outcomes.of(holder)
  if coverage and not outcome.sets then
    check.fail("%s has no prediction sets, so coverage= has no effect; remove it", outcome.predicts)
  end
end

---@param data foschia.Dataset
---@return string name of the outcome that it asks for
function outcomes.asked_by(data)
  local first = data.sources and data.sources[1] or {}
  if data.time or data.event or first.time then
    return "survival"
  end
  return (data.target or first.target) and "number" or "classes"
end

return outcomes
