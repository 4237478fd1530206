-- Each model's held-out predictions against the truth.
local charts = require "foschia.report.charts"
local csv = require "foschia.base.csv"
local folder = require "foschia.report.folder"
local lists = require "foschia.base.lists"

---A page is shared, so it shows cells of a grid, and no case's own value.
local CELLS = 30

---@param sheet foschia.Sheet predictions.csv
---@return table<string, number[]> points by model: a true and a predicted value, in turn
local function points_of(sheet)
  ---@type table<string, integer>, table<string, number[]>
  local column, points = lists.positions(sheet:names()), {}
  for row = 1, sheet:rows() do
    local predicted = sheet:cell(row, column.solution) == "chosen"
      and tonumber((sheet:cell(row, column.predicted)))
    if predicted then
      local model = folder.key(csv.unguard((sheet:cell(row, column.model))))
      points[model] = points[model] or {}
      table.insert(points[model], tonumber((sheet:cell(row, column.target))))
      table.insert(points[model], predicted)
    end
  end
  return points
end

---@param points number[]
---@param axis foschia.Axis
---@param colour string
---@return foschia.Trace[] a box for each cell that holds any, darker where it holds more
local function density(points, axis, colour)
  local side = (axis.high - axis.low) / CELLS
  ---@param value number
  ---@return integer
  local function cell_of(value)
    return math.max(math.min(math.floor((value - axis.low) / side), CELLS - 1), 0)
  end
  local counts = {}
  for at = 1, #points, 2 do
    local cell = cell_of(points[at]) * CELLS + cell_of(points[at + 1])
    counts[cell] = (counts[cell] or 0) + 1
  end
  local cells = lists.filter(lists.range(CELLS * CELLS), function(cell) return counts[cell - 1] end)
  local most = math.max(table.unpack(lists.map(cells, function(cell) return counts[cell - 1] end)))
  return lists.map(cells, function(cell)
    local left, bottom = axis.low + (cell - 1) // CELLS * side, axis.low + (cell - 1) % CELLS * side
    return charts.box(left, left + side, bottom, bottom + side, colour,
      0.15 + 0.85 * math.sqrt(counts[cell - 1] / most))
  end)
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local sheet <close> = not run.datasets[2] and run:chosen_predictions() or nil
  if not sheet then
    return
  end
  local points, panels, target = points_of(sheet), {}, run.datasets[1].target
  local truths = run:case_column "target"
  local x, y = charts.axis(truths, "True " .. target), charts.axis(truths, "Predicted")
  for _, subject in ipairs(run:detailed()) do
    local own = points[folder.key(subject.model)]
    panels[#panels + 1] = own and { title = subject.title, x = x, y = y, height = 240,
      summary = ("The predictions of %s against the true %s"):format(subject.title, target),
      traces = lists.join(density(own, x, charts.colour(subject.position)),
        { charts.guide({ x.low, x.low }, { x.high, x.high }) }) }
  end
  page:section "Errors"
  page:figure { name = "predictions", panels = panels, caption = "Held-out predictions against the "
    .. "truth. A darker cell holds more cases, and a perfect model would keep to the dashed line. "
    .. "A prediction beyond the axis is drawn at its edge." }
end
