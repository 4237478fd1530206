-- The field's usual test of type-2 rules: forecast the chaotic Mackey-Glass series from a past
-- whose noise is of uncertain strength. Each run of the series has its own signal-to-noise ratio,
-- from least_db to most_db. Four noisy values, six steps apart, forecast the true value six steps
-- on. A run stands for a patient, so no fold tests a run that it trained on.
-- A gain over type1 alone proves little. type1_matched tunes as many numbers as type2,
-- type1_nonsingleton is told the noise's usual size, and linear is one rule with no condition.
local fos = require "foschia"
local args = fos.args {
  trials = 5, runs = 60, cases = 25, delay = 17, least_db = 0, most_db = 10, noise_seed = 1,
  parsimony = 0.25, -- the learner's own price suits slices of a patient, which are far more alike
}

local SPACING, LAGS, SETTLING, STEPS_A_UNIT = 6, 4, 300, 10
local SIGNAL_DEVIATION = 0.227 -- of the series with a delay of 17

-- dx/dt = 0.2 x(t - delay) / (1 + x(t - delay)^10) - 0.1 x(t), by Heun's method.
local function series(start, length)
  local x, lag, step = { [0] = start }, math.floor(args.delay * STEPS_A_UNIT), 1 / STEPS_A_UNIT
  local function slope(at, value)
    local past = x[at - lag] or start
    return 0.2 * past / (1 + past ^ 10) - 0.1 * value
  end
  for at = 0, (SETTLING + length * SPACING) * STEPS_A_UNIT - 1 do
    local first = slope(at, x[at])
    x[at + 1] = x[at] + step * (first + slope(at + 1, x[at] + step * first)) / 2
  end
  local samples = {}
  for sample = 1, length do
    samples[sample] = x[(SETTLING + sample * SPACING) * STEPS_A_UNIT]
  end
  return samples
end

local function deviation_at(decibels)
  return SIGNAL_DEVIATION * 10 ^ (-decibels / 20)
end

local function normal()
  return math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())
end

math.randomseed(args.noise_seed)
local columns, widths = { patient = {}, future = {} }, {}
for run = 1, args.runs do
  local truth, seen = series(0.5 + 0.8 * math.random(), args.cases + LAGS), {}
  local deviation = deviation_at(args.least_db + (args.most_db - args.least_db) * math.random())
  for at, value in ipairs(truth) do
    seen[at] = value + deviation * normal()
  end
  for now = LAGS, args.cases + LAGS - 1 do
    table.insert(columns.patient, "run " .. run)
    table.insert(columns.future, truth[now + 1])
    for lag = 0, LAGS - 1 do
      local name = "lag_" .. lag * SPACING
      columns[name] = columns[name] or {}
      widths[name] = deviation_at((args.least_db + args.most_db) / 2)
      table.insert(columns[name], seen[now - lag])
    end
  end
end

local set = fos.set
local gaussian = set.gaussian()
local interval = set.interval { over = gaussian, uncertain = "mean" }

local function rules(sets)
  return fos.pipeline { fos.learner.tsk { sets = sets, parsimony = args.parsimony } }
end

fos.compare {
  data = fos.dataset(columns,
    { name = "mackey-glass", target = "future", patient_names = "exact" }),
  note = "SYNTHETIC DATA: the Mackey-Glass series, with normal noise on its past.",
  trials = args.trials,
  planned = { "type2", "type1" },
  models = {
    type2 = rules(interval),
    type2_nonsingleton = rules(set.nonsingleton { over = interval, widths = widths }),
    type1 = rules(gaussian),
    type1_matched = rules(set.trapezoid()),
    type1_nonsingleton = rules(set.nonsingleton { over = gaussian, widths = widths }),
    linear = fos.pipeline { fos.learner.tsk { rules = 1 } },
  },
}
