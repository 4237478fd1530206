-- Rules for a number, in words.
local conclusions = require "foschia.explain.conclusions"
local lists = require "foschia.base.lists"
local rulebases = require "foschia.report.rulebases"
local tables = require "foschia.report.tables"

---@param shown foschia.ShownRules
---@return foschia.FoundTable
local function table_of(shown)
  local state = shown.learner.state
  return {
    name = "rules " .. shown.subject.title,
    caption = ("The rules of %s, %s."):format(shown.subject.title, shown.origin),
    header = { "Rule", "If", "Then", "Weight", "Share" },
    rows = lists.map(state.rules, function(rule, number)
      return { "R" .. number, rulebases.antecedent(rule["if"] or {}),
        conclusions.words(state, rule), tables.number(rule.weight, "%.2g"),
        tables.percent(rule.share) }
    end),
  }
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local all = rulebases.shown(run)
  if not all[1] then
    return
  end
  page:section "Rules"
  page:say "A prediction is the mean of the rules' conclusions, each counted by its weight times \z
    its firing. A rule's share is its part of that count, on average over the training rows. \z
    Where rules overlap, only their blend is fitted, so a slope is not the effect of its feature. \z
    No rule base here was picked for its test score."
  for position, shown in ipairs(all) do
    if position == 1 or not run.datasets[2] then
      page:table(table_of(shown))
    else
      page:folded(shown.subject.title, page:captioned(table_of(shown)))
    end
  end
end
