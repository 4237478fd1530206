-- The reference as docs/reference.md.
local lists = require "foschia.base.lists"

---@param text string
---@return string
local function prose(text)
  return (text:gsub("[|<*]", "\\%0"))
end

---@param text string
---@return string
local function code(text)
  return ("`%s`"):format((text:gsub("|", "\\|")))
end

---@param header string[]
---@param rows string[][]
---@return string?
local function grid(header, rows)
  local lines = lists.map(lists.join({ header }, rows), function(row)
    return ("| %s |"):format(table.concat(row, " | "))
  end)
  table.insert(lines, 2, "|" .. ("---|"):rep(#header))
  return rows[1] and table.concat(lines, "\n") or nil
end

---@param title string
---@param entries foschia.Entry[]
---@return string?
local function glossary(title, entries)
  return grid({ title, "Meaning" }, lists.map(entries, function(entry)
    return { code(entry.term), prose(entry.text) }
  end))
end

---@param param foschia.Param
---@return string[]
local function row_of(param)
  return { code(param.name), param.default and code(param.default) or "required",
    prose(param.summary), prose(param.domain) }
end

---@param from foschia.Reference
---@return string
return function(from)
  local blocks = {}
  ---@param block string?
  local function add(block)
    blocks[#blocks + 1] = block
  end
  add "# Reference"
  add "`make -C build reference` writes this page from the parser and the plugins' schemas."
  add("[Commands](#commands) · [Environment](#environment) · " .. table.concat(lists.map(from.kinds,
    function(kind) return ("[%s](#%s)"):format(kind.name, kind.name) end), " · "))
  add "## Commands"
  add(prose(from.note))
  add(glossary("Option", from.options))
  add "Every recipe takes the following without declaring them."
  for _, group in ipairs(from.general) do
    add(glossary(group.title, group.entries))
  end
  for _, command in ipairs(from.commands) do
    add("### foschia " .. command.name)
    add(("`%s`"):format(command.usage))
    add(prose(command.summary))
    add(glossary("Argument", command.entries))
    add(command.examples[1] and ("```text\n%s\n```"):format(table.concat(command.examples, "\n")))
  end
  add "## Environment"
  add(glossary("Variable", from.environment))
  for _, kind in ipairs(from.kinds) do
    add("## " .. kind.name)
    for _, plugin in ipairs(kind.plugins) do
      add(("### %s.%s"):format(kind.name, plugin.name))
      add(prose(plugin.summary) .. ".")
      add(grid({ "Parameter", "Default", "Meaning", "Takes" }, lists.map(plugin.params, row_of)))
    end
  end
  return table.concat(blocks, "\n\n") .. "\n"
end
