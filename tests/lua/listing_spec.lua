-- Which of a folder's files are one image.
local files = require "foschia.base.files"
local listing = require "foschia.data.layouts.listing"
local support = require "support"

local function listed(contents)
  local folder = support.path "listed"
  files.make_folder(folder .. "/scan")
  for name, bytes in pairs(contents) do
    support.write(folder .. "/scan/" .. name, bytes)
  end
  return listing.of(folder)
end

describe("a listing", function()
  it("takes DICOM files without a preamble or an extension for one series", function()
    local slice = string.pack("<I2I2s4", 0x0008, 0x0008, "ORIGINAL\\PRIMARY")
    local found = listed { IM1 = slice, IM2 = slice }
    assert.same({ "scan" }, found.images)
    assert.is_true(found.is_series.scan)
  end)

  it("has a NIfTI pair once, by its header", function()
    local header = string.pack("<I4c340c4", 348, "", "ni1")
    assert.same({ "scan/t1.hdr" }, listed { ["t1.hdr"] = header, ["t1.img"] = "voxels" }.images)
  end)
end)
