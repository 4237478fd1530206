-- An XML document as a tree, through Expat. A DOCTYPE is refused before its first declaration is
-- read, so no entity is ever defined, fetched or expanded.
local check = require "foschia.base.check"
local system = require "foschia.exchange.system"

local xml = {}

---@class foschia.Element
---@field tag string without its namespace's prefix
---@field line integer
---@field attributes table<string, string>
---@field children foschia.Element[]
---@field pieces string[] of its text

---@param text string
---@return foschia.Element root
function xml.parse(text)
  local is_installed, expat = pcall(require, "lxp")
  if not is_installed then
    check.fail "reading XML needs the package lua-expat, 1.3 or later; install it"
  end
  local open, doctype_line = { { children = {}, pieces = {} } }, nil
  local parser = expat.new {
    StartDoctypeDecl = function(self)
      doctype_line = self:pos()
      self:stop()
    end,
    StartElement = function(self, name, attributes)
      local element = { tag = name:gsub("^.*:", ""), line = self:pos(), attributes = attributes,
        children = {}, pieces = {} }
      table.insert(open[#open].children, element)
      table.insert(open, element)
    end,
    EndElement = function() table.remove(open) end,
    CharacterData = function(_, piece) table.insert(open[#open].pieces, piece) end,
  }
  local is_parsed, problem, line = parser:parse(text)
  if is_parsed then
    is_parsed, problem, line = parser:parse()
  end
  if doctype_line then
    system.fail(doctype_line, "Foschia reads no DOCTYPE, and so no entities. Remove it")
  elseif not is_parsed then
    system.fail(line, "this is not valid XML: " .. problem:gsub("%%", "%%%%"))
  end
  parser:close()
  return open[1].children[1]
end

---@param element foschia.Element
---@return string
function xml.text(element)
  return system.trimmed(table.concat(element.pieces))
end

return xml
