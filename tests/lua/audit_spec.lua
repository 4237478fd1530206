local support = require "support"

local function audit(data, ...)
  local out = support.path "out"
  local report = support.succeeds { "audit", data, "--out", out, ... }.summary
  return report, out .. "/duplicates.csv"
end

local function line_of(report, start)
  return assert(report:match("\n%s*" .. start .. "[^\n]*"), report)
end

describe("an audit", function()
  it("lists copies, and names those that cross the split or disagree", function()
    local contents = {
      ["Testing/a/mirrored.png"] = support.head(1, { mirrored = true }),
      ["Testing/b/rescaled.png"] = support.head(2, { side = 75, gain = 0.6 }),
      ["Training/a/same.png"] = support.head(3),
    }
    support.add_heads(contents, "Training/a", 1, 4)
    support.add_heads(contents, "Testing/b", 11, 4)
    local folder = support.tree("scans", contents)
    local report, path = audit(folder)
    local found, header = support.rows(path)
    assert.same({ "first", "second", "correlation" }, header)
    for position, names in ipairs {
      { "Testing/a/mirrored.png", "Training/a/1.png" },
      { "Testing/b/rescaled.png", "Training/a/2.png" },
      { "Training/a/3.png", "Training/a/same.png" },
    } do
      local pair = found[position]
      assert.same({ folder .. "/" .. names[1], folder .. "/" .. names[2] },
        { pair.first, pair.second })
      assert.near(1, pair.correlation, 0.01)
    end
    support.contains(report, "3 pairs, 1 of them mirrored", "LEAK: 2 of 6 test images",
      "CONFLICT", "rescaled.png is b", "Patients: unknown", "Shortcuts: not measured")
  end)

  it("names patients on both sides, which a study would refuse", function()
    local folder = support.images(10, 2)
    local row = 0
    local index = support.read(folder .. "/index.csv"):gsub("patient", "patient,fold")
      :gsub(",p(%d+)", function(patient)
        row = row + 1
        return (",p%s,%d"):format(patient, row == 6 and 9 or patient % 3)
      end)
    local report = audit(support.write(folder .. "/folds.csv", index))
    support.contains(report, "LEAK: 1 patient on both sides",
      "patient p3, line 7 (id s3-2) in fold 9")
    assert.is_nil(audit(folder):find "LEAK")
  end)

  it("finds that size gives the class away, only where it does", function()
    local function sized(side_of)
      local contents = {}
      for scene = 1, 60 do
        contents[("%s/%d.png"):format(scene % 2 == 0 and "a" or "b", scene)] =
          support.head(scene, { side = side_of(scene) })
      end
      return line_of(audit(support.tree("scans", contents)), "image size")
    end
    support.contains(sized(function(scene) return 32 + 4 * (scene % 2) end), "1.000", "SHORTCUT")
    support.contains(sized(function(scene) return 32 + 4 * (scene // 2 % 2) end), "no detectable")
  end)

  it("measures shortcuts on a sample of a large set, and still finds every copy", function()
    local contents = {}
    for scene = 1, 80 do
      contents[("%s/%d.png"):format(scene % 2 == 0 and "a" or "b", scene)] =
        support.head(scene, { side = 32 + 4 * (scene % 2) })
    end
    for scene = 2, 20, 2 do
      contents[("a/copy-%d.png"):format(scene)] = contents[("a/%d.png"):format(scene)]
    end
    local folder, out = support.tree("scans", contents), support.path "out"
    local recipe = support.file("audit.lua", ([[require("foschia.audit.shortcuts").MOST_IMAGES = 50
      require("foschia.cli.commands.audit").run { data = %q, words = {} }]]):format(folder))
    local report = support.succeeds { "run", recipe, "--out", out }.summary
    support.contains(report, "on 50 of the images")
    support.contains(line_of(report, "image size"), "1.000", "SHORTCUT")
    assert.equal(support.read(select(2, audit(folder))), support.read(out .. "/duplicates.csv"))
  end)

  it("reports on the other images, and then fails, when one cannot be read", function()
    local image = support.head(1)
    local folder = support.tree("new", { ["a.png"] = image, ["b.png"] = image, ["c.png"] = "oops" })
    local result = support.refuses({ "audit", folder, "--out", support.path "out" }, "c.png")
    support.contains(result.out, "of which 1 cannot be read", "1 pair,", "Classes: none are given")
  end)

  it("takes no unreadable image for a clue to its class", function()
    local contents = support.add_heads(support.add_heads({}, "yes", 1, 20), "no", 21, 20)
    for number = 1, 30 do
      contents[("yes/bad-%d.png"):format(number)] = "oops"
    end
    local result = support.refuses { "audit", support.tree("gaps", contents), "--verbose" }
    support.contains(result.out, "on 40 of the images")
    assert.is_nil(line_of(result.out, "image size"):find "SHORTCUT")
  end)

  it("refuses a feature table", function()
    support.refuses({ "audit", support.file("t.csv", support.table_text {}) }, "looks at images")
  end)
end)
