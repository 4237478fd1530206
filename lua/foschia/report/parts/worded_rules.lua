-- Models that are no rule base, in their own words: a network's rules, a signature or a tree.
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"

local MOST_OPEN_LINES = 40

---@param run foschia.RunFolder
---@param page foschia.Page
---@param format string of a sentence, with the model and the fit
---@param is_shown fun(fit: table, has_rules: boolean): boolean
local function show(run, page, format, is_shown)
  for _, subject in ipairs(run:detailed()) do
    local fit = lists.find(subject.fits, function(one) return one.description end)
    if fit and is_shown(fit, fit.description:find "^R1 +IF " ~= nil)
      and not run:state(fit).rules then
      local text = html.format("<pre>%s</pre>\n", fit.description)
      page:say(format, subject.title,
        fit.fold == "all" and "as fitted on all rows" or "from its first fit")
      if select(2, fit.description:gsub("\n", "")) > MOST_OPEN_LINES then
        page:folded(subject.title .. " in full", text)
      else
        page:add(text)
      end
    end
  end
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  page:section "Rules in networks"
  show(run, page, "The rules of %s, %s. They were not picked for their test score.",
    function(_, has_rules) return has_rules end)
  page:section "Models in words"
  show(run, page, "The model %s, %s. It was not picked for its test score.",
    function(fit, has_rules) return not (has_rules or run.record.models[fit.model].is_large) end)
end
