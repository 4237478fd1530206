-- Where the values of some rows come from, which a stage that harmonises must know.
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local spelling = require "foschia.data.spelling"

local origins = {}

---@class foschia.Origins
---@field sites string[]? of each row, in one spelling
---@field clinical string[] the features that no scanner measured
---@field expected string[]? more values of `sites`, which a fit knows although it may have no row

---@param cases foschia.Cases
---@param needy foschia.Spec? a stage that cannot do without their sites
---@return foschia.Origins
function origins.of(cases, needy)
  local found = { clinical = dataset.clinical_features(cases) }
  if needy and not cases.sites then
    check.fail("%s: %s.%s needs each case's site. Add a column 'site', or name the one that holds "
      .. "it, as in site=hospital", cases.source, needy.kind, needy.plugin)
  elseif needy or cases.sites and not lists.positions(cases.sites)[""] then
    local of_row, names = labels.number(cases, cases.sites, "site")
    -- A model finds its sites by name, so 1 and 01 need the same one in every file.
    found.sites = lists.pick(lists.map(names, function(name)
      return name:find "^[%d.,]+$" and spelling.key(name) or name
    end), of_row)
  end
  return found
end

---@param all foschia.Origins
---@param rows integer[]
---@param are_drawn boolean? they train in a random split, which may test all of a small site
---@return foschia.Origins
function origins.take(all, rows, are_drawn)
  return { sites = all.sites and lists.pick(all.sites, rows), clinical = all.clinical,
    expected = are_drawn and all.sites or nil }
end

---As the binding takes them.
---@param of foschia.Origins
---@return string[] sites
---@return integer[] of_row
---@return string[] clinical
function origins.unpack(of)
  local sites = lists.distinct(lists.join(of.sites, of.expected))
  return sites, lists.pick(lists.positions(sites), of.sites or {}), of.clinical
end

return origins
