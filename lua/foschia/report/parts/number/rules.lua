-- Rules for a number, in words.
local conclusions = require "foschia.explain.conclusions"
local lists = require "foschia.base.lists"
local rulebases = require "foschia.report.rulebases"
local tables = require "foschia.report.tables"

local NOTE = "A prediction is the mean of the rules' conclusions, each counted by its weight \z
  times its firing. A rule's share is its part of that count, on average over the training rows. \z
  Where rules overlap, only their blend is fitted, so a slope is not the effect of its feature."

---@param state table
---@return table[]
local function rows_of(state)
  return lists.map(state.rules, function(rule, number)
    return { "R" .. number, rulebases.antecedent(rule["if"] or {}), conclusions.words(state, rule),
      tables.number(rule.weight, "%.2g"), tables.percent(rule.share) }
  end)
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  rulebases.list(run, page, NOTE, { "Rule", "If", "Then", "Weight", "Share" }, rows_of)
end
