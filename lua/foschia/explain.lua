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
  for row, id in ipairs(cases.ids) do
    local png, x, y = native.overlay(features:picture(row), maps[row], features:picture_side())
    local overlay = ("%s/%s.png"):format(folder, files.safe_name(id))
    files.write(overlay, png)
    files.print(csv.cell(id), ",", format(scores, row), ",", csv.row { x or "", y or "", overlay },
      "\n")
  end
  progress.say("The overlays are in %s. For research, not for diagnosis.", folder)
end
