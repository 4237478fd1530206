-- How many cases and patients each class has. It adds to the section before it.
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local tables = require "foschia.report.tables"

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local cases = run.datasets[2] and {} or run:rows "cases"
  local groups = query.grouped_by(cases, "class")
  table.sort(groups, function(a, b) return lists.natural_order(a[1].class, b[1].class) end)
  ---@param name string
  ---@param own table[]
  ---@return table
  local function line(name, own)
    local patients = lists.filter(query.values(own, "patient"), function(id) return id ~= "" end)
    return { name, tables.count(#own), tables.percent(#own / #cases),
      tables.count(patients[1] and #patients),
      tables.count(#lists.filter(own, function(row) return row.missing_features > 0 end)) }
  end
  page:table { name = "cases", caption = "The cases of each class.",
    header = { "Class", "Cases", "Share", "Patients", "Cases with a missing value" },
    rows = lists.join(lists.map(groups, function(own) return line(own[1].class, own) end),
      cases[1] and { line("All", cases) }) }
end
