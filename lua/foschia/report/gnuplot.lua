-- Draws all of a report's figures in one gnuplot process, so that its fonts load once. Each figure
-- is saved whole. For the page, each panel is also drawn alone, so a narrow screen can stack them.
local files = require "foschia.base.files"
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local script = require "foschia.report.script"

local gnuplot = {}

local MISSING = "Figures need gnuplot, which is not installed. Install the package gnuplot-nox on "
  .. "Debian and Ubuntu or, without root, run `conda install -c conda-forge gnuplot`."

---@class foschia.Figure
---@field name string of its files
---@field caption string
---@field panels foschia.Panel[]
---@field columns integer? of its grid, where panels belong in pairs

---@return boolean is_installed
function gnuplot.find()
  for folder in (os.getenv "PATH" or ""):gmatch "[^:]+" do
    if files.mode(folder .. "/gnuplot") == "file" then
      return true
    end
  end
  return false
end

---Makes gnuplot's document one of many in a page: its ids unique, and its name of use to a reader.
---@param svg string
---@param panel foschia.Panel
---@param number integer
---@return foschia.Markup
local function inline(svg, panel, number)
  local box, body = svg:match 'viewBox="(.-)".-</desc>(.*)$'
  body = body:gsub("<title>.-</title>", ""):gsub("<filter.-</filter>", "")
    :gsub("<g [^>]*>%s*</g>", ""):gsub("<[^>]*>", function(tag)
      return (tag:gsub(' id="[^"]*"', ""):gsub("gp([PD])", "p" .. number .. "%1")
        :gsub(' font%-family="[^"]*"', ""):gsub("%s%s+", " "))
    end):gsub(">%s+<", "><"):gsub("(<text>)([^<]*)", function(tag, text)
      return tag .. text:gsub("[>\"']", html.source) -- gnuplot escapes only < and &
    end)
  return html.format('<svg viewBox="%s" role="img" aria-label="%s">%s</svg>\n', box,
    panel.summary, html.trusted(body))
end

---@param figures foschia.Figure[]
---@return string saved the script that writes the files
---@return string shown the script that prints the panels
local function scripts_of(figures)
  local saved = { "# Edit at will: `gnuplot figures.gp` draws this folder's figures again.\n"
    .. "set encoding utf8\n" }
  local shown = {}
  for _, figure in ipairs(figures) do
    local commands, canvas = script.grid(figure)
    for _, kind in ipairs { "svg", "pdf" } do
      saved[#saved + 1] = ('\n%sset output "%s.%s"\n%sunset output\n'):format(
        script.terminal(kind, canvas), figure.name, kind, commands)
    end
    for _, panel in ipairs(figure.panels) do
      commands, canvas = script.grid { panels = { panel } }
      shown[#shown + 1] = script.terminal("svg", canvas) .. commands
    end
  end
  return table.concat(saved), table.concat(shown)
end

---@param folder string
---@param saved string
---@param shown string
---@return string? printed nothing if gnuplot failed
local function run_in(folder, saved, shown)
  files.write(folder .. "/figures.gp", saved)
  files.write(folder .. "/.panels.gp", shown)
  local quoted = (folder:find "^/" and folder or "./" .. folder):gsub("'", [['\'']])
  local pipe = assert(io.popen(
    ("cd '%s' && gnuplot -d figures.gp .panels.gp 2>.messages </dev/null"):format(quoted)))
  local printed = pipe:read "a"
  return pipe:close() and printed or nil
end

---@param figures foschia.Figure[]
---@param scratch string a folder to make, and to remove again
---@param made table<string, string> gains the content of each file, by its path in a run folder
---@return foschia.Drawings? drawings
---@return string? problem
function gnuplot.draw(figures, scratch, made)
  if #figures == 0 then
    return {}
  elseif not gnuplot.find() then
    return nil, MISSING
  end
  files.remove(scratch)
  files.make_folder(scratch)
  local _ <close> = setmetatable({}, { __close = function() files.remove(scratch) end })
  local panels = lists.join(table.unpack(query.column(figures, "panels")))
  local drawings, count = {}, 0
  for svg in (run_in(scratch, scripts_of(figures)) or ""):gmatch "(<svg.-)</svg>" do
    count = count + 1
    drawings[panels[count]] = inline(svg, panels[count], count)
  end
  if count < #panels then
    local messages = files.read(scratch .. "/.messages", math.maxinteger)
    return nil, "gnuplot could not draw the figures: " .. (messages:match "([^\n]+)%s*$" or "")
  end
  for _, path in ipairs(files.list(scratch, "")) do
    made["figures" .. path:sub(#scratch + 1)] = files.read(path, math.maxinteger)
  end
  return drawings
end

return gnuplot
