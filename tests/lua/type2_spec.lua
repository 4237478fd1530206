-- The textbook sets, non-singleton inputs and type reducers, as a recipe uses them.
local fos = require "foschia"
local gnuplot = require "foschia.report.gnuplot"
local native = require "foschia.native"
local reports = require "reports"
local support = require "support"

local data = support.file("cases.csv", support.table_text {})

local function page_of(params)
  return reports.page_of(reports.study(data, ([[model = fos.pipeline { fos.learner.compact {
    search = fos.moea.anneal { evaluations = 200 }, %s } }]]):format(params), "fit"))
end

describe("a Gaussian with an uncertain mean", function()
  it("is drawn with a flat top above a lower peak", function()
    local set = fos.set.interval { over = "gaussian", uncertain = "mean", lower_height = 0.5 }
    assert.same({ { 0, 2 ^ -17, 2 ^ -10, 2 ^ -5, 2 ^ -2, 2 ^ -5, 2 ^ -10, 2 ^ -17, 0 },
      { 2 ^ -9, 2 ^ -4, 0.5, 1, 1, 1, 0.5, 2 ^ -4, 2 ^ -9 } },
      native.trace_term(set, { 4, 5, 3, 4, 2, 3, 5, 6 }, 0, 8, 8))
  end)

  it("is told in the report", function()
    support.contains(page_of [[sets = fos.set.interval { over = "gaussian", uncertain = "mean",
      lower_height = 0.8 }]], "with an uncertain mean over up to 5 Gaussian", "lower_height = 0.8",
      gnuplot.find() and "footprint of uncertainty" or nil)
  end)
end)
