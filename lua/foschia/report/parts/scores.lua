-- Each model's test scores: by case, by patient, on other splits and on an external set.
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local lists = require "foschia.base.lists"
local plain = require "foschia.base.plain"

---A topic by case and by patient, and then its tables for the external set.
---@param page foschia.Page
---@param found foschia.Findings
---@param topic string
local function show_views(page, found, topic)
  local by_patient = "patient_" .. topic
  page:show(found.topics[topic])
  page:show(found.topics[by_patient])
  for _, view in ipairs(found.test and { { topic, "case" }, { by_patient, "patient" } } or {}) do
    page:show(lists.map(found.test.topics[view[1]] or {}, function(finding)
      if type(finding) == "string" then
        return "In the external test: " .. finding
      end
      return plain.merged(plain.without(finding, "note"), {
        name = ("%s external by %s"):format(finding.name:gsub(" by patient", ""), view[2]),
        caption = "External test. " .. finding.caption })
    end))
  end
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_sizes(run, page)
  local rows = lists.map(run:models(), function(model)
    local results = run:rows("results", { model = model, solution = "chosen" })
    return lists.join({ model }, estimates.sizes(run, results))
  end)
  page:table { name = "sizes", rows = rows, header = lists.join({ "Model" }, estimates.SIZES),
    caption = ("%s and size%s.%s"):format(run.main_title,
      run.record.verb == "evaluate" and "" or " of the chosen solutions: mean ± SD over all fits",
      run.record.plugins["learner.forest"]
        and " A forest's rules are its leaves, and its conditions are its splits." or "") }
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_own_split(run, page)
  local own = run:has "splits.txt" and run:within "study-2"
  if own then
    page:heading "The data's own split"
    page:show(estimates.by_split(run.outcome, run:beside_baselines "estimates",
      own:beside_baselines "estimates", own.datasets[1].split.leaks))
    page:say "study-2/report.html has the rest of that study."
  end
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
return function(run, page, found)
  local test, scored = run.test, design.scored(run)
  if not scored then
    page:section(run.phrases.sets)
    page:show(found.topics.sets)
    return
  end
  page:section "Scores"
  if run.datasets[2] then
    page:show(found.topics.scores)
    add_sizes(run, page)
    return
  end
  page:say("Every score is on rows that its fit did not see. Intervals count %s, each once.%s",
    design.units(scored.datasets[1]), test and (" The external test is of a fit on all rows, on "
      .. "the %s in %s; test/report.html has the rest of it."):format(
      design.cases(test.datasets[1]), test:title_of(test.datasets[1])) or "")
  if run:models()[2] then
    page:figure { name = "scores", panels = estimates.panels(
      scored:beside_baselines("estimates", { solution = "chosen" }), run.phrases.drawn),
      caption = "Test scores of each model, with 95% intervals. Models share their folds, so "
        .. "overlap here does not rule out a difference." }
  end
  show_views(page, found, "scores")
  if run:models()[2] or not run:rows("results", { solution = "first" })[1] then
    add_sizes(scored, page)
  end
  if #run:detailed() == #run:models() then
    page:show(found.topics.performance)
    page:show(found.topics.complexity)
  end
  if found.topics.sets then
    page:heading(run.phrases.sets_heading)
    show_views(page, found, "sets")
  end
  add_own_split(run, page)
end
