-- Times one plugin's own work through Lua, for bench/sweep.py. Prints seconds of processor time.
--   foschia run bench/sweep.lua plugin=KIND.NAME data=DATA [outcome=number] --threads 1 --no-cache
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local failures = require "foschia.data.failures"
local fos = require "foschia"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local outcomes = require "foschia.outcome.outcomes"

local args = fos.args { plugin = "", data = "", outcome = "classes" }
local kind, name = args.plugin:match "^(%w+)%.(.+)$"
local EVALUATIONS = 3000

local PARAMS = {
  ["learner.forest"] = { trees = 20 },
  ["learner.written"] = {
    variables = { x1 = { high = { -1, 1, 3 } }, x7 = { high = { -1, 1, 3 } } },
    rules = {
      { when = { x1 = "high" }, class = "II" },
      { when = { x7 = "high" }, class = "III" },
      { when = { x1 = "high", x7 = "high" }, class = "IV" },
    },
  },
  ["moea.anneal"] = { evaluations = EVALUATIONS },
  ["moea.moead"] = { evaluations = EVALUATIONS },
  ["moea.nsga2"] = { evaluations = EVALUATIONS },
  ["moea.paes"] = { evaluations = EVALUATIONS },
  ["moea.spea2"] = { evaluations = EVALUATIONS },
  ["selector.fixed"] = { features = { "x1", "x2" } },
}
local script = name == "lua" and { file = ("../templates/%s/plugin.lua"):format(kind) }
local plugin = fos[kind][name](script or PARAMS[args.plugin]) --[[@as foschia.Spec]]

local COLUMNS = { number = { target = "target" }, survival = { time = "time", event = "event" } }

---@return foschia.Table
local function labelled()
  local cases = dataset.open(fos.dataset(args.data, COLUMNS[args.outcome]), { labelled = true })
  local features, outcome = dataset.features(cases), outcomes.of { outcome = args.outcome }
  outcome.attach({ truth = outcome.read(cases), group = labels.groups(cases) }, features)
  return features
end

---@param learner foschia.Spec
---@return fun()
local function fitting(learner)
  local features = labelled()
  return function()
    local models, chosen = native.fit(learner, features, 1)
    models[chosen]:apply(features)
  end
end

---@param role string
---@return fun(): fun()
local function within_rcs(role)
  return function()
    local params = { search = fos.moea.paes { evaluations = EVALUATIONS } }
    params[role] = plugin
    return fitting(fos.learner.rcs(params))
  end
end

---@param data foschia.Dataset
---@param stages foschia.Spec[]
---@return fun()
local function extracting(data, stages)
  local cases = dataset.open(data)
  return function() failures.refuse(cases, extraction.run(cases, stages), "no time") end
end

---The cheapest that there is, to time what comes before an extractor.
local thumbnail = fos.extractor.picture { size = 8 }

---For each kind: prepares, and returns the work to time.
---@type table<string, fun(): fun()>
local prepare = {
  candidates = within_rcs "candidates",
  inference = within_rcs "inference",
  moea = within_rcs "search",
  reducer = function()
    return fitting(fos.learner.rcs { sets = fos.set.interval(),
      inference = fos.inference.type_reduction { reducer = plugin } })
  end,
  set = within_rcs "sets",
  fitness = function() return fitting(fos.learner.exfuzzy { fitness = plugin }) end,
  learner = function() return fitting(plugin) end,
  extractor = function() return extracting(fos.dataset(args.data), { plugin }) end,
  filter = function() return extracting(fos.dataset(args.data), { plugin, thumbnail }) end,
}

function prepare.cohort()
  local cohort = fos.cohort[name] { patients = tonumber(args.data), slices = 1 }
  return extracting(fos.dataset(cohort), { thumbnail })
end

function prepare.clusterer()
  local options = { data = fos.dataset(args.data), clusters = 3, clusterer = plugin }
  options.by_site = name == "vertical" or nil
  options.views = name == "horizontal" and { { "x1", "x2", "x3" }, { "x4", "x5", "x7" } } or nil
  return function() fos.cluster(options) end
end

function prepare.perturbation()
  local cases = dataset.open(fos.dataset(args.data))
  if native.perturbation_target(plugin) == "features" then
    local features = extraction.run(cases, { fos.extractor.radiomics() }).features
    return function() native.perturb_features(features:take(), features, plugin, 1) end
  end
  cases.perturbation, cases.perturbation_seed = plugin, 1
  return function() failures.refuse(cases, extraction.run(cases, { thumbnail }), "no time") end
end

function prepare.reader()
  return function() dataset.features(dataset.open(dataset.new(args.data))) end
end

function prepare.segmenter()
  return function() fos.segment { data = fos.dataset(args.data), segmenter = plugin } end
end

function prepare.selector()
  local features = labelled()
  local retests, rows = { features:take() }, { lists.range(features:rows()) }
  native.perturb_features(retests[1], features, fos.perturbation.noise(), 1)
  return function() features:take(nil, native.select(plugin, features, 1, retests, rows)) end
end

function prepare.transformer()
  local features, sites = labelled(), { "A", "B", "C", "D" }
  local site_of = lists.map(lists.range(features:rows()), function(row) return row // 3 % 4 + 1 end)
  return function()
    local state = native.fit_transformer(plugin, 1, features, sites, site_of, {})
    native.transform(plugin, state, features, sites, site_of, {})
  end
end

local work = assert(prepare[kind], "bench/sweep.lua cannot time this kind")()
collectgarbage()
local started = os.clock()
work()
print(os.clock() - started)
