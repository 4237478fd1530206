-- A YAML file as a tree that keeps its keys' order and lines. libyaml does the parsing.
local check = require "foschia.base.check"
local files = require "foschia.base.files"

local yaml = {}

local MAX_BYTES, MAX_DEPTH = 1 << 20, 16

---Has `items`, `pairs` or a `value`; with none of them it is null.
---@class foschia.YamlNode
---@field line integer
---@field value (string|number|boolean)?
---@field items foschia.YamlNode[]?
---@field pairs { key: string, line: integer, node: foschia.YamlNode }[]?

-- "None" is Python's, as in settings pasted from PyRadiomics' own output.
local NULLS = { [""] = true, ["~"] = true, null = true, none = true }
local WORDS = {
  ["true"] = true, yes = true, on = true, ["false"] = false, no = false, off = false,
  [".inf"] = math.huge, ["+.inf"] = math.huge, ["-.inf"] = -math.huge,
}

---@param event table
---@return (string|number|boolean)?
local function scalar_of(event)
  local text, word = event.value, event.value:lower()
  if event.style ~= "PLAIN" then
    return text
  elseif NULLS[word] then
    return nil
  elseif WORDS[word] ~= nil then
    return WORDS[word]
  end
  return tonumber(text) or text
end

---@param path string
---@return fun(): table
local function events_of(path)
  local text = files.read(path, MAX_BYTES)
  local is_installed, binding = pcall(require, "yaml")
  if not is_installed then
    check.fail("%s: reading YAML needs the package lua-yaml; install it", path)
  end
  local next_event = binding.parser(text)
  return function()
    local is_parsed, event = pcall(next_event)
    if not is_parsed then
      local problem = event:gsub(" at document: %d+,", " at"):gsub("%s*\n.*", "")
      check.fail("%s: this is not valid YAML: %s", path, problem)
    end
    return event
  end
end

---@param path string
---@return foschia.YamlNode
function yaml.read(path)
  local next_event, anchors = events_of(path), {}

  ---@param event table
  ---@param depth integer
  ---@return foschia.YamlNode
  local function node_from(event, depth)
    local node = { line = event.start_mark.line + 1 }
    if depth > MAX_DEPTH then
      check.fail("%s:%d: this is nested more than %d deep", path, node.line, MAX_DEPTH)
    elseif event.type == "ALIAS" then
      return anchors[event.anchor]
        or check.fail("%s:%d: nothing before is marked &%s", path, node.line, event.anchor)
    elseif event.type == "SCALAR" then
      node.value = scalar_of(event)
    elseif event.type == "SEQUENCE_START" then
      node.items = {}
      for item in next_event do
        if item.type == "SEQUENCE_END" then
          break
        end
        node.items[#node.items + 1] = node_from(item, depth + 1)
      end
    else
      local seen = {}
      node.pairs = {}
      for key in next_event do
        local line = key.start_mark.line + 1
        if key.type == "MAPPING_END" then
          break
        elseif key.type ~= "SCALAR" then
          check.fail("%s:%d: a key must be a plain name", path, line)
        elseif seen[key.value] then
          check.fail("%s:%d: %s is given twice; keep one", path, line, files.printable(key.value))
        end
        seen[key.value] = true
        table.insert(node.pairs,
          { key = key.value, line = line, node = node_from(next_event(), depth + 1) })
      end
    end
    if event.anchor then
      anchors[event.anchor] = node
    end
    return node
  end

  local root
  for event in next_event do
    if event.type == "STREAM_END" then
      break
    elseif event.type == "DOCUMENT_START" then
      if root then
        check.fail("%s:%d: a second document starts; keep one", path, event.start_mark.line + 1)
      end
      root = node_from(next_event(), 1)
    end
  end
  return root or { line = 1 }
end

return yaml
