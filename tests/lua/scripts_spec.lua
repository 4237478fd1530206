-- Sets and extractors that are written in Lua.
local files = require "foschia.base.files"
local fos = require "foschia"
local support = require "support"

-- Fits a pipeline whose script lies beside the recipe. Returns the run folder and the script.
local function fit(data, stages, code, threads)
  local recipe = support.file("recipe.lua", ([[local fos = require "foschia"
    fos.fit { data = fos.dataset %q, model = fos.pipeline { %s } }]]):format(data, stages))
  local script, out = support.write(recipe:gsub("recipe%.lua$", "my.lua"), code), support.path "out"
  support.succeeds { "run", recipe, "--out", out, "--no-cache", "--threads",
    tostring(threads or 1) }
  return out, script
end

local function predicted(model, data)
  return support.succeeds { "predict", model, data }.out
end

describe("a set written in Lua", function()
  local data = support.file("cases.csv", support.table_text { gap = 2 })

  local function written(sets, code)
    return fit(data, ([[fos.learner.written { sets = %s,
      variables = {
        x = { low = { "-inf", -1, 0.5 }, mid = { 0, 0.75, 2 }, high = { 1, 3, "inf" } } },
      rules = { { when = { x = "low" }, class = "well" }, { when = { x = "mid" }, class = "well" },
        { when = { x = "high" }, class = "ill" } } }]]):format(sets), code)
  end

  local function scores(out)
    return support.rows(support.file("scores.csv", predicted(out, data)))
  end

  it("scores as the bundled set that it spells out, from a model that holds no code", function()
    local out, script = written('fos.set.lua { file = "my.lua" }',
      "return { membership = function(t) return math.max(0, 1 - math.abs(t)) end } -- the marker")
    assert.is_nil(support.read(out .. "/model.json"):find "marker")
    assert(os.remove(script) and os.remove(out .. "/run.json"))
    local own, bundled = scores(out), scores(written("fos.set.triangle()", ""))
    for row, expected in ipairs(bundled) do
      assert.near(expected.score_ill, own[row].score_ill, 1e-5)
    end
  end)

  it("keeps its two sides apart, and its tails", function()
    local code = [[return {
      membership = function(t) return 1 / (1 + (t < 0 and 1 or 9) * t * t) end }]]
    local out = fit(data, [[fos.learner.written { sets = fos.set.lua { file = "my.lua" },
      inference = fos.inference.dominance { weights = "none" },
      variables = { x = { near = { -1, 0, 2 }, any = { "-inf", 0, "inf" } } },
      rules = { { when = { x = "near" }, class = "ill" },
        { when = { x = "any" }, class = "well" } } }]], code)
    local rows = support.rows(support.file("scores.csv",
      predicted(out, support.file("new.csv", "x,y,mark\n-0.3,0,0\n0.3,0,0\n-7.7,0,0\n5,0,0\n"))))
    for row, t in ipairs { -0.3, 0.15, -7.7, 2.5 } do
      assert.near(load(code)().membership(t), rows[row].score_ill / rows[row].score_well, 2e-4)
    end
  end)

  it("is refused when the recipe loads if it is no membership", function()
    for code, part in pairs {
      ["return { membership = function(t) return t end }"] = "must be from 0 to 1, not -256",
      ["return { membership = function() end }"] = "not nil",
      ["return {\n membership = function(t) return io.read() end }"] = "my.lua:2:",
      ["return function() end"] = "must return { membership",
      [""] = "empty",
    } do
      support.raises(function() fos.set.lua { file = support.file("my.lua", code) } end, part)
    end
  end)
end)

describe("an extractor written in Lua", function()
  local folder = support.tree("one", {
    ["image.png"] = support.png(8, 6, function(x, y) return 10 * y + x end),
    ["mask.png"] = support.png(8, 6, function(x, y)
      return (y == 2 and x > 2 and x < 6 or y == 3 and x == 4) and 255 or 0
    end),
    ["index.csv"] = "image,mask\nimage.png,mask.png\nimage.png,mask.png\n",
  })

  local function extract(body, options)
    options = options or {}
    options.file = support.file("my.lua",
      '\nreturn { features = { "a", "b" }, extract = function(case)\n'
      .. body .. "\nend }")
    return (fos.extract { data = fos.dataset(folder .. "/index.csv"),
      extractor = fos.extractor.lua(options) })
  end

  it("sees the pixels, the region and the geometry", function()
    local features = extract [[
      local function listed(list) return table.concat(list, " ") end
      assert(listed(case.values) == "23.0 24.0 25.0 34.0" and listed(case.spacing) == "1.0 1.0 1.0")
      assert(listed(case.size) == "8 6 1")
      assert(listed(case.low) == "3 2 1" and listed(case.high) == "5 3 1")
      assert(case.inside(4, 3))
      assert(not case.inside(3, 3) and not case.inside(1, 1) and not case.inside(-4, 3))
      assert(case.pixel(0, 1) == nil and case.pixel(1, 7) == nil and case.pixel(1, 1, 2) == nil)
      return { b = case.pixel(8, 6) }]]
    assert.same({ "a", "b" }, features:names())
    assert.is_true(features:value(1, 1) ~= features:value(1, 1))
    assert.equal(68, features:value(1, 2))
    assert.equal(48, extract("return { a = #case.values }", { mask = false }):value(1, 1))
  end)

  it("walks a table in sorted order, so that a sum rounds alike in every run", function()
    local features = extract [[
      local t, seen = { "one", [0.5] = 1, [-3] = 1, gone = 1 }, {}
      for letter in ("qwertyuiop"):gmatch "." do t[letter] = 1 end
      for key in pairs(t) do seen[#seen + 1], t.gone = key, nil end
      assert(table.concat(seen, " ") == "-3 0.5 1 e i o p q r t u w y")
      for _, a in pairs(setmetatable({}, { __pairs = function() return next, { 7 } end })) do
        return { a = a }
      end]]
    assert.equal(7, features:value(1, 1))
  end)

  it("names the line or the feature that is at fault", function()
    for body, part in pairs {
      ["return case.nothing.a"] = "my.lua:3:",
      ["return { c = 1 }"] = "'c', which is not among the features",
      ["return { a = 1 / 0 }"] = "a must be a finite number",
      ["return { a = '1' }"] = "a must be a finite number",
      ["return 1"] = "values by name, not number",
    } do
      support.raises(function() extract(body) end, part)
    end
    for _, names in ipairs { "{}", '{ "a", "a" }', "{ 1 }", '{ "" }' } do
      local script = support.file("my.lua",
        "return { extract = print, features = " .. names .. " }")
      support.contains(support.run { "check", script }.out, "distinct names")
    end
  end)

  local data = support.images(10, 2) .. "/index.csv"
  local STAGES = 'fos.extractor.lua { file = "my.lua" }, fos.learner.logistic()'
  local CODE = [[local calls = 0 -- the marker
    return { features = { "first" }, extract = function(case)
      calls, seen, math.seen = calls + 1, (seen or 0) + 1, (math.seen or 0) + 1
      print "a note"
      return { first = case.values[1] + calls + seen + math.seen + math.random() }
    end }]]

  it("keeps nothing from case to case, so threads change nothing", function()
    assert.equal(support.read(fit(data, STAGES, CODE, 1) .. "/predictions.csv"),
      support.read(fit(data, STAGES, CODE, 3) .. "/predictions.csv"))
  end)

  it("predicts only with the text that it was fitted with", function()
    local out, script = fit(data, STAGES, CODE)
    local model = support.read(out .. "/model.json")
    assert.is_nil(model:find "marker")
    support.write(script, "error 'edited'")
    local expected = predicted(out, data) -- from run.json
    assert.is_nil(expected:find "a note")

    local moved = support.file("model.json", model)
    local beside = files.folder_of(moved) .. "/my.lua"
    support.refuses({ "predict", moved, data }, "my.lua, which is not there")
    support.write(beside, CODE .. " ")
    support.refuses({ "predict", moved, data }, "has changed since")
    support.write(beside, CODE)
    assert.equal(expected, predicted(moved, data))
  end)
end)
