-- The top of the page: its title, the caveats, the answer and the figures at a glance.
local design = require "foschia.report.design"
local lists = require "foschia.base.lists"

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
local function add_caveats(run, page, found)
  for _, caveat in ipairs(found.caveats) do
    page:caveat(caveat.kind, caveat.title, caveat.text)
  end
  local data = run.datasets[1]
  local notes = table.concat(data.notes or {}, "\n")
  if notes:find "fitted on SYNTHETIC DATA" and not data.synthetic then
    page:caveat("caution", "A synthetic model.", "It was fitted on synthetic data.")
  end
  for _, text in ipairs(lists.join(run:shown_notes(found.overlap),
    found.test and run.test:shown_notes(found.test.overlap))) do
    if not text:find "with no match" then -- the methods tell what was checked and found new
      page:caveat("caution", "Are the test patients new?", text)
    end
  end
  local detailed, subjects = #run:detailed(), #run:subjects()
  if detailed < subjects then
    page:caveat("note", "Not all in detail.", ("Of %d %s, %d have their rules and curves "
      .. "here; the run folder has them all."):format(subjects,
      run.datasets[2] and "pairs of a model and a data set" or "models", detailed))
  end
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
return function(run, page, found)
  add_caveats(run, page, found)
  local first = found.headline[1]
  page.title, page.answer, page.highlights = found.title, first[1], found.highlights
  page.context = lists.join({ lists.join({ table.unpack(first, 2) },
    not found.data[2] and { found.data[1].text, found.design }) },
    { table.unpack(found.headline, 2) })
  if found.test then
    table.insert(page.context, lists.join(
      { ("The external test set is %s."):format(run.test:title_of(run.test.datasets[1])) },
      found.test.headline[1]))
    page.highlights = design.is_untested(run) and found.test.highlights or page.highlights
  end
end
