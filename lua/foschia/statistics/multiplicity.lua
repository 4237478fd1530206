-- Among many pairs of models, some differ by chance. So a difference is judged by its p value after
-- Holm's adjustment over the pairs of its metric. A pair that was named before the run is a family
-- of its own.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local ranks = require "foschia.statistics.ranks"

local multiplicity = {}

local SIGNIFICANCE = 0.05

---@type foschia.Validator
multiplicity.pair = {
  domain = 'the names of two models, as in { "type2", "type1" }',
  accepts = function(value)
    return type(value) == "table" and #value == 2 and type(value[1]) == "string"
      and type(value[2]) == "string" and value[1] ~= value[2]
  end,
}

---@param verb string
---@param planned string[]?
---@param names string[] of all that are compared
function multiplicity.check_planned(verb, planned, names)
  for _, name in ipairs(planned or {}) do
    if not lists.positions(names)[name] then
      check.refuse("planned", "%s: planned names '%s', which is not compared%s", verb, name,
        check.suggestion(name, names))
    end
  end
end

---@param row table with `first` and `second`
---@param a string
---@param b string
---@return boolean
function multiplicity.is_between(row, a, b)
  return row.first == a and row.second == b or row.first == b and row.second == a
end

---Gives each row its `p_holm`, and marks those of the planned pair with `is_planned`.
---@param rows table[] with `p`
---@param planned string[]?
---@return table[] rows
function multiplicity.adjust(rows, planned)
  local families = {}
  for _, row in ipairs(rows) do
    row.is_planned = planned and multiplicity.is_between(row, planned[1], planned[2]) or nil
    row.p_holm = row.p
    if row.p == row.p and not row.is_planned then
      local key = table.concat({ row.dataset or "", row.solution, row.metric }, "\0")
      families[key] = families[key] or {}
      table.insert(families[key], row)
    end
  end
  for _, family in pairs(families) do
    for position, p in ipairs(ranks.holm(query.column(family, "p"))) do
      family[position].p_holm = p
    end
  end
  return rows
end

---@param row table that has been adjusted
---@return boolean
function multiplicity.is_detectable(row)
  return row.p_holm < SIGNIFICANCE
end

---@param row table that has been adjusted
---@param leader string
---@param verb string such as "is higher"
---@return string
function multiplicity.verdict(row, leader, verb)
  return (multiplicity.is_detectable(row) and leader .. " " .. verb or "no detectable difference")
    .. (row.is_planned and " (planned)" or "")
end

return multiplicity
