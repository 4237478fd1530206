-- The cases: their flow through the study, their gaps and their sites.
local baselines = require "foschia.study.baselines"
local charts = require "foschia.report.charts"
local design = require "foschia.report.design"
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local MOST_SITES = 20 -- in a figure

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_flow(run, page)
  local data = run.datasets[1]
  local steps = lists.map(data.flow, function(step)
    return { words.counted(step.cases, "case"), step.step }
  end)
  steps[#steps + 1] = data.patient_count
    and { words.counted(data.patient_count, "patient"), "With those cases" }
  if design.is_untested(run) then
    table.insert(steps, { "No folds", "Every case trained the model" })
  elseif design.is_hold_out(data) then
    table.insert(steps, { "One test set", "Held out from all fitting" })
  else
    table.insert(steps,
      { words.counted(#data.split.folds // data.split.repeats, "fold"), "Each held out in turn" })
  end
  page:add(html.format('<ol class="flow" aria-label="Case flow">%s</ol>\n',
    lists.map(steps, function(step)
      return html.format("<li><b>%s</b> %s</li>", step[1], step[2])
    end)))
  for _, note in ipairs(run:shown_notes(data.notes)) do
    page:say("%s", note)
  end
  if data.lookalikes then
    local is_untested = design.is_untested(run)
    page:say("Before the %s, the images were searched for copies, and %s of them nearly "
      .. "duplicate another. Joining those and look-alikes leaves %s%s.",
      is_untested and "fit" or "split", words.whole(data.lookalikes.duplicates),
      words.counted(data.lookalikes.groups, "group"),
      is_untested and "" or ", and an interval counts each group once")
  end
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_missing(run, page)
  page:table { name = "missing values", caption = "Features with missing values.",
    header = { "Data set", "Feature", "Missing", "Share" },
    rows = lists.map(run:rows "missing", function(row)
      return { row.dataset, row.feature, tables.count(row.missing),
        tables.percent(row.missing / row.cases) }
    end) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function draw_sites(run, page)
  local rows = lists.join(table.unpack(lists.map(run:detailed(), function(subject)
    return run:rows("sites", { model = subject.model })
  end)))
  rows = #query.values(rows, "site") <= MOST_SITES
    and baselines.beside(rows, run:rows "baseline_sites") or {}
  local scores = lists.map(rows, function(row)
    return { model = row.model, site = row.site, mean = row[run.outcome.main], low = row.low,
      high = row.high }
  end)
  local x = charts.interval_axis(scores, run.main_title)
  page:figure { name = "sites",
    caption = ("Test %s on each site's cases, with 95%% intervals."):format(run.outcome.main),
    panels = lists.map(query.grouped_by(scores, "model"), function(own)
      return charts.intervals(own[1].model, lists.map(own, function(row)
        return { name = row.site, colour = charts.colour(1), row = row }
      end), x)
    end) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
return function(run, page, found)
  if run.datasets[2] then
    page:section "Data"
    page:table { name = "data sets", caption = "The data sets.",
      header = { "Data set", "Cases", "Outcome", "Patients", "Tested" },
      rows = lists.map(run.datasets, function(data)
        return { data.name, tables.count(data.rows), run.phrases.of_data(run, data), data.patients,
          design.split(data) }
      end) }
    add_missing(run, page)
    return
  end
  page:section "Sites"
  draw_sites(run, page)
  page:show(found.topics.sites)
  page:section "Cases"
  add_flow(run, page)
  add_missing(run, page)
end
