-- One table as HTML and as CSV. A cell is text, or a number that may carry its interval or its
-- deviation; in CSV those get columns of their own, with every digit.
local csv_file = require "foschia.base.csv_file"
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"
local sample = require "foschia.statistics.sample"
local words = require "foschia.base.words"

local tables = {}

---@class foschia.NumberCell
---@field text string
---@field aside string? its interval or deviation
---@field values number[] the number, then its `parts`
---@field parts string[]?

---@class foschia.ReportTable
---@field name string of its files
---@field caption string
---@field header string[]
---@field rows (string|foschia.NumberCell)[][]

local UNDEFINED = 0 / 0
local LEAST_P = 0.001 -- that is written out

---@param value number?
---@param format string? three decimals by default
---@return foschia.NumberCell
function tables.number(value, format)
  return { text = words.number(format or "%.3f", value), values = { value or UNDEFINED } }
end

---@param value number?
---@return foschia.NumberCell
function tables.count(value)
  return { text = words.whole(value or UNDEFINED), values = { value or UNDEFINED } }
end

---@param share number
---@return foschia.NumberCell
function tables.percent(share)
  return { text = words.percent(share), values = { share } }
end

---@param p number?
---@return foschia.NumberCell
function tables.p_value(p)
  return p and p < LEAST_P and { text = "<" .. LEAST_P, values = { p } } or tables.number(p)
end

---@param row table? with `low`, `high`, and a `mean` or a `difference`
---@return foschia.NumberCell
function tables.interval(row)
  row = row or {}
  local format = (row.difference and "%+" or "%") .. words.format_of(row.metric):sub(2)
  local cell = tables.number(row.difference or row.mean, format)
  cell.parts = { "low", "high" }
  cell.values[2], cell.values[3] = row.low or UNDEFINED, row.high or UNDEFINED
  cell.aside = words.is_defined(row.low)
    and ("(%s to %s)"):format(words.number(format, row.low), words.number(format, row.high)) or nil
  return cell
end

---The mean and the standard deviation of a column.
---@param rows table[]
---@param column string
---@param format string
---@param scale number? for another unit
---@return foschia.NumberCell
function tables.spread(rows, column, format, scale)
  local mean, variance = sample.moments(lists.map(rows, function(row)
    return (row[column] or UNDEFINED) * (scale or 1)
  end))
  local cell = tables.number(mean, format)
  cell.parts, cell.values[2] = { "SD" }, math.sqrt(variance)
  cell.aside = words.is_defined(variance) and "± " .. format:format(cell.values[2]) or nil
  return cell
end

---@param of foschia.ReportTable
---@param column integer
---@return foschia.NumberCell? cell nothing in a column of text
function tables.first_number(of, column)
  local row = lists.find(of.rows, function(own) return type(own[column]) == "table" end)
  return row and row[column] --[[@as foschia.NumberCell?]]
end

---@param of foschia.ReportTable
---@param label string the id of its caption
---@return foschia.Markup
function tables.html(of, label)
  local header = lists.map(of.header, function(title, column)
    return html.format(tables.first_number(of, column)
      and '<th scope="col" class="number">%s</th>' or '<th scope="col">%s</th>', title)
  end)
  local body = lists.map(of.rows, function(row)
    return html.format("<tr>%s</tr>\n", lists.map(row, function(cell, column)
      if type(cell) == "table" then
        return html.format('<td class="number">%s%s</td>', cell.text,
          html.each(" <small>%s</small>", { cell.aside }))
      end
      return html.format(column == 1 and '<th scope="row">%s</th>' or "<td>%s</td>", cell)
    end))
  end)
  return html.format('<div class="scrolls" tabindex="0" role="group" aria-labelledby="%s">'
    .. '<table aria-labelledby="%s">\n<thead><tr>%s</tr></thead>\n<tbody>%s</tbody></table></div>',
    label, label, header, body)
end

---@param of foschia.ReportTable
---@return string
function tables.csv(of)
  local header, parts = {}, {}
  for column, title in ipairs(of.header) do
    parts[column] = (tables.first_number(of, column) or {}).parts or {}
    header = lists.join(header, { title },
      lists.map(parts[column], function(part) return title .. " " .. part end))
  end
  return csv_file.text(header, lists.map(of.rows, function(row)
    return lists.join(table.unpack(lists.map(row, function(cell, column)
      return type(cell) == "table" and cell.values
        or lists.join({ cell }, lists.map(parts[column], function() return "" end))
    end)))
  end))
end

return tables
