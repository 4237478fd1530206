-- Copies of one image, however they were resized, moved or brightened, whoever's name they bear.
local cache = require "foschia.cache.cache"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local places = require "foschia.data.places"

local copies = {}

---@param perceptual_hashes string[] of each row
---@return foschia.Duplicate[]
local function find(perceptual_hashes)
  local all = table.concat(perceptual_hashes)
  return cache.remember("lookalikes", { "copies", native.key(all) }, function()
    return native.find_copies(all)
  end)
end

---Joins the groups that hold copies of one image.
---@param cases foschia.Cases
---@param groups integer[] of each row
---@param perceptual_hashes string[]
---@return integer[] groups
---@return string? note what was joined, if anything was
function copies.join(cases, groups, perceptual_hashes)
  local crossing = lists.filter(find(perceptual_hashes), function(pair)
    return groups[pair.first] ~= groups[pair.second]
  end)
  if not crossing[1] then
    return groups
  end
  local joined, involved = labels.groups(cases, groups, labels.connect(cases, crossing)), {}
  local named = lists.map(crossing, function(pair)
    table.insert(involved, groups[pair.first])
    table.insert(involved, groups[pair.second])
    return ("%s copies %s"):format(places.of(cases, pair.second), places.of(cases, pair.first))
  end)
  local before = #lists.distinct(involved)
  local after = before - #lists.distinct(groups) + #lists.distinct(joined)
  return joined, ("Copies of one image are listed under different %s, in %s, so %d of those count "
    .. "as %d: %s."):format(cases.patients and "patients" or "cases",
    lists.counted(#crossing, "pair"), before, after, lists.excerpt(named, 10, "; "))
end

return copies
