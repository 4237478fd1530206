-- A call from Python, as the command line that it mirrors.
local arguments = require "foschia.cli.arguments"
local invocation = require "foschia.cli.invocation"
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local requests = {}

---@class foschia.Request
---@field data any a path, a cohort, a list to fuse, or a frame
---@field mask string? of the one image that `data` is
---@field model any a fitted one, or a pipeline to fit
---@field words foschia.Word[]
---@field seed integer?
---@field out string?

---A frame is a table of columns, in which the fields of an image may stand for it.
---@param value any
---@return any
function requests.revived(value)
  if type(value) ~= "table" or not value.frame then
    return value
  end
  return lists.map(value.frame, function(column)
    return not column.has_images and column or { name = column.name,
      values = lists.map(column.values, function(cell)
        return type(cell) == "table" and native.new_image(cell) or cell
      end) }
  end)
end

---@param words foschia.Word[]
---@return foschia.Word[]
function requests.words(words)
  return lists.map(words, function(word)
    return { name = word.name, text = word.text, value = requests.revived(word.value) }
  end)
end

---Does what cli/main.lua does before it runs a command.
---@param request foschia.Request
---@return table given for the command
function requests.begin(request)
  local data, words = requests.revived(request.data), requests.words(request.words)
  invocation.seed, invocation.folder = request.seed, request.out
  arguments.parse(words)
  return { data = data, model = request.model, words = lists.join({ data, request.mask }, words) }
end

return requests
