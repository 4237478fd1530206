local fos = require "foschia"
local lesions = require "lesions"
local support = require "support"

-- Odd rows lie near (0, 50), and even rows near (10, -50). Hospital B reads `x` higher by 2.
local function table_of(first_row)
  math.randomseed(1)
  local lines = { "site,x,y", first_row }
  for row = #lines, 80 do
    lines[row + 1] = ("%s,%.3f,%.3f"):format(row > 40 and "B" or "A",
      (row + 1) % 2 * 10 + (row > 40 and 2 or 0) + support.normal(),
      row % 2 * 100 - 50 + support.normal())
  end
  return fos.dataset(support.file("points.csv", table.concat(lines, "\n") .. "\n"))
end

describe("fos.cluster", function()
  it("clusters a table, and writes its memberships and centres", function()
    local sites, out = fos.cluster { data = table_of(), clusters = 2, out = support.path "out",
      clusterer = fos.clusterer.cmeans { type = 2 } }
    local site, rows = sites[1], support.rows(out .. "/clusters/points.csv")
    assert.same({ "x", "y" }, site.features)
    assert.near(-50, site.centres[2][2], 1)
    assert.near(site.centres[2][2], support.rows(out .. "/centres.csv")[4].centre, 1e-9)
    for point = 1, 80 do
      local lower, upper = site:membership(point, site:label(point))
      assert.same({ 2 - point % 2, 2 - point % 2 }, { site:label(point), rows[point].cluster })
      assert.is_true(0.9 < lower and lower < upper)
      assert.near(lower, rows[point]["lower_" .. rows[point].cluster], 1e-6)
      assert.near(upper, rows[point]["upper_" .. rows[point].cluster], 1e-6)
    end
    support.raises(function() site:label(81) end, "from 1 to 80")
  end)

  it("lets views of the same rows, or hospitals with the same features, collaborate", function()
    local views = fos.cluster { data = table_of(), clusters = 2, views = { { "x" }, { "y" } },
      clusterer = fos.clusterer.horizontal() }
    assert.same({ 1, 1 }, { views[1]:label(1), views[2]:label(1) }) -- though y runs the other way
    local hospitals = fos.cluster { data = table_of(), clusters = 2, by_site = true,
      clusterer = fos.clusterer.vertical() }
    assert.same({ "B", 40, "41" }, { hospitals[2].name, hospitals[2].points, hospitals[2].ids[1] })
    assert.near(2, hospitals[2].centres[1][1] - hospitals[1].centres[1][1], 1)
  end)

  it("refuses what has no meaning", function()
    local function refuses(options, ...)
      options.data = options.data or table_of()
      support.raises(function() fos.cluster(options) end, ...)
    end
    refuses({ by_site = true, clusterer = fos.clusterer.horizontal() }, "the same rows")
    refuses({ views = { { "x" }, { "y" } }, clusterer = fos.clusterer.vertical() }, "same features")
    refuses({ data = table_of "A,1.5," }, "line 2", "missing value")
    refuses({ clusters = 1 }, "from 2 to 32")
  end)

  it("clusters planes of any sizes, even with more clusters than grey levels", function()
    local folder = support.tree("planes", {
      ["a.png"] = lesions.png(9), ["b.png"] = lesions.png(7), ["c.png"] = lesions.mask(9, 110),
      ["index.csv"] = "image,patient,slice\nb.png,p,2\na.png,p,1\nc.png,p,3\n",
    })
    local sites, out = fos.cluster { data = fos.dataset(folder), clusters = 4,
      clusterer = fos.clusterer.horizontal { type = 2 }, out = support.path "out" }
    assert.same({ "2", "1", "3" }, { sites[1].name, sites[2].name, sites[3].name })
    for cluster, level in ipairs { 6, 104, 169, 224 } do
      assert.near(level, sites[1].centres[cluster][1], 5)
    end
    assert.equal(3, sites[1]:label(lesions.lesion.y * 96 + lesions.lesion.x + 1))
    assert.same({ 0, 255 }, { sites[3].centres[1][1], sites[3].centres[4][1] })
    assert.is_true(support.exists(out .. "/clusters/3.png"))
  end)
end)
