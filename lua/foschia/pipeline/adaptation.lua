-- Stages that can adapt to a site which training never met, from that site's own features.
local lists = require "foschia.base.lists"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"

local adaptation = {}

---@param spec foschia.Spec
---@return boolean
function adaptation.is_possible(spec)
  return plugins.value_of(spec, "adapt") ~= nil
end

---@param spec foschia.Spec
---@param adapt boolean? nil to leave the stage as it is
---@return foschia.Spec
function adaptation.set(spec, adapt)
  local _, name = plugins.value_of(spec, "adapt")
  if adapt == nil or not name then
    return spec
  end
  return plain.merged(spec, { params = plain.merged(spec.params, { [name] = adapt }) })
end

---Says which sites a stage adapts to, since their cases then depend on each other.
---@param stages foschia.Stage[]
---@param origins foschia.Origins
---@return string[] sentences
function adaptation.notes(stages, origins)
  local notes = {}
  for _, stage in ipairs(stages) do
    local spec = stage.spec
    if plugins.value_of(spec, "adapt") then
      local is_known = lists.positions(lists.map(stage.sites, string.lower))
      local new = lists.filter(lists.distinct(origins.sites or {}), function(site)
        return not is_known[site:lower()]
      end)
      notes[#notes + 1] = new[1] and ("%s.%s adapted to the unseen site%s '%s' from these cases' "
        .. "features, without their classes."):format(spec.kind, spec.plugin, new[2] and "s" or "",
        table.concat(new, "', '"))
    end
  end
  return notes
end

return adaptation
