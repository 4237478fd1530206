-- Folds in which a patient, or an image, is never on both sides.
local check = require "foschia.base.check"
local failures = require "foschia.data.failures"
local folders = require "foschia.data.layouts.folders"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local places = require "foschia.data.places"
local query = require "foschia.base.query"

local split = {}

---@class foschia.Split
---@field kind "split"
---@field method "by_patient"|"by_site"|"given"|"none"
---@field folds integer?
---@field repeats integer?
---@field allow_leak boolean?

---@class foschia.Folds
---@field method "by_patient"|"by_site"|"given"|"none"|"external"
---@field is_hold_out boolean? its one fold is tested, and every other row trains
---@field names string[]
---@field repeats integer
---@field test_rows integer[][] of each fold
---@field leaks integer the patients, or copies of an image, that are in several folds

---Stratified folds, drawn with the run's seed, whatever the data's `fold` column says.
---@param options { folds: integer?, repeats: integer? }?
---@return foschia.Split
function split.by_patient(options)
  local made = check.options("fos.split.by_patient", options,
    { folds = check.integer(2, 1000), repeats = check.integer(1, 1000) })
  return { kind = "split", method = "by_patient", folds = made.folds or 5,
    repeats = made.repeats or 1 }
end

---The data's `fold` column, or its folders Training and Testing.
---@param options { allow_leak: boolean? }?
---@return foschia.Split
function split.given(options)
  local made = check.options("fos.split.given", options, { allow_leak = check.boolean })
  return { kind = "split", method = "given", allow_leak = made.allow_leak or false }
end

---@param options any
---@param message string
local function refuse_options(options, message)
  if options ~= nil and (type(options) ~= "table" or next(options) ~= nil) then
    check.refuse(nil, message)
  end
end

---Leaves one site out: each is tested by a model of all the others.
---@param options table?
---@return foschia.Split
function split.by_site(options)
  refuse_options(options, "fos.split.by_site takes no parameters; the column 'site' is the split")
  return { kind = "split", method = "by_site" }
end

---No folds: a model is only fitted on all rows, so none of them can score it.
---@param options table?
---@return foschia.Split
function split.none(options)
  refuse_options(options, "fos.split.none takes no parameters")
  return { kind = "split", method = "none" }
end

---The rows of each group as a chain, since a list for each would take ten times the memory.
---@class foschia.Groups
---@field firsts integer[] in order
---@field after integer[] each row's next in its group, or 0

---@param numbers integer[]
---@return foschia.Groups
local function gather(numbers)
  local firsts, after, last = {}, {}, {}
  for row, number in ipairs(numbers) do
    if last[number] then
      after[last[number]] = row
    else
      firsts[#firsts + 1] = row
    end
    last[number], after[row] = row, 0
  end
  return { firsts = native.pack_list(firsts), after = native.pack_list(after) }
end

---Returns the function that counts the rows of the group that starts at a row. What it gives lasts
---until its next call: the classes in order of appearance, their count, and the rows of each.
---@param groups foschia.Groups
---@param label integer[]
---@return fun(first: integer): integer[], integer, table<integer, integer>
local function counter(groups, label)
  local classes, count, of_class, after = {}, 0, {}, groups.after
  return function(row)
    for at = 1, count do
      of_class[classes[at]] = 0
    end
    count = 0
    while row > 0 do
      local class = label[row]
      of_class[class], row = (of_class[class] or 0) + 1, after[row]
      if of_class[class] == 1 then
        count = count + 1
        classes[count] = class
      end
    end
    return classes, count, of_class
  end
end

---A refusal may be owed to names that were taken for one patient's.
---@param cases foschia.Cases
---@return string
local function note_of_joining(cases)
  return cases.joined and "\n" .. cases.joined.note or ""
end

---@param cases foschia.Cases
---@param gathered foschia.Groups
---@param label integer[]
---@param classes string[] none if the outcome has no classes
---@param folds integer? nil for given folds, where a class may be missing from some
local function refuse_rare_classes(cases, gathered, label, classes, folds)
  local groups, count_of = gathered.firsts, counter(gathered, label)
  if not classes[1] and #groups >= (folds or 2) then
    return
  elseif not classes[1] then
    check.fail("%s: there %s only %s, too few %s. Add more, or "
      .. "say %s%s", cases.source, #groups == 1 and "is" or "are",
      lists.counted(#groups, cases.patients and "patient" or "distinct case"),
      folds and ("for %d folds"):format(folds) or "to both train and test on",
      "folds=" .. (#groups > 1 and #groups or "none"), note_of_joining(cases))
  end
  local members = lists.map(classes, function() return 0 end)
  for _, first in ipairs(groups) do
    local own, count = count_of(first)
    for at = 1, count do
      members[own[at]] = members[own[at]] + 1
    end
  end
  local unit, why = cases.patients and "patient" or "row", ""
  if cases.images and not cases.patients then
    unit, why = "distinct image", ". With no column 'patient', images that look alike count as one"
  end
  for class, count in ipairs(members) do
    if count < (folds or 2) then
      local advice = labels.advice(cases, classes)
      check.fail("%s: the class '%s' has only %s, too few %s%s. Add more, %smerge or remove "
        .. "the class%s%s", cases.source, classes[class], lists.counted(count, unit),
        folds and ("for %d folds"):format(folds) or "to both train and test on", why,
        count > 1 and ("say folds=%d, or "):format(count) or "or ",
        advice and ". " .. advice or "", note_of_joining(cases))
    end
  end
end

---Each group goes to the fold that has least of its classes so far. Large groups go first, so that
---small ones can even the folds out; among those of about one size, the seed decides.
---@param groups foschia.Groups
---@param label integer[]
---@param count integer
---@param seed integer
---@return integer[]
local function stratify(groups, label, count, seed)
  local firsts, after, count_of = lists.join(groups.firsts), groups.after, counter(groups, label)
  native.shuffle(firsts, seed)
  if #firsts < #label then
    firsts = lists.pick(firsts, query.order(lists.map(firsts, function(row)
      local size = 0
      while row > 0 do
        size, row = size + 1, after[row]
      end
      return math.floor(math.log(size, 4))
    end), -1))
  end

  local folds, of_row, total = {}, lists.range(#label), lists.tally(label)
  for number = 1, count do
    folds[number] = { number = number, rows = 0, of_class = {} }
  end
  for _, row in ipairs(firsts) do
    local best, least, classes, kinds, of_class = folds[1], math.huge, count_of(row)
    for number = 1, count do
      local fold, crowding = folds[number], 0 -- what the group adds to its squared class shares
      for at = 1, kinds do
        local class = classes[at]
        crowding = crowding + of_class[class] * (fold.of_class[class] or 0) / total[class] ^ 2
      end
      if crowding < least or crowding == least and fold.rows < best.rows then
        best, least = fold, crowding
      end
    end
    while row > 0 do
      local class = label[row]
      best.rows, best.of_class[class] = best.rows + 1, (best.of_class[class] or 0) + 1
      of_row[row], row = best.number, after[row]
    end
  end
  return of_row
end

---The data's own split. Folds that are named for training and testing are one hold-out.
---@class foschia.Sides
---@field of_row integer[] each row's position in `names`; for a hold-out, 1 trains and 2 tests
---@field names string[]
---@field is_hold_out boolean
---@field are_sites boolean?

---@param cases foschia.Cases
---@return foschia.Sides?
function split.own(cases)
  local cells = cases.folds or cases.parts
  if not cells then
    return nil
  end
  local of_row, names = labels.number(cases, cells, "fold")
  local training = lists.filter(names, function(name) return folders.part(name) == "training" end)
  local testing = lists.filter(names, function(name) return folders.part(name) == "testing" end)
  if #training == 0 or #testing == 0 or #training + #testing < #names then
    return cases.folds and { of_row = of_row, names = names, is_hold_out = false }
  end
  return {
    of_row = lists.map(cells, function(cell) return folders.part(cell) == "testing" and 2 or 1 end),
    names = { training[1], testing[1] },
    is_hold_out = true,
  }
end

---Names two cases of each group that is on several sides.
---@param cases foschia.Cases
---@param group_numbers integer[]
---@param sides foschia.Sides
---@return string[]
function split.crossings(cases, group_numbers, sides)
  ---@param row integer
  ---@return string
  local function describe(row)
    local patient, side = cases.patients and "patient " .. cases.patients[row] .. ", " or "", ""
    if sides.are_sites then
      side = " at site " .. cases.sites[row]
    elseif cases.folds then
      side = " in fold " .. cases.folds[row]
    end
    return patient .. places.of(cases, row) .. side
  end
  local first, named, found = lists.positions(group_numbers), {}, {}
  for row, group in ipairs(group_numbers) do
    if sides.of_row[row] ~= sides.of_row[first[group]] and not named[group] then
      found[#found + 1], named[group] = describe(first[group]) .. "; " .. describe(row), true
    end
  end
  return found
end

---@param of_row integer[]
---@param count integer
---@return integer[][]
local function rows_by_fold(of_row, count)
  local rows = lists.map(lists.range(count), function() return {} end)
  for row, fold in ipairs(of_row) do
    table.insert(rows[fold], row)
  end
  return lists.map(rows, function(own) return native.pack_list(own) end)
end

---Stratified folds that keep each group whole. Some are empty if there are too few groups.
---@param label integer[]
---@param group_numbers integer[]
---@param count integer
---@param seed integer
---@return integer[][] test_rows
function split.draw(label, group_numbers, count, seed)
  return rows_by_fold(stratify(gather(group_numbers), label, count, seed), count)
end

---Whether the data says which rows go together, by its folds or by its sites. Without folds the
---answer is the default split's, since a fit on all rows depends on the groups.
---@param plan foschia.Split?
---@param cases foschia.Cases
---@return boolean
function split.is_given(plan, cases)
  if plan and plan.method ~= "none" then
    return plan.method ~= "by_patient"
  end
  return cases.folds ~= nil
end

---@param cases foschia.Cases
---@param label integer[]
---@param classes string[]
---@param sides foschia.Sides
local function refuse_untrained_classes(cases, label, classes, sides)
  local is_trained = {}
  for row, class in ipairs(label) do
    is_trained[class] = is_trained[class] or sides.of_row[row] == 1
  end
  for class, name in ipairs(classes) do
    if not is_trained[class] then
      check.fail("%s: the class '%s' is in %s but not in %s. Add it there, or rename it with "
        .. "classes=%s:NAME", cases.source, name, sides.names[2], sides.names[1], name)
    end
  end
end

---@param cases foschia.Cases
---@param label integer[]
---@param classes string[]
---@param group_numbers integer[]
---@return foschia.Folds
local function leave_sites_out(cases, label, classes, group_numbers)
  if not cases.sites then
    check.fail("%s: a split by site needs a column 'site'. Add it, or name the one that holds it, "
      .. "as in site=hospital", cases.source)
  end
  local of_row, names = labels.number(cases, cases.sites, "site")
  if #names < 2 then
    check.fail("%s: every row is of the site '%s', so none can be left out", cases.source, names[1])
  end
  local leaks = split.crossings(cases, group_numbers,
    { of_row = of_row, names = names, is_hold_out = false, are_sites = true })
  if leaks[1] then
    check.fail("%s: one patient, or copies of one image, would be on both sides of a split by "
      .. "site:\n  %s\nKeep each patient at one site%s", cases.source,
      failures.examples(leaks), note_of_joining(cases))
  end
  local first, is_spread = lists.positions(label), {}
  for row, class in ipairs(label) do
    is_spread[class] = is_spread[class] or of_row[row] ~= of_row[first[class]]
  end
  for class, name in ipairs(classes) do
    if not is_spread[class] then
      check.fail("%s: only the site '%s' has the class '%s', so a model of the others cannot learn "
        .. "it. Remove the class, or split by patient", cases.source, names[of_row[first[class]]],
        name)
    end
  end
  return { method = "by_site", names = names, repeats = 1, leaks = 0,
    test_rows = rows_by_fold(of_row, #names) }
end

---@param plan foschia.Split? by default the `fold` column, or else five folds by patient
---@param cases foschia.Cases
---@param strata { of_row: integer[], names: string[]? }
---@param group_numbers integer[]
---@param seed integer
---@return foschia.Folds
function split.assign(plan, cases, strata, group_numbers, seed)
  local label, classes = strata.of_row, strata.names or {}
  local groups = gather(group_numbers)
  local own = split.own(cases)
  -- Even when the parts are pooled: it is one class under two names, and would become two.
  if own and own.is_hold_out then
    refuse_untrained_classes(cases, label, classes, own)
  end
  if plan and plan.method == "none" then
    return { method = "none", names = {}, repeats = 1, test_rows = {}, leaks = 0 }
  elseif plan and plan.method == "by_site" then
    return leave_sites_out(cases, label, classes, group_numbers)
  elseif not split.is_given(plan, cases) then
    plan = plan or split.by_patient()
    local count, test_rows = plan.folds --[[@as integer]], {}
    refuse_rare_classes(cases, groups, label, classes, count)
    for draw = 1, plan.repeats do
      local of_row = stratify(groups, label, count, native.derive_seed(seed, "split", draw))
      test_rows = lists.join(test_rows, rows_by_fold(of_row, count))
    end
    local names = lists.map(test_rows, function(_, number) return tostring(number) end)
    return { method = "by_patient", names = names, repeats = plan.repeats, test_rows = test_rows,
      leaks = 0 }
  end

  local sides = own or check.fail("%s: a given split needs a column 'fold', or the "
    .. "folders Training and Testing", cases.source)
  refuse_rare_classes(cases, groups, label, classes)
  if #sides.names < 2 then
    check.fail("%s: every row is in fold %s. Say folds=5 to split by patient instead", cases.source,
      sides.names[1])
  end
  local leaks = split.crossings(cases, group_numbers, sides)
  if #leaks > 0 and not (plan and plan.allow_leak) then
    check.fail("%s: %s one patient, or copies of one image, on both sides of a split:\n  %s\n%s"
      .. "Mend it, or say folds=5 for a split that keeps them together. A recipe can run it as it "
      .. "is with fos.split.given { allow_leak = true }", cases.source,
      cases.folds and "the column 'fold' puts" or "its folders put",
      failures.examples(leaks), cases.joined and cases.joined.note .. "\n" or "")
  end
  local names, test_rows = sides.names, rows_by_fold(sides.of_row, #sides.names)
  if sides.is_hold_out then
    names, test_rows = { names[2] }, { test_rows[2] }
  end
  return { method = "given", is_hold_out = sides.is_hold_out, names = names, repeats = 1,
    test_rows = test_rows, leaks = #leaks }
end

return split
