-- What a plugin's author does: new, make, check, and a recipe.
local native = require "foschia.native"
local reports = require "reports"
local support = require "support"

local function make(folder, goal)
  local pipe = assert(io.popen(("env -u MAKEFLAGS -u MAKELEVEL make -s -C '%s' %s "
    .. "CFLAGS='-O0 -Wall -Wextra -Werror' 2>&1"):format(folder, goal)))
  local output = pipe:read "a"
  assert(pipe:close(), output)
  return output
end

local function scaffold(kind, flag)
  local folder = support.path "mine"
  support.succeeds { "new", kind, "mine", "--out", folder, flag }
  return folder
end

-- The template's module, with one piece of its source replaced.
local function altered(kind, old, new)
  local folder = scaffold(kind)
  local source = support.read(folder .. "/mine.c")
  local first, last = source:find(old, 1, true)
  assert(first, "the template has changed")
  support.write(folder .. "/mine.c", "#include <stdio.h>\n#include <stdlib.h>\n"
    .. source:sub(1, first - 1) .. new .. source:sub(last + 1))
  make(folder, "CPPFLAGS=-w")
  return folder .. "/mine.so"
end

local function fails(words, ...)
  local result = support.run(words)
  assert.equal(1, result.status, result.out .. result.err)
  local count, faults = 0, {}
  for line in result.out:gsub("1%.%.%d+\n$", ""):gmatch "[^\n]+" do
    assert.truthy(line:find "^ok %d" or line:find "^not ok %d" or line:find "^#", line)
    count = count + (line:find "^#" and 0 or 1)
    faults[#faults + 1] = not line:find "^ok" and not line:find "# TODO" and line or nil
  end
  assert.equal(("1..%d\n"):format(count), result.out:match "[^\n]*\n$")
  support.contains(table.concat(faults, "\n"), ...)
end

describe("foschia new", function()
  for _, kind in ipairs(native.kinds()) do
    it(("writes a %s that builds, meets every aim and runs in a recipe"):format(kind), function()
      local output = make(scaffold(kind), "check")
      support.contains(output, ("- %s.mine takes its parameters"):format(kind))
      assert.is_nil(output:find "not ok", output)
    end)
  end

  for _, kind in ipairs { "extractor", "fitness", "set" } do
    it(("writes a %s in Lua that does too"):format(kind), function()
      local output = make(scaffold(kind, "--lua"), "check")
      support.contains(output, ("- %s.lua takes its parameters\n"):format(kind))
      assert.is_nil(output:find "not ok", output)
    end)
  end

  it("writes into ./NAME, and never over anything", function()
    support.succeeds { "new", "set", "bell" }
    local source = os.getenv "FOSCHIA_SCRATCH" .. "/bell/bell.c"
    support.write(source, "my work")
    support.refuses({ "new", "set", "bell" }, "bell is there already")
    assert.equal("my work", support.read(source))
  end)

  it("refuses a kind or a name that cannot work", function()
    support.refuses({ "new", "sett", "a" }, "did you mean 'set'?")
    support.refuses({ "new", "set", "triangle" }, "set.triangle already")
    support.refuses({ "new", "layer", "a", "--lua" }, "cannot be written in Lua")
    for _, name in ipairs { "my-set", "../up", "2nd", "end", 'a"b', "" } do
      support.refuses({ "new", "set", name }, "cannot name a plugin")
    end
  end)
end)

describe("a stranger's plugin", function()
  local data = support.file("cases.csv", support.table_text {})

  local function run(path, words)
    words.before = "FOSCHIA_PLUGIN_PATH=" .. path:gsub("/mine%.so", "")
    return words
  end

  local function fitting(path, stages, out, ...)
    return run(path, { "run", support.file("recipe.lua", ([[local fos = require "foschia"
      fos.fit { data = fos.dataset %q, model = fos.pipeline { %s } }]]):format(data, stages)),
      "--out", out, ... })
  end

  local function fit(path, stages, ...)
    local out = support.path "out"
    return out, support.succeeds(fitting(path, stages, out, ...)).err
  end

  local function rules(params)
    return ("fos.learner.rcs { search = fos.moea.paes { evaluations = 200 }, %s }"):format(params)
  end

  it("writes its own sentence and citations, and has the same report once it is gone", function()
    local sentence = "{terms=3?three{-terms}|{terms}} steps <{@Roe R, Poe P. Steps.|Doe J. 1999.}>"
    local module = altered("set", "up to {terms} smooth terms a feature", sentence)
    local out = fit(module, rules "sets = fos.set.mine { terms = 3 }")
    local WORDS = { "with three steps &lt;[4, 5]&gt; and",
      "<li>Roe R, Poe P. Steps.</li>\n<li>Doe J. 1999.</li>" }
    local page = reports.page_of(out)
    support.contains(page, table.unpack(WORDS))
    support.succeeds { "report", out }
    assert.equal(page, reports.page_of(out)) -- with the curves of its terms

    reports.edit_record(out, function(record) record.plugins["set.mine"].methods = nil end)
    support.succeeds { "report", out }
    support.contains(reports.page_of(out), "with the set mine (“Type-1 terms", "terms = 3)")
    reports.edit_record(out, function(record) record.plugins["set.mine"].methods = sentence end)
    support.succeeds { "report", out }
    support.contains(reports.page_of(out), table.unpack(WORDS))
  end)

  it("does so in Lua too", function()
    local script = scaffold("fitness", "--lua") .. "/mine.lua"
    support.write(script, (support.read(script):gsub('condition"', 'condition {@Doe J. 1999.}"')))
    local out = fit("", ([[fos.learner.exfuzzy { fitness = fos.fitness.lua { file = %q },
      sets = fos.set.lua { file = %q }, search = fos.moea.ga { generations = 2 } }]])
      :format(script, scaffold("set", "--lua") .. "/mine.lua"))
    support.contains(reports.page_of(out), "bell-shaped terms a feature and",
      "maximised balanced accuracy, less 0.001 for each condition [3].", "<li>Doe J. 1999.</li>")
  end)

  local function assert_exported_alike(path, out)
    local source = support.file("model.c", support.succeeds(run(path, { "export", out })).out)
    assert(os.execute(("cc -DFOSCHIA_MAIN -o %s.out %s"):format(source, source)))

    local variables =
      native.json_decode(support.read(out .. "/model.json")).stages[1].state.variables
    local expected = support.rows(support.file("predicted.csv",
      support.succeeds(run(path, { "predict", out, data })).out))
    for row, case in ipairs(support.rows(data)) do
      local line = source .. ".out"
      for _, variable in ipairs(variables) do
        line = line .. " " .. case[variable.name]
      end
      local pipe <close> = assert(io.popen(line))
      assert.near(expected[row].score_ill, tonumber(pipe:read "a":match "(%S+)\till"), 1e-5)
    end
  end

  it("is exported by its templates, declared or named after it", function()
    local set = altered("set", '.templates = "mine",', "")
    local inference = altered("inference", "least_confidence, 0,", "least_confidence, 0.1,")
    local path = set .. ":" .. inference
    local out = fit(path, rules "sets = fos.set.mine(), inference = fos.inference.mine()")
    local beside = set:gsub("mine%.so$", "set_mine.c.in")
    support.refuses(run(path, { "export", out }), "set.mine cannot be exported as C", beside)
    assert(os.rename(set:gsub("so$", "c.in"), beside))
    assert_exported_alike(path, out)
  end)

  it("is exported as a reducer too", function()
    local path = altered("reducer", "right_weight, 0.5,", "right_weight, 0.3,")
    assert_exported_alike(path, fit(path, rules [[sets = fos.set.general(),
      inference = fos.inference.type_reduction { reducer = fos.reducer.mine() }]]))
  end)

  it("has a companion, which takes shorthands and counts in the cache's keys", function()
    local module =
      altered("transformer", ".state_version", '.companion = "mine.lua", .state_version')
    local STAGES, companion = "fos.transformer.mine { tight = %s }, fos.learner.logistic()",
      module:gsub("so$", "lua")
    support.refuses(fitting(module, STAGES:format(true), support.path "out"),
      "transformer.mine lacks its companion " .. companion)
    support.write(companion, [[local sibling = ...
      return {
        methods = function(params) return params.deviations < 2 and "it was tight" or nil end,
        expand = function(params)
          if params.tight == nil then return params end
          if type(params.tight) ~= "boolean" then return nil, "say yes or no", "tight" end
          return { deviations = params.tight and sibling "limits".tight or nil }
        end }]])
    support.write(companion:gsub("mine%.lua$", "limits.lua"), "return { tight = 1.5 }")
    support.refuses(fitting(module, STAGES:format(1), support.path "out"),
      "recipe.lua:2: say yes or no")
    support.contains(reports.page_of(fit(module, STAGES:format(true))),
      "it was tight (deviations = 1.5).")
    support.contains(reports.page_of(fit(module, STAGES:format(false))), "clipped at 3 standard")

    support.contains(select(2, fit(module, STAGES:format(true))), "from the cache")
    support.write(companion, support.read(companion) .. "\n")
    assert.is_nil(select(2, fit(module, STAGES:format(true))):find "from the cache")
  end)

  it("gives a parameter its role under any name", function()
    local module = altered("transformer", "static const fos_param schema[] = {", [[
      typedef struct more { settings first; bool follows; } more;
      #undef FOS_SCHEMA
      #define FOS_SCHEMA(a, b) .params = b, .param_count = 2, .params_size = sizeof(more)
      static const fos_param schema[] = {
          FOS_BOOLEAN(more, follows, false, "follows a site", .role = FOS_ROLE_ADAPT),]])
    local out = fit(module, "fos.transformer.mine(), fos.learner.logistic()", "adapt=true")
    support.contains(reports.page_of(out), "(follows = true)", "adjustment of an unseen site")
  end)

  it("is chosen by `extract`, within another too", function()
    local module = altered("extractor", ".state_version", '.companion = "mine.lua", .state_version')
    support.write(module:gsub("so$", "lua"), [[return { shorthands = { "percent" },
      expand = function(given) return { bright = given.bright or given.percent / 100 } end,
      remark = function(params) return "Above " .. params.bright end }]])
    local index = support.images(2, 1) .. "/index.csv"
    local result =
      support.succeeds(run(module, { "extract", index, "extractor=mine", "percent=150" }))
    support.contains(result.err .. result.out, "Above 1.5", "mine_mean")
    support.refuses(run(module, { "extract", index, "extractor=head", "of=mine", "percnt=150" }),
      "did you mean 'percent'?")
  end)
end)

local FAULTS = {
  { "set", "fos_min(1, s * s * (3 - 2 * s))", "1.5F * s", "within [0, 1]", " is 1." },
  { "set", "fos_min(1, s * s * (3 - 2 * s))", "1 - s", "less membership far from the core" },
  { "set", "fos_min(1, s * s * (3 - 2 * s))", "values[i] < -1e7F ? 2 : s", "within [0, 1]" },
  { "set", "fos_min(1, s * s * (3 - 2 * s))", "s * ((const settings *)params)->terms / 5",
    "with terms=9, the membership" },
  { "set", "points[1] = span.core", "points[1] = span.right + 1", "ascending order" },
  { "set", "i < rows;", "i + 1 < rows;", "within [0, 1]", "nan" },
  { "set", "float core = points[1];", 'float core = 0; puts("ok 1"); abort();',
    "crashed (Aborted), in or after `membership`" },
  { "set", "float core = points[1];", "float core = 0; exit(0);",
    "ended the process with status 0" },
  { "set", ".define = define,", "", "lacks `define`" },
  { "set", "terms, 5,", "terms, 50,", "takes its parameters", "terms must be" },
  { "set", "FOS_MODULE(&plugin);", "__attribute__((constructor)) void f(void) { abort(); }",
    "mine.so loads", "crashed" },
  { "set", "FOS_SET(&api),", "FOS_SET(&api), .version = 0,", "mine.so loads", "version 0" },
  { "set", '"mine"', '"triangle"', "mine.so loads", "set.triangle is also in" },
  { "set", "{terms} smooth", "{trems} smooth", "has methods", "ask for {trems}" },
  { "set", 'each feature")', 'each feature", .role = FOS_ROLE_HINTS)', "terms has the role hints" },
  { "inference", "scores[i] += rule", "scores[i] -= rule", "scores at least 0" },
  { "inference", "!= class_index", "== class_index", "lone rule" },
  { "inference", "size_t m = 1", "size_t m = 2", "any one condition" },
  { "inference", "i < length; i++)", "i <= length; i++)", "past the end of a buffer" },
  { "reducer", "moment / mass : otherwise", "moment : otherwise", "among the consequents" },
  { "reducer", "mass > 0 ? moment / mass : otherwise", "moment / mass", "fires no rule", "nan" },
  { "reducer", "fos_consequent(of, ends, r, row)", "fos_column(ends, r)[0]", "weighted mean" },
  { "reducer", ", .has_interval = true", "", "does not say `has_interval`" },
  { "moea", "if (a[k] > b[k])", "if (a[k] < b[k])", "minimises" },
  { "moea", "return a[k] < b[k];", "return false;", "not ordered" },
  { "moea", "spent < with->evaluations", "spent < 3000", "it made 3000 evaluations of 300" },
  { "moea", "size_t slots =", "long time(long *); *random = fos_random_start("
    .. "fos_random_bits(random) + time(0)); size_t slots =", "at any time" },
  { "layer", "x[i] > 0 ? x[i] :", "x[i] > 6 ? 6 : x[i] > 0 ? x[i] :", "differences give 0" },
  { "layer", "x[i] > 0 ? x[i] :", "x[i] > 88 ? 1 / 0.0F : x[i] > 0 ? x[i] :", "or not finite" },
  { "layer", "dy[i] : slope[i % channels] * dy[i]", "dy[i] : 0", "finite differences",
    "of the input" },
  { "layer", "dslope[c] = (float)sum", "dslope[c] = (float)(1.05 * sum)", "finite differences",
    "of weight" },
  { "layer", "dslope[c] = ", "dslope[c] += ", "added to" },
  { "extractor", "values[MEAN] = mean;", "", "left mine_mean unwritten" },
  { "extractor", "double sum = 0,", "static double sum = 0,", "cases that came before" },
  { "extractor", "values[MEAN] = mean;",
    "static double first; first = first ? first : mean; values[MEAN] = mean / first;",
    "other values after another case" },
  { "extractor", "double sum = 0,", "abort(); double sum = 0,",
    "that came before\n#   it crashed (Aborted)", "in or after `extract`" },
  { "extractor", "mean brightness of {region}", "mean of {lesion}", "label of mine_mean" },
  { "extractor", ".mark = mark", ".mark = NULL", "no `mark` to draw it" },
  { "extractor", "marks[i] |= FOS_IN_ZONE;", "marks[i] = 255;", "is not made of FOS_IN_ZONE" },
  { "extractor", "marks[i] |= FOS_IN_ZONE;", "marks[area] = 1;", "past the end of a buffer" },
  { "extractor", ', .reference = "{region}"', "", "whose caption names none" },
  { "extractor", "    size_t area =", "((workspace *)state)->threshold -= 9; size_t area =",
    "the zone of mine_bright_share depends on" },
  { "learner", "scores[c] /= total", "scores[c] *= 2", "sum to" },
  { "learner", "fos_table_column(table, column)", "fos_table_column(table, name[1] - '0')",
    "by name" },
  { "selector", "merits[best] = -1;", "", "twice" },
  { "fitness", "= metrics[", "= -metrics[", "right answers above wrong" },
  { "candidates", "return strongest", "return 7", "is of class 7" },
  { "transformer", "values[r] < low ? low", "values[r] < low ? -INFINITY", "infinite" },
  { "perturbation", "slice[i] += step;", "slice[i] /= step;", "even tiny and blank ones" },
  { "perturbation", "fos_random_unit(random)", "rand() / RAND_MAX", "differ the second time" },
  { "filter", "high > low &&", "", "blank images", "nan" },
  { "segmenter", "i) > low", "i) >= low", "blank slice" },
  { "clusterer", "nearness[c] / total", "nearness[c] / total / 2", "add up to" },
  { "cohort", "(uint64_t)with->seed", "(uint64_t)rand()", "any order" },
  { "reader", "file->bytes + start, width", "file->bytes + start - 1, width", "values differ" },
  { "executor", "{true, rank,", "{rank == 0, rank,", "carries messages", timeout = 1 },
  { "set", "float core = points[1];", "volatile float core = 0; while (core == 0) {}",
    "hung: no answer within 1 s, in or after `membership`", timeout = 1 },
}

describe("foschia check", function()
  for _, fault in ipairs(FAULTS) do
    it(("fails a broken %s: %s"):format(fault[1], fault[#fault]), function()
      fails({ "check", altered(table.unpack(fault, 1, 3)), "--timeout=" .. (fault.timeout or 60) },
        table.unpack(fault, 4))
    end)
  end

  it("forgives a missed aim, unless it is strict", function()
    local module = altered("moea", "spent < with->evaluations",
      "spent < 2 || spent < with->evaluations")
    support.contains(support.succeeds { "check", module }.out, "objectives # TODO")
    fails({ "check", module, "--strict" }, "any budget exactly", "it made 2 evaluations of 1")
  end)

  it("tries each value of a switch, and says which is at fault", function()
    local module = altered("fitness", 'FOS_NUMBER(settings, price, 0.001, 0, 1,',
      'FOS_PARAM(settings, price, FOS_TYPE_BOOLEAN, "a switch", .preset = "false", .kind =')
    local source = module:gsub("so$", "c")
    support.write(source, (support.read(source):gsub("double price", "bool price")
      :gsub("%*fitness = ", "*fitness = with->price ? 0 : ")))
    make(module:match "(.*)/", "-B")
    fails({ "check", module }, "right answers above wrong", "with price=true, every row right")
    support.succeeds { "check", module, "price=false" }
  end)

  it("fails a companion that expands twice", function()
    local module = altered("set", ".state_version", '.companion = "mine.lua", .state_version')
    support.write(module:gsub("so$", "lua"),
      "return { expand = function(params) return { terms = (params.terms or 1) % 8 + 2 } end }")
    fails({ "check", module }, "changes parameters that it has expanded already")
  end)

  it("takes parameters, a folder, and a module that is on FOSCHIA_PLUGIN_PATH too", function()
    local module = altered("set", "FOS_INTEGER(settings, terms, 5, 2, FOS_MAX_TERMS,",
      "FOS_PARAM(settings, terms, FOS_TYPE_INTEGER, \"terms\", .least = 2, .most = 9, .kind =")
    local folder = module:gsub("/[^/]*$", "")
    fails({ "check", module }, "give it terms=VALUE")
    fails({ "check", module, "trems=3" }, "did you mean 'terms'?")
    support.succeeds { "check", folder, "terms=3", before = "FOSCHIA_PLUGIN_PATH=" .. folder }
  end)

  it("skips a plugin that was not built, and names its package", function()
    local module = altered("set", 'smooth step"', 'smooth step (not built: needs libstep-dev)"')
    support.contains(support.succeeds { "check", module }.out, "SKIP not built: needs libstep-dev")
  end)

  it("fails a file that is no plugin, and refuses what is not there", function()
    fails({ "check", support.file("text.so", ("text"):rep(99)) }, "cannot be loaded")
    fails({ "check", support.file("a.lua", "return 1") }, "it returns no fitness")
    fails({ "check", support.file("a.lua", "while true do end"), "--timeout=1" }, "hung")
    fails({ "check", support.file("a.lua", "return { membership = function() return 2 end }") },
      "must be from 0 to 1, not 2")
    support.refuses({ "check", "gone/gone.so" }, "Has `make` built it?")
    support.refuses({ "check", "triangel" }, "`foschia plugins`")
  end)
end)
