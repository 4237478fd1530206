local arguments = require "foschia.cli.arguments"
local dataset = require "foschia.data.dataset"
local failures = require "foschia.data.failures"
local files = require "foschia.base.files"
local index_writer = require "foschia.data.index_writer"
local lfs = require "lfs"
local lists = require "foschia.base.lists"
local overrides = require "foschia.cli.overrides"
local tables = require "foschia.data.tables"
local terminal = require "foschia.cli.terminal"

---@param folder string
---@return boolean
local function holds_the_output(folder)
  local output = lfs.attributes "/dev/stdout"
  return output ~= nil and lists.find(files.names(folder), function(name)
    local about = lfs.symlinkattributes(folder .. "/" .. name) or {}
    return about.ino == output.ino and about.dev == output.dev
  end) ~= nil
end

---@param cases foschia.Cases
local function tell_what_to_mend(cases)
  if not cases.classes and cases.from.doubts.why_unlabelled then
    terminal.say(("The index has no column 'class': %s."):format(cases.from.doubts.why_unlabelled))
  end
  local faulty = failures.known(cases)
  if faulty[1] then
    terminal.say(("The column 'fault' marks %s to mend or remove:\n%s"):format(
      lists.counted(#faulty, "case"), failures.listed(faulty)))
  end
end

---@type foschia.Command
return {
  summary = "Write the index that Foschia would make of a folder, as CSV to mend.",
  declare = function(parser)
    parser:argument("folder", "Class folders, patient folders or any other images."):argname "DIR"
  end,
  words = "",
  settings = { "image", "mask", "folders", "clinical" },
  examples = { "foschia index scans/ > index.csv" },
  run = function(given)
    local data = overrides.dataset(dataset.of_folder(given.folder), { "gaps", "patient_names" })
    arguments.refuse_unread()
    local cases = dataset.open_aloud(data, { is_by_case = true })
    -- An index within its folder may move with it. Any other must work wherever it is saved.
    local base = holds_the_output(given.folder) and files.absolute(given.folder) or nil
    terminal.print(index_writer.text(cases, data, base))
    tell_what_to_mend(cases)
    local own = data.image_folder and tables.index(given.folder)
    if own and not base then
      terminal.say(("Other commands that are given this folder read %s instead."):format(own))
    end
  end,
}
