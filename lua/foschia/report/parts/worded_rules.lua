-- Rules that are no rule base, such as a network's, as their model describes them.
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  page:section "Rules in networks"
  for _, subject in ipairs(run:detailed()) do
    local fit = lists.find(subject.fits, function(one) return one.description end)
    if fit and fit.description:find "^R1 +IF " and not run:state(fit).rules then
      page:say("The rules of %s, %s. They were not picked for their test score.", subject.title,
        fit.fold == "all" and "as fitted on all rows" or "from its first fit")
      page:add(html.format("<pre>%s</pre>\n", fit.description))
    end
  end
end
