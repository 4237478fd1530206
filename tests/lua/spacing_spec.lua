-- Images with and without a pixel spacing never meet in one model.
local native = require "foschia.native"
local scans = require "scans"
local support = require "support"

local function slice(row, has_spacing)
  local bytes = scans.volume(row, row % 2 == 0 and 300 or 600, 1)
  -- Bytes 81 to 92 are the voxel's size.
  return has_spacing and bytes or bytes:sub(1, 80) .. ("\0"):rep(12) .. bytes:sub(93)
end

local function index(name, first, has_spacing)
  local lines = { "id,patient,class,image,mask" }
  local mask = support.file("mask.nii", scans.slabs({ 1, 1, 1 }, 1))
  for row = first, first + 19 do
    lines[#lines + 1] = ("c%d,p%d,k%d,%s,%s"):format(row, row, row % 2,
      support.file(("%s%d.nii"):format(name, row), slice(row, has_spacing(row))), mask)
  end
  return support.file(name .. ".csv", table.concat(lines, "\n") .. "\n")
end

if not scans.has_reader "nifti" then
  return pending "needs the reader of NIfTI"
end

describe("a pixel spacing", function()
  local with = index("with", 1, function() return true end)
  local without = index("without", 21, function() return false end)
  local mixed = index("mixed", 41, function(row) return row ~= 45 end)

  local runs = 0
  local function out()
    runs = runs + 1
    return support.path("run" .. runs)
  end

  local function fit(data, ...)
    return { "fit", data, "--out", out(), "rules=2", ... }
  end

  it("in only some images stops a fit, but not an extraction", function()
    for _ = 1, 2 do -- the second time from the cache
      support.refuses(fit(mixed), "(id c41) has a pixel spacing, and line 6 (id c45) has none")
    end
    assert.equal(20, #scans.printed { "extract", mixed })
  end)

  it("must be in new cases just if it was in the fit", function()
    for own, other in pairs { [with] = without, [without] = with } do
      local words, kind = fit(own), own == with and "with" or "without"
      support.succeeds(words)
      local model = words[4] .. "/model.json"
      assert.equal(own == with, native.json_decode(support.read(model)).reading.has_spacing)
      assert.equal(20, #scans.printed { "predict", model, own })
      local cause = ("fitted on images %s a pixel spacing"):format(kind)
      support.refuses({ "predict", model, other }, cause)
      support.refuses({ "evaluate", model, mixed, "--out", out() }, cause)
      support.refuses(fit(own, "test=" .. other), cause)
    end
  end)
end)
