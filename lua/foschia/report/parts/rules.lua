-- Rules in words. With w a rule's firing, its support is the sum of w over its own class's rows
-- divided by all rows, and its confidence is that class's share of the sum of w. So the mean of w
-- over all rows, its mean firing, is support over confidence.
local charts = require "foschia.report.charts"
local design = require "foschia.report.design"
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"
local rulebases = require "foschia.report.rulebases"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local MOST_OPEN_RULES = 40

---@class foschia.WordedRule
---@field conditions string[][]
---@field class string
---@field colour string
---@field mean_firing number
---@field confidence number
---@field weight number

---@param shown foschia.ShownRules
---@return foschia.WordedRule[]
local function rules_of(shown)
  local position = lists.positions(shown.classes)
  return lists.map(shown.learner.state.rules, function(rule)
    local class = rule["then"] or rule.otherwise
    local confidence = rule.confidence[position[class]]
    return { conditions = rule["if"] or {}, class = class, colour = charts.colour(position[class]),
      mean_firing = math.min(rule.support / confidence, 1), confidence = confidence,
      weight = rule.weight }
  end)
end

---@param name string
---@param share number
---@return foschia.Markup
local function measure(name, share)
  return html.format('<span class="measure" style="--share:%s"><b>%s</b> %s</span>',
    ("%.1f%%"):format(words.is_defined(share) and 100 * share or 0), words.percent(share), name)
end

---@param rule foschia.WordedRule
---@param number integer
---@return foschia.Markup
local function as_item(rule, number)
  local conditions = lists.map(rule.conditions, function(condition, index)
    return html.format('<span class="condition"><i>%s</i> <span>%s is <b>%s</b></span></span> ',
      index == 1 and "IF" or "AND", condition[1], condition[2])
  end)
  return html.format('<li style="--colour:%s"><i>R%s</i> <span class="conditions">%s</span> '
    .. '<span class="verdict"><i>%s</i> <b>%s</b></span> %s %s '
    .. '<span class="measure"><b>%s</b> weight</span></li>\n', rule.colour, number,
    conditions[1] and conditions or html.trusted "<i>OTHERWISE</i>",
    conditions[1] and "THEN" or "", rule.class,
    measure("mean firing", rule.mean_firing), measure("confidence", rule.confidence),
    words.number("%.2f", rule.weight))
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param shown foschia.ShownRules
---@return foschia.Markup
local function listing(run, page, shown)
  local rules = rules_of(shown)
  local is_weighted = design.weighs_classes(run, shown.learner)
  local remarks = ""
  if is_weighted ~= false then
    remarks = (" Mean firing and confidence count each row by its class's weight%s."):format(
      is_weighted and "" or ", if a class was rare in training")
  end
  if design.value_of(run, shown.learner, "given") then
    remarks = remarks .. " They were written in the recipe, not learnt: the data only weighs them."
  end
  return page:captioned({
    name = "rules " .. shown.subject.title,
    caption = ("The rules of %s, %s.%s"):format(shown.subject.title, shown.origin, remarks),
    header = { "Rule", "If", "Then", "Mean firing", "Confidence", "Weight" },
    rows = lists.map(rules, function(rule, number)
      return { "R" .. number, rulebases.antecedent(rule.conditions), rule.class,
        tables.percent(rule.mean_firing), tables.percent(rule.confidence),
        tables.number(rule.weight, "%.2f") }
    end),
  }, html.format('<ol class="rules">%s</ol>', lists.map(rules, as_item)))
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local all = rulebases.shown(run)
  if not all[1] then
    return
  end
  page:section "Rules"
  page:say "A rule's mean firing is how fully it fires on the training rows, on average. Its \z
    confidence is the share of that firing which falls on its own class. No rule base here was \z
    picked for its test score."
  if run.record.note
    and lists.find(all, function(one) return design.value_of(run, one.learner, "given") end) then
    page:add(html.format('<div class="caveat note"><b>Note.</b> %s</div>', run.record.note))
  end
  local open = 0
  for _, shown in ipairs(all) do
    local count = #shown.learner.state.rules
    if open == 0 or open + count <= MOST_OPEN_RULES and not run.datasets[2] then
      page:add(listing(run, page, shown))
    else
      page:folded(("%s: %s"):format(shown.subject.title, words.counted(count, "rule")),
        listing(run, page, shown))
    end
    open = open + count
  end
end
