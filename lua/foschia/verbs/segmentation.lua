-- The verbs whose pipelines end in masks: segment and compare_segmenters.
local brief = require "foschia.report.brief"
local builds = require "foschia.cache.builds"
local case_rows = require "foschia.data.rows"
local check = require "foschia.base.check"
local failures = require "foschia.data.failures"
local file_names = require "foschia.base.file_names"
local files = require "foschia.base.files"
local hausdorff = require "foschia.outcome.masks.hausdorff"
local images = require "foschia.verbs.images"
local index_writer = require "foschia.data.index_writer"
local lists = require "foschia.base.lists"
local masks = require "foschia.data.masks"
local multiplicity = require "foschia.statistics.multiplicity"
local named_outlines = require "foschia.verbs.outlines"
local native = require "foschia.native"
local options = require "foschia.verbs.options"
local outlines = require "foschia.study.outlines"
local outlining = require "foschia.data.outlining"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local query = require "foschia.base.query"
local reading = require "foschia.data.reading"
local record = require "foschia.run.record"
local runs = require "foschia.run.run"
local summary = require "foschia.report.summary"
local task_keys = require "foschia.study.task_keys"

local segmentation = {}

---Outlines the cases, with a mask and an overlay for each if the run has a folder.
---@param run foschia.Run
---@param data foschia.Dataset
---@param cases foschia.Cases its own
---@param plan foschia.OutlinePlan
---@return foschia.Outlined
local function outline(run, data, cases, plan)
  local into = run.path and { names = file_names(cases.ids),
    masks = files.folder_of(run:place "masks/"), overlays = files.folder_of(run:place "overlays/") }
  local done = outlines.run(cases, plan, run:journal(), into)
  done.data = data
  if into and not done.rows[1] then -- so that the folder will do for the next attempt
    os.remove(into.masks)
    os.remove(into.overlays)
  end
  return done
end

---Lists each image with the mask that was found for it, as data for any command. An empty mask has
---no features, so its case is left out.
---@param run foschia.Run
---@param done foschia.Outlined
---@return integer count of those that it lists
local function write_index(run, done)
  local rows, found = {}, {}
  for position, one in ipairs(done.rows) do
    if one.area > 0 then
      rows[#rows + 1], found[#found + 1] = done.kept[position], run:place(one.mask)
    end
  end
  if rows[1] then
    local cases = case_rows.subset(done.cases, rows)
    -- The labels that were asked for are those of the true masks.
    cases.masks, cases.reading = found, plain.without(cases.reading, "label", "regions")
    run:write("index.csv", index_writer.text(cases, done.data, files.absolute(run.path)))
  end
  return #rows
end

---@param run foschia.Run
---@param done foschia.Outlined
---@param hinted integer
---@param fields table of its record
---@param scores { estimates: table[], comparison: table[]? }? by default, its mean Dice and HD95
---@param invocation foschia.Invocation
---@return string summary
---@return foschia.Findings
local function write(run, done, hinted, fields, scores, invocation)
  local dice, data = outlines.estimate(done, "segmenter", "dice"), done.cases
  local held = plain.merged(scores or { estimates = dice
    and lists.join({ dice }, hausdorff.estimates(data.name, "segmenter", done.rows)) })
  local headers = plain.merged(hausdorff.HEADERS)
  held.segmentation, headers.segmentation = done.rows, outlines.header(done)
  for name, header in pairs(headers) do
    if held[name] then
      run:write_table(name, header, held[name])
    end
  end
  if run.path and case_rows.image_files(data) then
    fields.indexed = write_index(run, done)
  end
  local clear = query.where(done.rows, "true_area", 0)
  fields.outcome, fields.datasets = done.truth.outcome, {
    plain.merged(record.of_cases(data, done.truth),
      { hinted = hinted, split = done.folds and { method = done.folds.method,
        folds = done.folds.names, leaks = done.folds.leaks },
      channel = reading.first_channel(data.reading),
      with_lesion = dice and dice.patients, without_lesion = clear[1] and { cases = #clear,
        outlined = #lists.filter(clear, function(row) return row.area > 0 end) } }) }
  return run:conclude(record.new("segment", invocation, fields), held)
end

---@param done foschia.Outlined
---@param run foschia.Run
local function refuse_failures(done, run)
  failures.refuse(done.cases, done, run.path and "the results lack them" or "there is no result")
end

---@class foschia.SegmentOptions
---@field data foschia.Dataset
---@field segmenter foschia.Spec? fos.segmenter.fuzzy() by default
---@field model string|foschia.KeptModel|nil whose segmenter to use instead, or "cheng2015"
---@field filters foschia.Spec[]? applied first
---@field split foschia.Split? for a segmenter that learns
---@field out string|boolean|nil a folder for the files, or true for a run folder; otherwise none
---@field quiet boolean?

---@param given foschia.SegmentOptions
---@return foschia.Spec[] stages
---@return foschia.Cases
local function stages_and_cases(given)
  if not given.model then
    local segmenter = given.segmenter or plugins.configure("segmenter", outlining.USUAL_SEGMENTER)
    local cases = images.open(given.data)
    if cases.reading.sequences and cases.reading.sequences[2] and given.data.sequences
      and not native.segmenter_learns(segmenter) then
      check.fail("segmenter.%s outlines a lesion on one sequence. Name only that one, such as "
        .. "FLAIR", segmenter.plugin)
    end
    return lists.join(given.filters, { segmenter }), cases
  elseif given.segmenter or given.filters then
    check.refuse("model", "a model brings its own segmenter and filters; name one or the other")
  end
  return images.open_for_segmenter(given.data, given.model)
end

---What lets training carry on in its folder, until the run is finished.
---@param cases foschia.Cases
---@param plan foschia.OutlinePlan
---@param out string|boolean|nil
---@return (fun(): foschia.Identity)?
local function identity_of(cases, plan, out)
  if not plan.folds or type(out) == "string" and files.mode(out .. "/run.json") then
    return nil
  end
  return function()
    return { options = native.key(plain.encode { plan.pipeline, plan.seed }),
      data = native.key(plain.encode { cases.ids, plan.folds, plan.source:images().image_hashes }),
      weights = native.key(plain.encode(task_keys.of_weights {
        name = "segmenter", candidates = { { pipeline = plan.pipeline } } })),
      build = builds.behind(plan.pipeline) }
  end
end

---@param given foschia.SegmentOptions
---@param invocation foschia.Invocation?
---@return foschia.Segmented[] rows
---@return string? folder
function segmentation.segment(given, invocation)
  given = options.checked("segment", given, { "data", "filters", "out", "quiet" },
    { segmenter = check.made_by "segmenter", model = named_outlines.validator,
      split = check.made_by "split" })
  invocation = invocation or {}
  runs.check(given.out, invocation)
  local stages, cases = stages_and_cases(given)
  local whole = pipeline.on_images("fos.segment", stages)
  local hinted = masks.count_hints(cases, pipeline.last(whole))
  local plan = outlines.plan(cases, whole,
    { seed = invocation.seed, split = given.split, final = given.out and true })
  local run <close> =
    runs.open(given.out, "segment", invocation, identity_of(cases, plan, given.out))
  local done = outline(run, given.data, cases, plan)
  if run.path and done.rows[1] then
    local saved = done.fitted and outlines.model_files(done, plan, "model.json") or {}
    for name, bytes in pairs(saved) do
      run:write(name, bytes)
    end
    local models = { segmenter = { stages = record.of_stages(whole) } }
    local text, found = write(run, done, hinted, { models = models }, nil, invocation)
    run:report()
    if plan.folds then
      run:mark_done {}
    end
    if invocation.on_results and not given.quiet then
      invocation.on_results { brief = brief.of(found), summary = text, folder = run.path,
        beside = done.fitted and "beside masks/, overlays/ and a model"
          or "beside masks/ and overlays/" }
    end
  end
  refuse_failures(done, run)
  return done.rows, run.path
end

---@class foschia.SegmentersOptions
---@field data foschia.Dataset
---@field segmenters table<string, foschia.Spec>
---@field into string? a study's folder, which gains `segmentation/` and shows it in its report
---@field show string? whose masks and overlays go there; by default the first by name
---@field planned string[]? the two segmenters whose comparison was planned
---@field quiet boolean?

---@param given foschia.SegmentersOptions
---@return string[] names
---@return string shown
local function names_of(given)
  for name, segmenter in pairs(next(given.segmenters) and given.segmenters or { false }) do
    if type(name) ~= "string" or not check.made_by("segmenter").accepts(segmenter) then
      check.refuse("segmenters", "fos.compare_segmenters: segmenters must be named, as in "
        .. "segmenters = { type2 = fos.segmenter.fuzzy() }")
    end
  end
  local names = lists.sorted_keys(given.segmenters)
  check.options("fos.compare_segmenters", { show = given.show }, { show = check.one_of(names) })
  multiplicity.check_planned("fos.compare_segmenters", given.planned, names)
  return names, given.show or names[1]
end

---Segmenters against true masks, and against each other.
---@param given foschia.SegmentersOptions
---@param invocation foschia.Invocation?
---@return { estimates: table[], comparison: table[], summary: string, folder: string?,
---  brief: foschia.Brief }
function segmentation.compare(given, invocation)
  given = options.checked("compare_segmenters", given, { "data", "quiet" },
    { segmenters = check.required(check.table), into = check.text, show = check.text,
      planned = multiplicity.pair })
  invocation = invocation or {}
  local names, shown = names_of(given)
  local cases, study, models = images.open(given.data), runs.reopen(given.into), {}
  local hinted, run = masks.count_hints(cases, given.segmenters[shown]), study:within "segmentation"
  ---@param name string
  ---@return foschia.Outlined
  local function score(name)
    local own = name == shown and run or runs.open(false, name)
    local whole = pipeline.on_images("fos.compare_segmenters", { given.segmenters[name] })
    local done = outline(own, given.data, cases, outlines.plan(cases, whole, invocation))
    models[name] = { stages = whole.stages }
    refuse_failures(done, own)
    for _, row in ipairs(done.rows) do
      if row.true_area and not row.patient then
        check.fail("case %s has no patient, and segmenters are compared by patient. Fill in the "
          .. "column 'patient'", row.id)
      end
    end
    return done
  end
  local of_shown = score(shown)
  local is_scored = (outlines.estimate(of_shown, shown, "dice") or {}).low ~= nil
  local found = outlines.compare(names, lists.map(names, function(name)
    return name ~= shown and is_scored and score(name) or of_shown
  end), given.planned)
  local _, findings = write(run, of_shown, hinted,
    { models = models, shown = shown, planned = given.planned }, is_scored and found or nil,
    invocation)
  study:report()
  return { estimates = found.estimates, comparison = found.comparison, folder = run.path,
    brief = brief.of(findings),
    summary = "\n" .. table.concat(summary.sections(findings.topics.segmenters), "\n") }
end

return segmentation
