-- A study's findings on one screen.
local alignment = require "foschia.base.alignment"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local screen = require "foschia.report.screen"
local support = require "support"

local contains = support.contains

local function shown(words)
  local result = support.fits_a_screen(support.succeeds(words))
  return result.out:gsub("%s+", " "), result
end

local function recipe(body)
  return support.file("recipe.lua", 'local fos = require "foschia"\n' .. body)
end

describe("a screen", function()
  local PIECES = { "a", "word", "脑肿瘤", "é", "e\u{301}", "\27[31m", "\n", "\255", ("long_"):rep(30) }

  local function text(most)
    return "x " .. table.concat(lists.map(lists.range(math.random(most)), function()
      return PIECES[math.random(#PIECES)]
    end), math.random(4) == 1 and "" or " ")
  end

  local function some(most, make)
    return lists.map(lists.range(math.random(0, most)), make)
  end

  it("holds any findings, and counts each warning, note, row and rule that it leaves out",
    function()
    math.randomseed(5)
    for _ = 1, 25 do
      local from = { answer = lists.join({ text(40) }, some(3, function() return text(30) end)),
        about = text(20), notes = some(25, function() return text(40) end),
        warnings = some(12, function(at) return { title = "W" .. at .. ".", text = text(30) } end),
        overview = { noun = "model", header = { "Model", "Score", "More" }, legend = text(20),
          rows = lists.join({ { "M", "1", "2" } },
            some(50, function() return { "M" .. text(5), "0.9 (0.8 to 1.0)", text(3) } end)) },
        model = { noun = "rule", caption = text(9), items = lists.join({ "R1 IF a THEN b" },
          some(30, function() return ("R1 IF %s AND %s THEN c"):format(text(5), text(5)) end)) } }
      local room = { lines = math.random(24, 36), columns = math.random(72, 100), rest = "REST" }
      local made = screen.text(from, room, { "The end." })
      local lines = lists.matches(made, "([^\n]*)\n")
      assert.is_true(#lines <= room.lines, made)
      for _, line in ipairs(lines) do
        assert(utf8.len(line) <= room.columns and native.width(line) <= room.columns, line)
        assert.is_nil(line:find "%c")
      end
      for noun, case in pairs { warning = { "\n! W", from.warnings }, note = { "\n%- x",
        from.notes },
        model = { "\nM[x ]", from.overview.rows }, rule = { "\nR1 ", from.model.items } } do
        assert.equal(#case[2], select(2, made:gsub(case[1], ""))
          + (made:match("… and (%d+) more " .. noun .. "s? in REST")
            or made:match("… (%d+) " .. noun .. "s?, in REST") or 0), made)
      end
    end
  end)
end)

describe("a message on a terminal", function()
  it("is broken between words, and not within what a user would paste", function()
    local long = "no class; say class='WHO grade' or `foschia index a`\n  one two three four five"
    assert.same({ "no class; say", "  class='WHO grade' or", "  `foschia index a`",
      "  one two three four", "    five" }, lists.matches(alignment.message(long, 22), "[^\n]+"))
  end)

  it("keeps a path that fits no line, and bytes that are not text", function()
    for _, message in ipairs { "cannot read " .. ("folder/"):rep(20), ("a \255 "):rep(30) } do
      assert.equal(message, alignment.message(message, 40))
    end
  end)
end)

describe("a study", function()
  local cases = support.file("cases.csv", support.table_text { patients = 20, slices = 2 })

  it("shows its answer, its warning, one table, its rules and its report, in that order", function()
    local out = support.path(("a long name with 'quotes' and $spaces "):rep(4))
    local said, result = shown { "fit", cases, "folds=2", "rules=2", "--out", out }
    assert.truthy(said:find("^With [^!]* %(95%% interval [^!]* for the majority guess%..*! TOO FEW "
      .. "PATIENTS.*%(majority guess%) .* R1 IF x .*not for diagnosis"), said)
    assert.equal(out, result.folder)
    contains(result.summary, "Precision", "The points of each term")
    assert.equal(result.summary,
      support.succeeds { "fit", cases, "folds=2", "rules=2", "--out", out, "--verbose" }.out)
  end)

  it("of 50 models keeps the planned ones and the baseline", function()
    local said = shown { "run", recipe(([[local models = {}
      for at = 1, 50 do
        models[("模型%%02d_%%s"):format(at, ("long_"):rep(20))] = fos.pipeline { fos.learner.tree() }
      end
      models.zz = fos.pipeline { fos.learner.majority() }
      fos.compare { data = fos.dataset %q, models = models, out = false,
        planned = { "zz", "模型01_" .. ("long_"):rep(20) },
        split = fos.split.by_patient { folds = 2 } }]]):format(cases)) }
    contains(said, " zz 50.0%", "(majority guess)", "more models in what --verbose prints")
  end)

  it("on several data sets, or with another cohort, fits too", function()
    local other = support.file("other.csv",
      (support.table_text { seed = 2, patients = 20, slices = 2 }:gsub("\np", "\nq")))
    contains(shown { "fit", cases, "folds=2", "learner=tree", "test=" .. other }, "ANOTHER COHORT",
      "On the other cohort")
    local both =
      support.tree("both", { ["a.csv"] = support.read(cases), ["b.csv"] = support.read(other) })
    contains(shown { "run", recipe(([[fos.compare { data = fos.dataset %q, models = {
      tree = fos.pipeline { fos.learner.tree() }, all = fos.pipeline { fos.learner.majority() } } }
      ]]):format(both)), "folds=2" }, "Over 2 data sets", "Behind the first")
  end)

  it("keeps in its summary a warning that was given on the way", function()
    local result = support.succeeds { "run", recipe(([[fos.fit { data = fos.dataset %q,
      model = function()
        for at = 1, 30 do fos.say(("Remark %%d."):format(at)) end
        return fos.pipeline { fos.learner.majority() }
      end }]]):format(cases)), "folds=2" }
    contains(support.fits_a_screen(result).out, "more notes in summary.txt")
    for at = 1, 30 do
      contains(result.err .. result.summary, ("Remark %d."):format(at))
    end
  end)
end)
