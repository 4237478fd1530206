-- Why each case got its class. For a model that looks at pictures: where it looked.
local arguments = require "foschia.arguments"
local check = require "foschia.check"
local csv = require "foschia.csv"
local files = require "foschia.files"
local lists = require "foschia.lists"
local model_file = require "foschia.model_file"
local native = require "foschia.native"
local predictions = require "foschia.predictions"
local progress = require "foschia.progress"
local run_folder = require "foschia.study.run_folder"
local verbs = require "foschia.verbs"

local LONGEST_NAME = 40 -- characters, of up to four bytes

---An id is its file's name if it is safe and no other case has it. Otherwise the name ends with the
---case's number, after a character that no safe id holds.
---@param ids string[]
---@return string[]
local function file_names(ids)
  local uses = {}
  for _, id in ipairs(ids) do
    uses[id:lower()] = (uses[id:lower()] or 0) + 1
  end
  return lists.map(ids, function(id, row)
    local safe = id:gsub("[^%w_%-.\128-\255]", "_"):gsub("^[.%-]", "_")
    safe = utf8.len(safe) > LONGEST_NAME and safe:sub(utf8.offset(safe, -LONGEST_NAME)) or safe
    return safe == id and id ~= "" and uses[id:lower()] == 1 and id or ("_%s~%d"):format(safe, row)
  end)
end

---@param path string
---@param data foschia.Dataset
return function(path, data)
  local layer = arguments.take "layer"
  run_folder.check()
  local saved = model_file.load(path)
  if not saved.model:can_highlight() then
    check.fail("%s: explain has nothing to show yet for a model that is not a network. The "
      .. "summary.txt of its run describes the model in words", path)
  end
  local features, cases = verbs.features_for(saved, path, data)
  local scores, maps = saved.model:highlight(features, layer)

  local folder, format = run_folder.make(nil, "explain"), predictions.formatter(saved.classes)
  files.print(csv.row(lists.join({ "id" }, predictions.header(saved.classes),
    { "peak_x", "peak_y", "overlay" })), "\n")
  local names = file_names(cases.ids)
  for row, id in ipairs(cases.ids) do
    local png, x, y = native.overlay(features:picture(row), maps[row], features:picture_side())
    local overlay = ("%s/%s.png"):format(folder, names[row])
    files.write(overlay, png)
    files.print(csv.cell(id), ",", format(scores, row), ",", csv.row { x or "", y or "", overlay },
      "\n")
  end
  progress.say("The overlays are in %s. For research, not for diagnosis.", folder)
end
