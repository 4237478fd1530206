-- Other tools' files as models: against the formats' own formulas, and broken in every way.
local exchange = require "foschia.exchange.exchange"
local fos = require "foschia"
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local support = require "support"
local systems = require "systems"

local min, max, edited = math.min, math.max, systems.edited
local can_read = lists.positions(systems.formats)

math.randomseed(1)
local CASES = lists.map(lists.range(40), function()
  return { math.random(1000) / 100, math.random(1000) / 100 }
end)
local DATA = support.file("cases.csv", "size,shift,risk\n" .. table.concat(lists.map(CASES,
  function(case) return ("%g,%g,%g\n"):format(case[1], case[2], 2 * case[1] + case[2]) end)))

local function trapezoid(x, a, b, c, d)
  return max(0, min(1, (x - a) / (b - a), (d - x) / (d - c)))
end

local function gaussian(x, mean, sigma)
  return math.exp(-(x - mean) ^ 2 / (2 * sigma ^ 2))
end

-- The least and the greatest mean of the values, by Karnik and Mendel's own iteration.
local function interval(values, lower, upper)
  return table.unpack(lists.map({ -1, 1 }, function(sign)
    local mean = -sign * math.huge
    for _ = 1, 20 do
      local moment, mass = 0, 0
      for at, value in ipairs(values) do
        local weight = sign * value >= sign * mean - 1e-9 and upper[at] or lower[at]
        moment, mass = moment + weight * value, mass + weight
      end
      mean = moment / mass
    end
    return mean
  end))
end

local PLACES = lists.map(lists.range(1000), function(step) return (step - 0.5) * 30 / 1000 end)

local function centroid(lower, upper)
  return interval(PLACES, lists.map(PLACES, lower), lists.map(PLACES, upper or lower))
end

-- `formula` gives the answer, or the ends of its interval.
local function assert_answers(path, formula)
  for row, answer in ipairs(fos.predict { model = path, data = fos.dataset(DATA) }) do
    local left, right = formula(table.unpack(CASES[row]))
    assert.near(left, answer.left, 1e-5)
    assert.near(right or left, answer.right, 1e-5)
    assert.near((left + (right or left)) / 2, answer.predicted, 1e-5)
  end
end

-- Only FLL can tell fuzzylite how finely to sample a centroid.
local function assert_peer_answers(text, format, formula)
  if systems.has_fuzzylite and format ~= "fml" and not text:find "TypeReduction" then
    local is_coarse = text:find "'centroid'" or text:find "COG;"
    local answers = systems.run_fuzzylite(support.file("peer." .. format, text),
      lists.map(CASES, function(case) return table.concat(case, " ") end))
    for row, answer in ipairs(answers) do
      assert.near((formula(table.unpack(CASES[row]))), answer, is_coarse and 0.02 or 1e-5)
    end
  end
end

-- The same again through each of these formats.
local function assert_means(name, text, formula, formats)
  local path = support.file(name, text)
  assert_answers(path, formula)
  for _, format in ipairs(formats or systems.formats) do
    if can_read[format] then
      local again = fos.export { model = path, format = format }
      assert_answers(support.file("again." .. format, again), formula)
      assert_peer_answers(again, format, formula)
    end
  end
end

describe("another tool's file", function()
  it("answers as Mamdani's rules with mixed shapes, OR and NOT do", function()
    assert_means("risk.fis", systems.fis, function(size, shift)
      local large, marked = trapezoid(size, 5, 9, 10, 11), trapezoid(shift, 2, 6, 6, 9)
      local low = max(gaussian(size, 0, 2), trapezoid(shift, -4, 0, 0, 6))
      local middling = max(0.5 * gaussian(min(size, 4), 4, 1) * gaussian(max(size, 5), 5, 2),
        0.8 * min(large, 1 - marked))
      return centroid(function(y)
        return max(min(low, trapezoid(y, 0, 5, 5, 14)), min(middling, gaussian(y, 15, 3)),
          min(large, marked, trapezoid(y, 18, 24, 30, 40)))
      end)
    end)
  end)

  it("has splines, bells and sigmoids, in exported C too", function()
    local text = edited(systems.fll, "true", "false", "Triangle 2 2 8", "Bell 3 2 1.5", "Ramp 2 8",
      "Sigmoid 6 0.8", "Gaussian 10 4", "PiShape -1 4 5 12")
    local function spline(line) return line < 0.5 and 2 * line ^ 2 or 1 - 2 * (1 - line) ^ 2 end
    local function formula(size, shift)
      local firings = { 1 / (1 + math.abs((size - 3) / 2) ^ 3),
        0.5 / (1 + math.exp(0.8 * (6 - size))) * spline(trapezoid(shift, -1, 4, 5, 12)) }
      return interval({ 2, size - 0.5 * shift + 8 }, firings, firings)
    end
    assert_means("risk.fll", text, formula, { "fll", "fis", "fcl" })
    local path = support.file("risk.fll", text)
    support.refuses({ "export", path, "format=fml" }, "FML has no bell", "'small'")
    local source = support.file("model.c", (fos.export { model = path }))
    local pipe <close> = assert(io.popen(("cc -std=c99 -Wall -Wextra -Werror -DFOSCHIA_MAIN "
      .. "-o %s.out %s"):format(source, source) .. table.concat(lists.map(CASES, function(case)
        return (" && %s.out %g %g"):format(source, case[1], case[2])
      end))))
    for _, case in ipairs(CASES) do
      assert.near((formula(table.unpack(case))), (pipe:read("n", "n", "n")), 1e-5)
    end
  end)

  local function type2_firings(size, shift)
    local large = { 0.8 * trapezoid(size, 2, 6, 8, 18), trapezoid(size, -2, 6, 8, 18) }
    return { 0.5 * trapezoid(size, -5.5, 2, 2, 7), 0.5 * large[1],
      large[1] * 0.8 * trapezoid(shift, -3, 5, 5, 13) },
      { trapezoid(size, -8, 2, 2, 12), 0.5 * large[2], large[2] * trapezoid(shift, -5, 5, 5, 15) }
  end

  it("answers as MATLAB's type-2 Sugeno rules do, with their lags and scales", function()
    assert_means("risk.fis", systems.type2, function(size, shift)
      return interval({ 2, size - 0.5 * shift + 8, 25 }, type2_firings(size, shift))
    end, { "fis" })
  end)

  it("answers as its type-2 Mamdani rules do", function()
    assert_means("risk.FIS", edited(systems.type2, "sugeno", "mamdani", "'sum'", "'max'", "wtaver",
      "centroid", "'constant',[2]", "'trimf',[0 5 15],[0.8],[0.2 0.2]", "'linear',[1 -0.5 8]",
      "'trimf',[5 15 25],[0.4],[0 0]", "'constant',[25]", "'trapmf',[15 25 30 31],[0.8],[0.5 0]"),
      function(size, shift)
        local lower, upper = type2_firings(size, shift)
        return centroid(function(y)
          return max(lower[1] * 0.8 * trapezoid(y, 1, 5, 5, 13),
            lower[2] * 0.4 * trapezoid(y, 5, 15, 15, 25),
            lower[3] * 0.8 * trapezoid(y, 20, 25, 30, 31))
        end, function(y)
          return max(upper[1] * trapezoid(y, 0, 5, 5, 15), upper[2] * trapezoid(y, 5, 15, 15, 25),
            upper[3] * trapezoid(y, 15, 25, 30, 31))
        end)
      end, { "fis" })
  end)

  it("keeps a locked input within its range, also as Windows saves it", function()
    assert_means("risk.fll", "\u{FEFF}" .. systems.fll:gsub("\n", "\r\n"), function(size, shift)
      size = min(max(size, 2), 8)
      local firings = { (8 - size) / 6, 0.5 * (size - 2) / 6 * gaussian(shift, 10, 4) }
      return interval({ 2, size - 0.5 * shift + 8 }, firings, firings)
    end, { "fll" })
  end)

  it("answers as the standard's FCL does", function()
    assert_means("risk.fcl", systems.fcl, function(size, shift)
      local marked = trapezoid(shift, 0, 4, 6, 12)
      local low = trapezoid(size, -2, -1, 1, 7) + 0.7 * (1 - marked)
      local high = 0.9 * trapezoid(size, 3, 9, 11, 12) * marked
      return centroid(function(y)
        return min(1, low * trapezoid(y, 0, 5, 5, 20) + high * trapezoid(y, 10, 25, 25, 30))
      end)
    end, { "fll", "fcl", "fml" })
  end)

  it("answers as FML's TSK rules do", function()
    if not can_read.fml then
      return pending "needs lua-expat"
    end
    assert_means("risk.xml", systems.fml, function(size, shift)
      local firings = { trapezoid(size, -2, -1, 1, 7),
        0.5 * min(gaussian(min(size, 8), 8, 3), trapezoid(shift, -1, 6, 6, 12)) }
      return interval({ 2, size - 0.5 * shift + 8 }, firings, firings)
    end)
  end)

  it("is a model to every command", function()
    for _, text in ipairs { systems.fis, systems.type2 } do
      local path = support.file("risk.fis", text)
      support.contains(support.succeeds { "predict", path, DATA }.out, "id,predicted")
      support.contains(support.succeeds { "explain", path, DATA }.out, "size", "THEN risk")
      local out = support.path "run"
      support.succeeds { "evaluate", path, DATA, "--out", out }
      assert.is_true(support.rows(out .. "/results.csv")[1].rmse > 0)
      support.contains(support.read(out .. "/report.html"), "were read from another tool")
    end
    support.contains(support.succeeds { "export", support.file("risk.fll", systems.fll) }.out,
      "double model_predict")
    support.refuses({ "export", support.file("risk.fis", systems.fis) }, "mamdani", "format=fll")
  end)
end)

describe("written rules", function()
  local function written(inference, rules)
    return fos.learner.written { sets = fos.set.trapezoid(), inference = inference, rules = rules,
      variables = { size = { any = { "-inf", 0, 0, "inf" } } },
      output = { range = { 0, 4 }, terms = { low = { 0, 0, 1, 1 }, high = { 1, 1, 4, 4 } } } }
  end
  local low, high = { when = { size = "any" }, term = "low", weight = 0.5 },
    { when = "otherwise", term = "high", weight = 0.25 }

  it("can aggregate their terms, and end in a default", function()
    local model = fos.fit { data = fos.dataset(DATA, { target = "risk" }), split = fos.split.none(),
      model = fos.pipeline { written(fos.inference.mamdani(), { low, high }) }, out = false,
      quiet = true }.model
    assert.near(1.7, fos.predict { model = model, data = fos.dataset(DATA) }[1].predicted, 1e-6)
  end)

  it("have no default but the last, and no learner aggregates", function()
    support.raises(function() written(nil, { high, low }) end, "rule 1", "only the last")
    support.raises(function() fos.learner.mamdani { inference = fos.inference.mamdani() } end,
      "only from written rules")
  end)
end)

describe("a file that is broken, or that Foschia cannot hold,", function()
  for _, case in ipairs {
    { "fis", "gaussmf',[2 0]", "dsigmf',[1 2 3 4]", 19, "dsigmf" },
    { "fis", "[5 9 10 11]", "[9 5 10 11]", 21, "out of order" },
    { "fis", "[5 9 10 11]", "[5 9 10]", 21, "takes 4 numbers" },
    { "fis", "[5 9 10 11]", "[5 9 10 nan]", 21, "'nan'" },
    { "fis", "NumRules=4", "NumRules=5", 8, "the file has 4" },
    { "fis", "'medium'", "'small'", 20, "used twice" },
    { "fis", "'medium'", "'m\xe9dium'", 20, "UTF-8" },
    { "fis", "3 2, 3", "3 7, 3", 41, "no term 7" },
    { "fis", "3 2, 3", "3 2.2, 3", 41, "hedges" },
    { "fis", "3 2, 3", "-1 2, 3", 41, "NOT" },
    { "fis", "(0.5)", "(2)", 40, "weight" },
    { "fis", "OrMethod='max'", "OrMethod='probor'", 39, "OR" },
    { "fis", "AndMethod='min'", "AndMethod='einstein_product'", 41, "einstein_product" },
    { "fis", "centroid", "bisector", 30, "bisector" },
    { "fis", "centroid", "mom", 35, "overlap" },
    { "fis", "[18 24 30 40]", "[30 34 36 40]", 36, "no area" },
    { "type2", "'trimf',[-5 5 15]", "'gaussmf',[2 5]", 26, "LowerLag" },
    { "type2", "[0.8],[0.5 0]", "[0.4],[0.5 0]", 20, "LowerScale" },
    { "type2", ",[0.8],[0.2]", "", 26, "[SCALE]" },
    { "type2", "karnikmendel", "custom", 13, "custom" },
    { "fll", "size is small", "size is very small", 20, "hedge 'very'" },
    { "fll", "size is small", "size is tiny", 20, "no term 'tiny'" },
    { "fll", "size is small", "risk is low", 20, "no input" },
    { "fll", "Ramp 2 8", "Ramp 2 9", 6, "lock-range" },
    { "fll", "Gaussian 10 4", "Gaussian 10 4 0.5", 9, "height" },
    { "fll", "Constant 2", "Ramp 0 2", 15, "Tsukamoto" },
    { "fll", "Linear 1 -0.5 8", "Linear 1 8", 16, "slope for each" },
    { "fll", "General", "Highest 1", 19, "Highest" },
    { "fll", "RuleBlock", "OutputVariable: other\nRuleBlock", 17, "one output" },
    { "fcl", "(3, 0) (9, 1)", "(3, 0) (5, 0.2) (9, 1)", 12, "list of points" },
    { "fcl", "FUZZIFY shift", "FUZZIFY drift", 14, "not declared" },
    { "fcl", "case *)", "case", 1, "never ends" },
    { "fcl", "marked)", "marked", 30, "expected ')'" },
    { "fcl", "END_RULEBLOCK\nEND_FUNCTION_BLOCK", "", 32, "ends inside" },
    { "fcl", "BSUM", "NSUM", 8, "NSUM" },
    { "fml", "</knowledgeBase>", "</knowledge>", 17, "not valid XML" },
    { "fml", "leftLinearShape", "customShape", 5, "customShape" },
    { "fml", "<clause>", '<clause modifier="very">', 20, "hedge 'very'" },
    { "fml", "<knowledgeBase>", "<anYaRuleBase/><knowledgeBase>", 3, "anYaRuleBase" },
  } do
    local source, old, new, line, words = table.unpack(case)
    local format = source == "type2" and "fis" or source
    it(("is refused at its line: %s, %s"):format(source, words), function()
      local path = support.file("broken." .. format, edited(systems[source], old, new))
      support.raises(function() model_file.load(path) end, path,
        can_read[format] and ("line %d: "):format(line) or "",
          can_read[format] and words or "expat")
    end)
  end

  it("reads no entity, from a file or from itself", function()
    local secret = support.file("secret.txt", "small")
    for _, entity in ipairs { ('SYSTEM "file://%s"'):format(secret), '"small"' } do
      local path = support.file("risk.fml", edited(systems.fml, "<fuzzySystem",
        ("<!DOCTYPE fuzzySystem [<!ENTITY e %s>]>\n<fuzzySystem"):format(entity),
        ">small<", ">&e;<"))
      support.refuses({ "predict", path, DATA }, can_read.fml and "line 2: " or "expat")
    end
  end)

  it("is refused soon, however long or deep", function()
    for _, antecedent in ipairs { ("("):rep(1e5) .. "size is small", ("size is small and "):rep(1e4)
      .. "size is small", ("shift is not marked and "):rep(30) .. "size is small" } do
      support.raises(function()
        exchange.read(edited(systems.fcl, "Size IS Small", antecedent), "fcl")
      end, "line 29: ")
    end
  end)

  local PIECES = { "", "0", "-1", "1e400", "-inf", "1e29", "1e-320", "0.5", "'", "(", ")", "[",
    "]", ",", ":", ";", "<", "%", "\0", "\xff", "\n", " not ", " or ", "size", "low", "risk" }

  local function mutated(text)
    local words = lists.matches(text, "[%w_.-]*[^%w_.-]?")
    for _ = 1, math.random(3) do
      local at, kind = math.random(#words), math.random(5)
      local other = kind == 1 and words[math.random(#words)] or PIECES[math.random(#PIECES)]
      words[at] = kind <= 3 and words[at]:gsub("^[%w_.-]*", function()
        return kind == 1 and other:match "^[%w_.-]*" or other
      end) or kind == 4 and other or words[at] .. other
    end
    local lines = lists.matches(table.concat(words), "[^\n]*\n?")
    local at, kind = math.random(#lines), math.random(8)
    lines[at] = kind == 1 and "" or kind == 2 and lines[math.random(#lines)] or lines[at]
    return table.concat(lines, "", 1, kind == 3 and at or #lines)
  end

  for _, source in ipairs(lists.join(systems.formats, { "type2" })) do
    it("either loads or names a line, whatever befalls it: " .. source, function()
      math.randomseed(tonumber(os.getenv "FOSCHIA_FUZZ_SEED") or 1)
      local path, loaded = source == "type2" and "any.fis" or "any." .. source, 0
      for _ = 1, tonumber(os.getenv "FOSCHIA_FUZZ_ROUNDS") or 600 do
        local text = mutated(systems[source])
        local model = { kind = "model", path = path, text = text }
        local is_loaded, problem = pcall(model_file.load, model)
        loaded = loaded + (is_loaded and 1 or 0)
        assert(is_loaded or problem:find "^any%.%a+: line %d+: " and utf8.len(problem),
          ("%s\n%s"):format(problem, text))
        if is_loaded then
          local format = systems.formats[math.random(#systems.formats)]
          local is_written, again = pcall(fos.export, { model = model, format = format })
          assert(is_written or not again:find "%.lua:%d+: ", again)
          assert(not is_written or model_file.load { path = "again." .. format, text = again })
        end
      end
      assert.is_true(loaded > 5)
    end)
  end
end)
