local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local common = require "foschia.cli.commands.common"
local lists = require "foschia.base.lists"
local plugins = require "foschia.plugins.plugins"
local recipe = require "foschia.cli.recipe"

---@param kind string
---@param name string
---@return string[]
local function parameters_of(kind, name)
  local plugin = plugins.find(kind, name)
  if not plugin then
    plugins.configure(kind, name) -- says which is nearest
  end
  ---@cast plugin -nil
  return lists.map(plugin.params, function(param) return param.name end)
end

---@param names string[]
---@return table
local function take_params(names)
  local params = {}
  for _, name in ipairs(names) do
    local text = arguments.take(name)
    params[name] = text and arguments.literal(text)
  end
  return params
end

---The parameters of a segmenter and of its clusterer are arguments alike.
---@return foschia.Spec
local function chosen_segmenter()
  local name = arguments.take "segmenter" or "fuzzy"
  local own = parameters_of("segmenter", name)
  local params = take_params(own)
  local usual = lists.positions(own)["clusterer"]
    and plugins.configure("segmenter", name).params.clusterer
  local inner = usual and tostring(params.clusterer or usual.plugin)
  local inner_own = inner and parameters_of("clusterer", inner)
  arguments.refuse_others(lists.join({ "segmenter", "filters" }, own, inner_own))
  if inner then
    local inner_params = take_params(inner_own)
    if lists.positions(inner_own)["type"] then -- clusterer= alone changes one thing
      inner_params.type = inner_params.type or usual.params.type
    end
    params.clusterer = plugins.configure("clusterer", inner, inner_params)
  end
  return plugins.configure("segmenter", name, params)
end

---@type foschia.Command
return {
  summary = "Outline lesions: unaided, or from seed points or boxes.",
  writes_files = true,
  declare = function(parser)
    parser:argument("words", "DATA, or IMAGE and its true MASK; then name=value, such as "
      .. "channel=2, or any parameter of `foschia help fuzzy` or of its clusterer.")
      :argname "DATA":args "+"
  end,
  run = function(given)
    local data = common.data_of(given.words)
    local filters = arguments.take "filters"
    if data.sequences and data.sequences[2] then
      check.fail "a lesion is outlined on one sequence. Name only that one, such as FLAIR"
    end
    recipe.segment {
      data = data,
      segmenter = chosen_segmenter(),
      filters = filters and lists.map(lists.parse(filters), function(name)
        return plugins.configure("filter", name)
      end),
      out = true,
    }
  end,
}
