-- The cases: their flow through the study, their classes, their gaps and their sites.
local baselines = require "foschia.study.baselines"
local charts = require "foschia.report.charts"
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local folder = require "foschia.report.folder"
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local MOST_SITES = 20 -- in a figure

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_flow(run, page)
  local data = run.datasets[1]
  local steps = lists.map(data.flow or {}, function(step)
    return { words.counted(step.cases, "case"), step.step }
  end)
  if not steps[1] then
    steps[1] = { words.counted(data.rows, "case"), "Analysed" }
  end
  local folds = #data.split.folds // (data.split.repeats or 1)
  steps[#steps + 1] = data.patient_count
    and { words.counted(data.patient_count, "patient"), "With those cases" }
  steps[#steps + 1] =
    { design.is_hold_out(data) and "One test set" or words.counted(folds, "fold"),
      design.is_hold_out(data) and "Held out from all fitting" or "Each held out in turn" }
  page:add(html.format('<ol class="flow" aria-label="Case flow">%s</ol>\n',
    lists.map(steps, function(step)
      return html.format("<li><b>%s</b> %s</li>", step[1], step[2])
    end)))
  for _, note in ipairs(run:shown_notes(data.notes)) do
    page:say("%s", note)
  end
  if data.lookalikes then
    page:say("Before the split, the images were searched for copies, and %s of them nearly "
      .. "duplicate another. Joining those and look-alikes leaves %s, and an interval counts "
      .. "each group once.",
      words.whole(data.lookalikes.duplicates), words.counted(data.lookalikes.groups, "group"))
  end
end

---@param cases table[]
---@param page foschia.Page
local function add_classes(cases, page)
  local groups = folder.grouped(cases, function(row) return row.class end)
  table.sort(groups, function(a, b) return lists.natural_order(a[1].class, b[1].class) end)
  ---@param name string
  ---@param own table[]
  ---@return table
  local function line(name, own)
    local patients = lists.filter(folder.values(own, "patient"), function(id) return id ~= "" end)
    return { name, tables.count(#own), tables.percent(#own / #cases),
      tables.count(patients[1] and #patients),
      tables.count(#lists.filter(own, function(row) return row.missing_features > 0 end)) }
  end
  page:table { name = "cases", caption = "The cases of each class.",
    header = { "Class", "Cases", "Share", "Patients", "Cases with a missing value" },
    rows = lists.join(lists.map(groups, function(own) return line(own[1].class, own) end),
      cases[1] and { line("All", cases) }) }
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
local function add_sites(run, page)
  local rows = lists.join(table.unpack(lists.map(run:detailed(), function(subject)
    return run:rows("sites", { model = subject.model })
  end)))
  rows = baselines.beside(rows, run:rows "baseline_sites")
  for _, row in ipairs(rows) do
    row.mean = row.accuracy
  end
  local drawn = #folder.values(rows, "site") <= MOST_SITES and rows or {}
  local by_model = folder.grouped(drawn, function(row) return row.model end)
  page:section "Sites"
  page:figure { name = "sites", caption = "Test accuracy on each site's cases, with 95% intervals.",
    panels = lists.map(by_model, function(own, at)
      return charts.intervals(own[1].model, lists.map(own, function(row)
        return { name = row.site, row = row, colour = charts.colour(at) }
      end), "Accuracy")
    end) }
  local header, lines = estimates.pivot(rows, "site", "model")
  table.insert(header, 2, "Cases")
  table.insert(header, 3, "Patients")
  for index, own in ipairs(folder.grouped(rows, function(row) return row.site end)) do
    table.insert(lines[index], 2, tables.count(own[1].cases))
    table.insert(lines[index], 3, tables.count(own[1].patients))
  end
  page:table { name = "sites", header = header, rows = lines,
    caption = "Test accuracy by site, with 95% intervals." }
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  if run.datasets[2] then
    page:section "Data"
    page:table { name = "data sets", caption = "The data sets.",
      header = { "Data set", "Cases", "Classes", "Patients", "Tested" },
      rows = lists.map(run.datasets, function(data)
        return { data.name, tables.count(data.rows), tables.count(#data.classes), data.patients,
          design.split(data) }
      end) }
    add_missing(run, page)
    return
  end
  add_sites(run, page)
  page:section "Cases"
  add_flow(run, page)
  add_classes(run:rows "cases", page)
  add_missing(run, page)
end
