-- How far the features and rules of a model's fits agree.
local charts = require "foschia.report.charts"
local design = require "foschia.report.design"
local folder = require "foschia.report.folder"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local rulebases = require "foschia.report.rulebases"
local sample = require "foschia.statistics.sample"
local tables = require "foschia.report.tables"

local MOST_FITS = 100 -- of a model
local MOST_BARS, MOST_RULES = 10, 5

---What one fit holds, each thing once.
---@class foschia.Holding
---@field fold string
---@field items string[]

---The mean, over pairs of fits on different folds, of the share of their items that both hold.
---@param holdings foschia.Holding[]
---@return number
local function mean_jaccard(holdings)
  local shares = {}
  for first, a in ipairs(holdings) do
    local in_first = lists.positions(a.items)
    for second = first + 1, #holdings do
      local b, common = holdings[second], 0
      if a.fold ~= b.fold then
        for _, item in ipairs(b.items) do
          common = common + (in_first[item] and 1 or 0)
        end
        shares[#shares + 1] = common / (#a.items + #b.items - common)
      end
    end
  end
  return sample.mean(shares)
end

---@param holdings foschia.Holding[]
---@return { name: string, count: integer, share: number }[] commonest first
local function frequencies(holdings)
  local found = query.frequencies(lists.join(table.unpack(query.column(holdings, "items"))))
  return lists.map(found, function(one)
    return { name = one.name, count = one.count, share = one.count / #holdings }
  end)
end

---@param state table of a rule base
---@return string[] features
---@return string[] rules
local function contents(state)
  local features, rules = {}, {}
  for _, rule in ipairs(state.rules or {}) do
    local conditions = lists.map(rule["if"] or {}, function(condition)
      features[#features + 1] = condition[1]
      return rulebases.condition(condition)
    end)
    table.sort(conditions)
    local conclusion = rule["then"] or rule.otherwise
    local is_line = type(conclusion) == "table" -- whose numbers never recur
    features = lists.join(features, is_line and query.column(conclusion.slopes or {}, 1))
    rules[#rules + 1] = conditions[1] and ("if %s%s"):format(table.concat(conditions, " and "),
      is_line and "" or " then " .. conclusion)
  end
  return lists.distinct(features), lists.distinct(rules)
end

---A rule base's features are those in its rules, and another model's are those selected for it.
---@param run foschia.RunFolder
---@param subject foschia.Subject
---@return foschia.Holding[] features empty if nothing chooses them
---@return foschia.Holding[] rules
local function holdings_of(run, subject)
  local fits = lists.filter(subject.fits, folder.is_tested)
  local stages, features, rules = run.record.models[subject.model].stages, {}, {}
  local has_rules = fits[2] and not design.value_of(run, stages[#stages], "given")
    and run:state(fits[1]).variables
  local selects = lists.find(stages, function(stage)
    return stage.kind == "selector" and not design.value_of(run, stage, "given")
  end)
  for index = 1, (has_rules or selects) and #fits or 0, math.max(1, math.ceil(#fits / MOST_FITS)) do
    local fit = fits[index]
    local used, worded = fit.features or {}, nil
    if has_rules then
      used, worded = contents(run:state(fit))
    end
    features[#features + 1] = { fold = fit.fold, items = used }
    rules[#rules + 1] = worded and { fold = fit.fold, items = worded }
  end
  return features, rules
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  if run.datasets[2] or #run.datasets[1].split.folds < 2 then
    return
  end
  local panels, agreement, recurring, every_feature = {}, {}, {}, {}
  for _, subject in ipairs(run:detailed()) do
    local features, rules = holdings_of(run, subject)
    local common = frequencies(features)
    if common[1] then
      panels[#panels + 1] = charts.bars(subject.title, { table.unpack(common, 1, MOST_BARS) },
        "Share of the fits", charts.colour(subject.position))
      agreement[#agreement + 1] = { subject.title, tables.count(#features), tables.count(#common),
        tables.number(mean_jaccard(features), "%.2f"), tables.number(mean_jaccard(rules), "%.2f") }
    end
    for _, one in ipairs(common) do
      every_feature[#every_feature + 1] = { subject.title, one.name, tables.percent(one.share) }
    end
    for _, one in ipairs { table.unpack(frequencies(rules), 1, MOST_RULES) } do
      recurring[#recurring + 1] =
        one.count > 1 and { subject.title, one.name, tables.percent(one.share) } or nil
    end
  end
  if not panels[1] then
    return
  end
  page:section "Stability"
  page:say "Where features are correlated, other rows give other rules of about the same \z
    accuracy. Trust what recurs; a feature's absence is no evidence against it."
  page:figure { name = "stability", panels = panels, caption = "The features that most fits use: "
    .. "in the rules of the chosen solution or, for a model without rules, as selected." }
  page:table { name = "stability", rows = agreement,
    header = { "Model", "Fits", "Features ever used", "Overlap of features", "Overlap of rules" },
    caption = "Agreement across folds. Overlap is the mean Jaccard index of two fits on different "
      .. "folds: 1 if they hold the same, and 0 if nothing in common." }
  page:table { name = "recurring rules", rows = recurring, header = { "Model", "Rule", "Fits" },
    caption =
      "The rules that recur most. Their words are the same, though each fit tunes its terms." }
  page:folded("Every feature that was used", page:captioned { name = "features",
    rows = every_feature, header = { "Model", "Feature", "Fits" },
    caption = "The share of fits that use each feature." })
end
