local support = require "support"

if not support.data "" then
  print "1..0 # SKIP FOSCHIA_TEST_DATA is not set"
  os.exit(true, true)
end

describe("on public data", function()
  it("extracts or refuses each awkward 2D case as listed", function()
    local checked = 0
    for _, case in ipairs(support.rows(support.data "cases/cases.csv")) do
      local words =
        { "extract", support.data("cases/" .. case.image), support.data("cases/" .. case.mask) }
      if case.expected == "refuse" and not case.image:find "nii" then
        support.refuses(words, case.image:find "cut" and case.image or case.mask)
      elseif case.expected == "expected-2d.csv" then
        local actual = support.rows(support.file("out.csv", support.succeeds(words).out))[1]
        for name, value in pairs(support.rows(support.data("cases/" .. case.expected))[1]) do
          assert.near(value, actual[name], 1e-9 + 1e-6 * math.abs(value), name)
          checked = checked + 1
        end
      end
    end
    assert.is_true(checked >= 8 * 102)
  end)

  it("reads every image of the four-class set, and finds its listed duplicates", function()
    local folder, out, found = support.data "data/four-class", support.path "out", {}
    support.contains(support.succeeds { "audit", folder, "--out", out }.out, "720 images.", "LEAK")
    for _, pair in ipairs(support.rows(out .. "/duplicates.csv")) do
      found[pair.first .. pair.second] = true
    end
    for _, pair in ipairs(support.rows(folder .. "/near-duplicates.csv")) do
      assert.is_true(found[("%s/%s%s/%s"):format(folder, pair.testing, folder, pair.training)])
    end
  end)

  it("reaches the paper's accuracy with no more than its rules and conditions", function()
    local out = support.path "out"
    support.succeeds { "run", support.recipe "paes-rcs",
      "data=" .. support.data "data/cheng/index.csv", "trials=1", "--out", out }
    local first = support.where(support.rows(out .. "/results.csv"), { solution = "first" })
    assert.is_true(support.mean(first, "test_accuracy") >= 0.76)
    assert.is_true(support.mean(first, "rules") <= 21 and support.mean(first, "conditions") <= 125)
  end)
end)
