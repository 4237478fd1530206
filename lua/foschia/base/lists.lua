-- Small helpers for lists. `pairs` changes its order from run to run, so nothing that reaches a
-- result iterates with it.
local native = require "foschia.native"

local lists = {}

---Orders numbers by value and before words, and words without regard to case.
---@param a string
---@param b string
---@return boolean
function lists.natural_order(a, b)
  local x, y = tonumber(a) or math.huge, tonumber(b) or math.huge
  if x ~= y then
    return x < y
  elseif a:lower() ~= b:lower() then
    return a:lower() < b:lower()
  end
  return a < b
end

---A copy in that order, several times faster: words are sorted by keys, with no call to compare.
---@param texts string[] none holds a NUL
---@return string[]
function lists.naturally_sorted(texts)
  local sorted, keys, text_of = {}, {}, {}
  for _, text in ipairs(texts) do
    if (tonumber(text) or math.huge) < math.huge then
      sorted[#sorted + 1] = text
    else
      local key = text:lower() .. "\0" .. text
      keys[#keys + 1], text_of[key] = key, text
    end
  end
  table.sort(sorted, lists.natural_order)
  table.sort(keys)
  return lists.join(sorted, lists.pick(text_of, keys))
end

---@param map table<string, any>
---@return string[]
function lists.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys, lists.natural_order)
  return keys
end

---@generic T, U
---@param list T[]
---@param change fun(item: T, index: integer): U
---@return U[]
function lists.map(list, change)
  local changed = {}
  for index, item in ipairs(list) do
    changed[index] = change(item, index)
  end
  return changed
end

---Each item's first position.
---@generic T
---@param list T[]
---@return table<T, integer>
function lists.positions(list)
  local positions = {}
  for index, item in ipairs(list) do
    positions[item] = positions[item] or index
  end
  return positions
end

---In order of first appearance.
---@generic T
---@param list T[]
---@return T[]
function lists.distinct(list)
  local seen, distinct = {}, {}
  for _, item in ipairs(native.coded_items(list) or list) do
    if not seen[item] then
      seen[item] = true
      distinct[#distinct + 1] = item
    end
  end
  return distinct
end

---@generic T
---@param list T[]
---@param keep fun(item: T): any
---@return T[]
function lists.filter(list, keep)
  local kept = {}
  for _, item in ipairs(list) do
    if keep(item) then
      kept[#kept + 1] = item
    end
  end
  return kept
end

---@generic T
---@param list T[]
---@param holds fun(item: T): any
---@return T? item the first of which it holds
function lists.find(list, holds)
  for _, item in ipairs(list) do
    if holds(item) then
      return item
    end
  end
  return nil
end

---Whether it holds of more than half of the items.
---@generic T
---@param list T[]
---@param holds fun(item: T): any
---@return boolean
function lists.most(list, holds)
  return 2 * #lists.filter(list, holds) > #list
end

---How often each item occurs.
---@generic T
---@param list T[]
---@return table<T, integer>
function lists.tally(list)
  local counts = {}
  for _, item in ipairs(list) do
    counts[item] = (counts[item] or 0) + 1
  end
  return counts
end

---The positions of each distinct item, in order of first appearance.
---@param list any[]
---@return integer[][]
function lists.groups(list)
  local groups, group_of = {}, {}
  for position, item in ipairs(list) do
    if not group_of[item] then
      group_of[item] = {}
      groups[#groups + 1] = group_of[item]
    end
    table.insert(group_of[item], position)
  end
  return groups
end

---For each item, the position of the first that equals it.
---@param list (string|integer)[]
---@return integer[] positions packed
function lists.firsts(list)
  return native.find_items(list, list)
end

---Numbers the distinct items in order of first appearance.
---@param list (string|integer)[]
---@return integer[] numbers of each item, packed
function lists.numbered(list)
  local numbers, count = {}, 0
  for position, first in ipairs(lists.firsts(list)) do
    count = count + (first == position and 1 or 0)
    numbers[position] = numbers[first] or count
  end
  return native.pack_list(numbers)
end

---The distinct texts of a column, without the empty one.
---@param cells string[]
---@return string[]
function lists.names_in(cells)
  return lists.filter(lists.distinct(cells), function(cell) return cell ~= "" end)
end

---@generic T
---@param ... T[]|false|nil lists; one that is absent adds nothing
---@return T[]
function lists.join(...)
  local joined, given = {}, table.pack(...)
  for position = 1, given.n do
    local list = given[position] or {}
    table.move(list, 1, #list, #joined + 1, joined)
  end
  return joined
end

---@param count integer
---@return integer[] numbers from 1
function lists.range(count)
  local numbers = {}
  for number = 1, count do
    numbers[number] = number
  end
  return numbers
end

---The numbers from 1 to `count` that are not among `taken`.
---@param taken integer[]
---@param count integer
---@return integer[]
function lists.others(taken, count)
  local others, kept = lists.range(count), 0
  for _, number in ipairs(taken) do
    others[number] = others[number] and 0
  end
  for position = 1, count do
    local number = others[position]
    others[position] = nil
    if number > 0 then
      kept = kept + 1
      others[kept] = number
    end
  end
  return others
end

---@generic K, T
---@param list table<K, T>
---@param positions K[]
---@return T[]
function lists.pick(list, positions)
  local picked = {}
  for index, position in ipairs(positions) do
    picked[index] = list[position]
  end
  return picked
end

---@param numbers number[]
---@return number
function lists.sum(numbers)
  local total = 0
  for _, number in ipairs(numbers) do
    total = total + number
  end
  return total
end

---For a message: "1 pair", "2 pairs".
---@param count integer
---@param noun string
---@return string
function lists.counted(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---For a message: the first few items, and how many more there are.
---@param items string[]
---@param most integer
---@param separator string
---@return string
function lists.excerpt(items, most, separator)
  local shown = table.concat(items, separator, 1, math.min(#items, most))
  return #items > most and ("%s%sand %d more"):format(shown, separator, #items - most) or shown
end

---@param text string
---@param pattern string
---@return string[]
function lists.matches(text, pattern)
  local found = {}
  for match in text:gmatch(pattern) do
    found[#found + 1] = match
  end
  return found
end

---The items of "a, b, c".
---@param text string
---@return string[]
function lists.parse(text)
  return lists.matches(text .. ",", "%s*([^,]-)%s*,")
end

return lists
