-- The reference as a man page.
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local ESCAPES = { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq", ["`"] = "\\(ga", ["~"] = "\\(ti",
  ["\n"] = " " }

---A line of text, which roff must not read as a request.
---@param text string
---@return string
local function plain(text)
  return "\\&" .. text:gsub(".", ESCAPES):gsub("[\194-\244][\128-\191]*", function(character)
    return ("\\[u%04X]"):format(utf8.codepoint(character))
  end)
end

---@param from foschia.Reference
---@return string
return function(from)
  local lines = {}
  ---@param ... string
  local function add(...)
    table.move({ ... }, 1, select("#", ...), #lines + 1, lines)
  end
  ---@param entries foschia.Entry[]
  local function add_entries(entries)
    for _, entry in ipairs(entries) do
      add(".TP", ("\\fB%s\\fR"):format(plain(entry.term)), plain(entry.text))
    end
  end
  add(('.TH FOSCHIA 1 "" "Foschia %s"'):format(native.version), ".nh", ".ad l")
  add(".SH NAME", "foschia \\- " .. from.summary:gsub("^%u", string.lower):gsub("%.$", ""))
  add(".SH SYNOPSIS", "\\fBfoschia\\fR [\\fIOPTION\\fR...] \\fICOMMAND\\fR [\\fIARGUMENT\\fR...]")
  add(".SH DESCRIPTION", plain(from.note), ".PP",
    plain "Data goes to standard output, and progress and messages to standard error.")
  add ".SH OPTIONS"
  add_entries(from.options)
  add(".SH ARGUMENTS", plain "Every recipe takes these without declaring them.")
  for _, group in ipairs(from.general) do
    add(".SS " .. group.title)
    add_entries(group.entries)
  end
  add ".SH COMMANDS"
  for _, command in ipairs(from.commands) do
    add(".SS " .. command.name, plain(command.usage), ".PP", plain(command.summary))
    add_entries(command.entries)
  end
  add(".SH PLUGINS", plain "A recipe configures one as fos.KIND.NAME { parameter = value }.")
  for _, kind in ipairs(from.kinds) do
    for _, plugin in ipairs(kind.plugins) do
      add((".SS %s.%s"):format(kind.name, plugin.name), plain(plugin.summary .. "."))
      add_entries(lists.map(plugin.params, function(param)
        return { term = param.name .. (param.default and " = " .. param.default or ""),
          text = ("%s; %s"):format(param.summary, param.domain) }
      end))
    end
  end
  add ".SH ENVIRONMENT"
  add_entries(from.environment)
  add('.SH "EXIT STATUS"', "0 on success, and 1 on any failure.")
  add('.SH "SEE ALSO"', plain "The guides in share/doc/foschia/docs, under the same prefix.")
  return table.concat(lines, "\n") .. "\n"
end
