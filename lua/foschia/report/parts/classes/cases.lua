-- How many cases and patients each class has. It adds to the section before it.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local tables = require "foschia.report.tables"

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local classes = run.datasets[2] and {} or run:case_column "class"
  local patients, gaps = run:case_column "patient", run:case_column "missing_features"
  ---@param name string
  ---@param rows integer[]
  ---@return table
  local function line(name, rows)
    local named = lists.names_in(native.pack_list(patients, rows))
    return { name, tables.count(#rows), tables.percent(#rows / #classes),
      tables.count(named[1] and #named),
      tables.count(#lists.filter(rows, function(row) return gaps[row] > 0 end)) }
  end
  local lines = lists.map(lists.groups(classes), function(rows)
    return line(classes[rows[1]], rows)
  end)
  table.sort(lines, function(a, b) return lists.natural_order(a[1], b[1]) end)
  page:table { name = "cases", caption = "The cases of each class.",
    header = { "Class", "Cases", "Share", "Patients", "Cases with a missing value" },
    rows = lists.join(lines, classes[1] and { line("All", lists.range(#classes)) }) }
end
