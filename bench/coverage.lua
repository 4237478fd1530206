-- How often prediction sets hold the true class of unseen patients. Each try fits on some of the
-- patients of a CSV file, saves the model, and evaluates it on the others.
--   foschia run bench/coverage.lua data=FILE [learner=compact] [tries=20] --out FOLDER
local csv = require "foschia.base.csv"
local dataset = require "foschia.data.dataset"
local files = require "foschia.base.files"
local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local sample = require "foschia.statistics.sample"

local args = fos.args { data = "", learner = "compact", tries = 20, share = 0.7, asked = 0.9 }
local cases = dataset.open(fos.dataset(args.data))
local model = fos.pipeline(lists.join({ fos.extractor.radiomics(), fos.extractor.context() },
  args.learner == "rcs" and { fos.selector.tree() }, { fos.learner[args.learner]() }))

---@param keep fun(row: integer): boolean
---@return foschia.Dataset
local function part(keep)
  local sheet, path = assert(cases.from.columns, "data= must be a CSV file"), os.tmpname()
  local lines = lists.map(lists.filter(lists.range(cases.count), keep), function(row)
    return csv.row(lists.map(sheet.names, function(_, column)
      local paths = column == sheet.role.image and cases.images
        or column == sheet.role.mask and cases.masks
      return paths and files.absolute(paths[row]) or (sheet:cell(row, column))
    end))
  end)
  files.write(path, csv.row(sheet.names) .. "\n" .. table.concat(lines, "\n"))
  return fos.dataset(path)
end

local found = { test_accuracy = {}, set_coverage = {}, set_size = {} }
for try = 1, args.tries do
  local patients = lists.distinct(cases.patients)
  native.shuffle(patients, try)
  local turn, training_count = lists.positions(patients), args.share * #patients
  local training = part(function(row) return turn[cases.patients[row]] <= training_count end)
  local test = part(function(row) return turn[cases.patients[row]] > training_count end)
  local study = fos.fit { data = training, model = model, seed = try, quiet = true }
  local scored =
    fos.evaluate { model = study.model, data = test, coverage = args.asked, quiet = true }
  for _, row in ipairs(scored.estimates) do
    table.insert(found[row.metric] or {}, row.mean)
  end
  os.remove(training.path)
  os.remove(test.path)
end
for _, metric in ipairs(lists.sorted_keys(found)) do
  local mean, variance = sample.moments(found[metric])
  print(("%-14s %.3f ± %.3f, least %.3f"):format(metric, mean, math.sqrt(variance),
    math.min(table.unpack(found[metric]))))
end
