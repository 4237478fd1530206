local fos = require "foschia"
local hausdorff = require "foschia.outcome.masks.hausdorff"
local lesions = require "lesions"
local lists = require "foschia.base.lists"
local reports = require "reports"
local support = require "support"

local contents = { ["clear.png"] = lesions.png(0), ["mask-0.png"] = lesions.mask(0) }
for radius = 7, 12 do
  contents[("%d.png"):format(radius)] = lesions.png(radius)
  contents[("mask-%d.png"):format(radius)] = lesions.mask(radius)
end
-- The same slices with pixels of 2 mm.
for name, value in pairs {
  ["9.nrrd"] = function(x, y) return lesions.value(x, y, 9) end,
  ["mask-12.nrrd"] = function(x, y) return lesions.in_lesion(x, y, 12) and 1 or 0 end,
} do
  contents[name] = lesions.nrrd({ 96, 96, 1 }, "(2,0,0) (0,2,0) (0,0,5)", value)
end
local FOLDER = support.tree("scans", contents)

-- The true masks are wider than the lesions that show. Patient c's only lesion does not show.
local CASES = { "9.png,mask-12.png,a", "8.png,mask-9.png,a", "clear.png,mask-7.png,a",
  "9.png,mask-10.png,b", "clear.png,mask-9.png,c", "9.png,mask-0.png,d", "7.png,mask-12.png,e" }

local function index(name, lines)
  return support.write(("%s/%s.csv"):format(FOLDER, name),
    "image,mask,patient\n" .. table.concat(lines, "\n") .. "\n")
end

local function segment(data)
  local out = support.path "out"
  local result = support.succeeds { "segment", data, "--out", out }
  assert(not result.err:find "report failed", result.err)
  return support.rows(out .. "/segmentation.csv"),
    support.where(support.rows(out .. "/estimates.csv"), { metric = "hd95" }), out
end

describe("the 95% Hausdorff distance", function()
  it("is given for each case, and estimated by patient beside the misses", function()
    local rows, estimates, out = segment(index("all", CASES))
    for row, gap in pairs { [1] = 3, [2] = 1, [4] = 1, [7] = 5 } do
      assert.near(gap, rows[row].hd95, 1)
      assert.equal("pixels", rows[row].hd95_unit)
    end
    assert.same({ "", "", "" }, { rows[3].hd95, rows[5].hd95, rows[6].hd95 })
    local a, b, e = (rows[1].hd95 + rows[2].hd95) / 2, rows[4].hd95, rows[7].hd95
    local mean, found = (a + b + e) / 3, estimates[1]
    local deviation = math.sqrt(((a - mean) ^ 2 + (b - mean) ^ 2 + (e - mean) ^ 2) / 2)
    assert.near(mean, found.mean, 1e-12)
    -- Student's t with 2 degrees of freedom. No distance is below 0.
    assert.near(mean + 4.302653 * deviation / math.sqrt(3), found.high, 1e-5)
    assert.same({ 1, 0, "pixels", 3, 6, 2 },
      { #estimates, found.low, found.unit, found.patients, found.lesions, found.missed })
    local page = reports.page_of(out)
    for _, text in ipairs { support.read(out .. "/summary.txt"), page } do
      support.contains(text, ("(HD95): %.1f pixels (95%% interval 0.0 to %.1f, over 3 patients)")
        :format(mean, found.high), "missed altogether, with no outline: 2 of 6 cases")
    end
    support.contains(page, "2 of 6 missed", "was MedPy")
    support.succeeds { "report", out }
    assert.equal(page, reports.page_of(out))
    local returned = fos.segment { data = fos.dataset(FOLDER .. "/all.csv") }
    assert.near(rows[1].hd95, returned[1].hd95, 1e-12)
    assert.is_nil(returned[3].hd95)
  end)

  it("is in millimetres where there is a spacing, and keeps the units apart", function()
    if not require("scans").has_reader "nrrd" then
      return pending "needs the reader of NRRD"
    end
    local rows, estimates, out =
      segment(index("mixed", { CASES[1], "9.nrrd,mask-12.nrrd,b", CASES[5] }))
    assert.near(2 * rows[1].hd95, rows[2].hd95, 1e-12)
    assert.same({ { "pixels", rows[1].hd95, 1 }, { "mm", rows[2].hd95, 0 } },
      lists.map(estimates, function(row) return { row.unit, row.mean, row.missed } end))
    support.contains(support.read(out .. "/summary.txt"),
      ("of images with a spacing: %.1f mm."):format(rows[2].hd95),
      "1 of 2 cases without a spacing")
  end)

  it("has no value if every lesion is missed", function()
    local _, estimates, out = segment(index("missed", { CASES[3], CASES[5] }))
    assert.same({ "", 2 }, { estimates[1].mean, estimates[1].missed })
    support.contains(support.read(out .. "/summary.txt"), "2 of 2 cases", "no Hausdorff distance")
  end)

  it("compares segmenters on the cases that both outlined", function()
    local function rows(...)
      return lists.map({ ... }, function(value, position)
        return { patient = "p" .. position // 2, hd95 = value or nil, hd95_unit = "mm" }
      end)
    end
    local found = hausdorff.differences({ "shy", "bold" },
      { rows(1, 2, false, 3, 5, false), rows(2, 4, 90, 5, 9, 80) })
    assert.same({ 1, "shy", "mm", 3 }, { #found, found[1].first, found[1].unit, found[1].patients })
    assert.near((-1 - 2 - 3) / 3, found[1].difference, 1e-12)
  end)

  it("calls the segmenter with the lower distance better", function()
    local lines = { "image,mask,patient,x0,y0,x1,y1" }
    for radius = 7, 12 do -- the boxes are far from the lesions
      lines[#lines + 1] = ("%d.png,mask-%d.png,p%d,20,60,35,75"):format(radius, radius, radius)
    end
    local into = reports.study(support.file("cases.csv", support.table_text {}),
      "models = { m = fos.pipeline { fos.learner.logistic() } }")
    local found = fos.compare_segmenters { quiet = true, into = into,
      data = fos.dataset(support.write(FOLDER .. "/boxes.csv", table.concat(lines, "\n"))),
      segmenters = { misled = fos.segmenter.fuzzy(), plain = fos.segmenter.fuzzy { hints = false },
        silent = fos.segmenter.fuzzy { hints = false, evidence = 1000 } } }
    local gap = support.where(found.comparison, { metric = "hd95", second = "plain" })[1]
    assert(gap.difference > 20 and gap.p_holm < 0.05)
    assert.equal(6, support.where(found.estimates, { metric = "hd95", model = "silent" })[1].missed)
    support.contains(found.summary, "lower is better", "plain is better", "too few cases")
    support.contains(reports.page_of(into), "plain is better", "Lesions missed")
  end)

  it("is absent from the report of an earlier release's folder", function()
    local folder = reports.released "0.2.0/segment"
    support.succeeds { "report", folder }
    support.contains(reports.page_of(folder), "Mean Dice")
    assert.falsy(reports.page_of(folder):find "Hausdorff")
  end)
end)
