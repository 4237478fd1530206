-- `foschia audit`: what in a set of images would make a test score too high.
local brief = require "foschia.report.brief"
local case_rows = require "foschia.data.rows"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local failures = require "foschia.data.failures"
local files = require "foschia.base.files"
local fusion = require "foschia.data.fusion"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local places = require "foschia.data.places"
local plugins = require "foschia.plugins.plugins"
local query = require "foschia.base.query"
local record = require "foschia.run.record"
local runs = require "foschia.run.run"
local shortcuts = require "foschia.audit.shortcuts"
local split = require "foschia.data.split"
local survey = require "foschia.data.survey"

local audit = {}

local FORMAT, VERSION = "foschia-audit", 1
local EXAMPLES = 5

---@class foschia.AuditFinding
---@field kind "leak"|"conflict"|"unknown"|"none"
---@field text string
---@field examples string[]?

---@param kind "leak"|"conflict"|"unknown"|"none"
---@param text string
---@param examples string[]?
---@return foschia.AuditFinding
local function finding(kind, text, examples)
  local shown = examples and table.move(examples, 1, math.min(#examples, EXAMPLES), 1, {})
  if examples and shown and #examples > EXAMPLES then
    table.insert(shown, ("and %d more"):format(#examples - EXAMPLES))
  end
  return { kind = kind, text = text, examples = shown and lists.map(shown, files.printable) }
end

---@param duplicates foschia.Duplicate[]
---@return foschia.AuditFinding
local function count_duplicates(duplicates)
  if not duplicates[1] then
    return finding("none", "Near-duplicates: none found.")
  end
  return finding("unknown", ("Near-duplicates: %s, %d of them mirrored. duplicates.csv lists them.")
    :format(lists.counted(#duplicates, "pair"), #query.where(duplicates, "mirrored", true)))
end

---@param cases foschia.Cases
---@param duplicates foschia.Duplicate[]
---@param sides foschia.Sides?
---@return foschia.AuditFinding
local function across_the_split(cases, duplicates, sides)
  if not sides then
    return finding("none", "Across the split: the data has no split of its own.")
  end
  local is_tested = lists.map(sides.of_row, function(side)
    return not sides.is_hold_out or side == 2
  end)
  local examples, exposed = {}, {}
  for _, pair in ipairs(duplicates) do
    if sides.of_row[pair.first] ~= sides.of_row[pair.second] then
      examples[#examples + 1] = ("%s; %s (%.4f%s)"):format(places.of(cases, pair.first),
        places.of(cases, pair.second), pair.correlation, pair.mirrored and ", mirrored" or "")
      exposed[#exposed + 1] = is_tested[pair.first] and pair.first or nil
      exposed[#exposed + 1] = is_tested[pair.second] and pair.second or nil
    end
  end
  if not examples[1] then
    return finding("none", "Across the split: no near-duplicates found.")
  end
  local tested = #lists.filter(lists.range(cases.count), function(row) return is_tested[row] end)
  return finding("leak", ("LEAK: %d of %d test images have a near-duplicate in training, in %s:")
    :format(#lists.distinct(exposed), tested, lists.counted(#examples, "pair")), examples)
end

---@param cases foschia.Cases
---@param duplicates foschia.Duplicate[]
---@param sides foschia.Sides?
---@return foschia.AuditFinding[]
local function patients(cases, duplicates, sides)
  local known = cases.patients and labels.number(cases, cases.patients, "patient") or cases.kin
    or {}
  local crossing = sides and split.crossings(cases, known, sides) or {}
  local shared = lists.map(lists.filter(cases.patients and duplicates or {}, function(pair)
    return known[pair.first] ~= known[pair.second]
  end), function(pair)
    return ("%s; %s"):format(places.of(cases, pair.first), places.of(cases, pair.second))
  end)
  local first
  if crossing[1] then
    first = finding("leak", ("LEAK: %s on both sides of the split:")
      :format(lists.counted(#crossing, "patient")), crossing)
  elseif not cases.patients then
    first = finding("unknown",
      "Patients: unknown, so other slices of a test patient may be in training.")
  else
    first = finding("none", sides and "Patients: none is on both sides of the split."
      or "Patients: known, so a study keeps each in one fold.")
  end
  return {
    first,
    shared[1] and finding("leak",
      ("LEAK: near-duplicates are listed under different patients, in %s:")
        :format(lists.counted(#shared, "pair")), shared),
  }
end

---@param cases foschia.Cases
---@param duplicates foschia.Duplicate[]
---@return foschia.AuditFinding
local function conflicts(cases, duplicates)
  local found = fusion.describe(cases, fusion.conflicts(cases, duplicates))
  if found[1] then
    return finding("conflict", ("CONFLICT: near-duplicates have different classes, in %s:")
      :format(lists.counted(#found, "pair")), found)
  end
  return finding("none",
    cases.classes and "Classes: no near-duplicates disagree." or "Classes: none are given.")
end

---@param value number
---@return number? value nil unless JSON can hold it
local function finite(value)
  return value - value == 0 and value or nil
end

---@param cases foschia.Cases
---@param seen foschia.Extracted
---@param sample integer[]?
---@param seed integer
---@return table? measured for audit.json
---@return string? why_not
local function find_shortcuts(cases, seen, sample, seed)
  -- The gaps of unreadable images would pass for a clue to their class.
  sample = lists.filter(sample or lists.range(cases.count), function(row)
    return not seen.failed[row]
  end)
  if not sample[1] then
    return nil, "no image can be read"
  end
  local can_split, on = pcall(function()
    local label, classes = labels.classes(cases)
    local links = survey.of(cases, seen)
    local group = labels.groups(cases, links.copies, links.lookalikes)
    return { label = label, classes = classes, group = group, sample = sample,
      folds = split.assign(split.by_patient(), cases, { of_row = label, names = classes }, group,
        seed) }
  end)
  if not can_split then
    return nil, files.printable(tostring(on))
  end
  local found, floor = shortcuts.measure(cases, seen.features, on, seed)
  return {
    images = #sample,
    floor = floor,
    clues = lists.map(found, function(one)
      return { name = one.name, accuracy = one.accuracy, gain = finite(one.gain.mean),
        low = finite(one.gain.low), high = finite(one.gain.high) }
    end),
  }
end

---@param given { data: foschia.Dataset, out: string|boolean|nil }
---@param invocation foschia.Invocation
---@return string summary
---@return string? folder
---@return string? failure names the images that cannot be read, which the audit lacks
---@return foschia.Brief
function audit.run(given, invocation)
  local data, seed = given.data, invocation.seed or 1
  runs.check(given.out)
  local cases = dataset.open(data)
  if not dataset.has_images(cases) then
    check.fail("%s has no column 'image', and an audit looks at images", cases.source)
  end
  dataset.refuse_unnamed_patients(cases)
  local sides = split.own(cases)
  local sample = shortcuts.sample(cases.count, seed)
  local seen = extraction.run(cases, { plugins.configure("extractor", "outline") },
    { lookalikes = sample or true, images_only = true })
  local duplicates = seen.duplicates --[[@as foschia.Duplicate[] ]]
  local findings = lists.join(
    { count_duplicates(duplicates), across_the_split(cases, duplicates, sides) },
    patients(cases, duplicates, sides), { conflicts(cases, duplicates) })
  local measured, why_unmeasured = find_shortcuts(cases, seen, sample, seed)
  local found = {
    format = FORMAT,
    format_version = VERSION,
    foschia = native.version,
    name = cases.name,
    images = cases.count,
    unreadable = #seen.failures,
    synthetic = cases.from.cohort ~= nil,
    notes = cases.notes[1] and lists.map(cases.notes, files.printable),
    findings = findings,
    shortcuts = measured,
    why_unmeasured = why_unmeasured,
  }
  local run <close> = runs.open(given.out, "audit", invocation)
  local names = lists.map(case_rows.image_files(cases) or cases.ids, files.printable)
  run:write_table("duplicates", { "first", "second", "correlation" },
    lists.map(duplicates, function(pair)
      return { names[pair.first], names[pair.second], ("%.6f"):format(pair.correlation) }
    end))
  run:write("audit.json", native.json_encode(found, true) .. "\n")
  local text, concluded = run:conclude(
    record.new("audit", invocation, { datasets = { record.of_cases(cases) }, seed = seed }),
    { ["audit.json"] = found })
  run:report()
  local _, failure = pcall(failures.refuse, cases, seen, "the audit lacks them")
  return text, run.path, failure, brief.of(concluded)
end

return audit
