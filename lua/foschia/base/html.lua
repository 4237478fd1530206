-- HTML in which users' text stays text. A string is always escaped; only what `html.format` and
-- `html.trusted` return passes as markup.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local words = require "foschia.base.words"

local html = {}

---@class foschia.Markup
---@field source string

---@alias foschia.Content string|number|foschia.Markup|foschia.Content[]

local ENTITIES =
  { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&#39;" }

---@param source string
---@return foschia.Markup
function html.trusted(source)
  return { source = source }
end

---@param content foschia.Content
---@return string
function html.source(content)
  if type(content) == "number" then
    return tostring(content)
  elseif type(content) ~= "table" then
    return (words.one_line(tostring(content)):gsub("[&<>\"']", ENTITIES))
  end
  return content.source or table.concat(lists.map(content, html.source))
end

---@param template string markup, with %s for each content
---@param ... foschia.Content
---@return foschia.Markup
function html.format(template, ...)
  return html.trusted(template:format(table.unpack(lists.map({ ... }, html.source))))
end

---@param template string markup, with one %s
---@param items foschia.Content[]
---@return foschia.Markup[]
function html.each(template, items)
  return lists.map(items, function(item) return html.format(template, item) end)
end

---@param png string
---@return foschia.Markup address that holds the picture itself, in base 64
function html.embedded_png(png)
  return html.trusted("data:image/png;base64," .. native.base64(png))
end

return html
