-- report.html, made from the files of a run folder alone.
local files = require "foschia.files"

local report = {}

---The last step of a command that wrote a folder.
---@param folder string
---@return string? path of the page
function report.finish(folder)
  local path = folder .. "/summary.txt"
  local text = files.mode(path) and files.read(path, math.maxinteger)
    or "For research, not for diagnosis."
  text = text:gsub("[&<]", { ["&"] = "&amp;", ["<"] = "&lt;" })
  files.write(folder .. "/report.html",
    '<!doctype html>\n<meta charset="utf-8">\n<title>Foschia</title>\n<pre>' .. text .. "</pre>\n")
  return folder .. "/report.html"
end

return report
