-- Small files in scanners' and archives' formats, for the specs of cohorts.
local assert = require "luassert"
local dataset = require "foschia.data.dataset"
local index_writer = require "foschia.data.index_writer"
local native = require "foschia.native"
local reading = require "foschia.data.reading"
local support = require "support"

local scans = {}

local SIDE, DEPTH = 12, 8

-- A NIfTI-1 file of 16-bit voxels, 12 x 12 x 8 unless a depth is given.
function scans.nifti(voxel, depth)
  depth = depth or DEPTH
  local parts = {
    ("<i4c36i2i2i2i2i2i2i2i2c14i2i2i2"):pack(348, "", 3, SIDE, SIDE, depth, 1, 1, 1, 1, "",
      4, 16, 0),
    ("<fffffffff"):pack(1, 1, 1, 2, 0, 0, 0, 0, 352),
    ("c232c8"):pack("", "n+1"),
  }
  for z = 1, depth do
    for y = 1, SIDE do
      for x = 1, SIDE do
        parts[#parts + 1] = ("<i2"):pack(math.floor(voxel(x, y, z)))
      end
    end
  end
  return table.concat(parts)
end

-- Noise, which the seed decides, about 300 and in the middle rows about `level`.
function scans.volume(seed, level, depth)
  math.randomseed(seed)
  return scans.nifti(function(_, y)
    return (y > 3 and y <= 9 and level or 300) + math.random(-80, 80)
  end, depth)
end

-- Three slabs of 48 voxels side by side, with these labels.
function scans.slabs(labels, depth)
  return scans.nifti(function(x, y, z)
    return y > 3 and y <= 9 and (depth or z > 2 and z <= 6) and labels[x // 2 - 1] or 0
  end, depth)
end

local function element(kind, bytes)
  return ("<I4I4"):pack(kind, #bytes) .. bytes .. ("\0"):rep(-#bytes % 8)
end

local function matrix(class, rows, columns, name, body)
  return element(14, element(6, ("<I4I4"):pack(class, 0))
    .. element(5, ("<i4i4"):pack(rows, columns)) .. element(1, name) .. body)
end

-- A slice in the layout of Cheng's release, as a MAT 5 file.
function scans.mat(seed, label, pid)
  math.randomseed(seed)
  local image, mask, names = {}, {}, {}
  for at = 0, 255 do
    image[at + 1] = ("<i2"):pack(math.random(200 * label))
    mask[at + 1] = string.char(at % 16 // 4 == 1 and at // 64 == 2 and 1 or 0)
  end
  for at, name in ipairs { "label", "PID", "image", "tumorMask" } do
    names[at] = ("c16"):pack(name)
  end
  return "MATLAB 5.0 MAT-file" .. (" "):rep(105) .. "\0\1IM"
    .. matrix(2, 1, 1, "cjdata", ("<I2I2i4"):pack(5, 4, 16) .. element(1, table.concat(names))
      .. matrix(6, 1, 1, "", element(9, ("<d"):pack(label)))
      .. matrix(4, 1, #pid, "", element(4, (pid:gsub(".", "%0\0"))))
      .. matrix(10, 16, 16, "", element(3, table.concat(image)))
      .. matrix(9, 16, 16, "", element(2, table.concat(mask))))
end

-- What a program prints when it is given the bytes.
function scans.through(program, bytes)
  local pipe <close> = assert(io.popen(("%s < '%s'"):format(program, support.file("in", bytes))))
  return pipe:read "a"
end

-- A zip file of members { path, bytes, mode }, uncompressed.
function scans.zip(members)
  local body, directory = "", ""
  for _, member in ipairs(members) do
    local path, bytes = member[1], member[2]
    local crc = scans.through("gzip", bytes):sub(-8, -5)
    local about = ("<I2I2I2I2I2c4I4I4I2I2"):pack(10, 0, 0, 0, 33, crc, #bytes, #bytes, #path, 0)
    directory = directory .. "PK\1\2\30\3" .. about
      .. ("<I2I2I2I4I4"):pack(0, 0, 0, (member[3] or 0x81a4) << 16, #body) .. path
    body = body .. "PK\3\4" .. about .. path .. bytes
  end
  return body .. directory
    .. ("<c8I2I2I4I4I2"):pack("PK\5\6", #members, #members, #directory, #body, 0)
end

-- The rows and the header that a command prints, and its result.
function scans.printed(words, may_fail)
  local result = (may_fail and support.run or support.succeeds)(words)
  local rows, names = support.rows(support.file("out.csv", result.out))
  return rows, names, result
end

-- The cases of a folder. Its index must open into the same ones, with no options.
function scans.opened(folder, options, purpose)
  local data = dataset.new(folder, options)
  local text = index_writer.text(dataset.open(data, { is_by_case = true }), data)
  local cases = dataset.open(data, purpose)
  local again = dataset.open(dataset.new(support.file("saved.csv", text)), purpose)
  for _, field in ipairs { "ids", "classes", "patients", "kin", "sites", "folds", "parts", "slices",
    "images", "more_images", "masks", "mask_choices" } do
    assert.same(cases[field], again[field], field)
  end
  for row, fault in ipairs(cases.faults) do
    assert.equal(fault, (again.faults[row]:gsub(" %(empty the row.*", "")))
  end
  assert.equal(reading.summary(cases.reading), reading.summary(again.reading))
  assert.equal(cases.reading.layout, again.reading.layout)
  assert.equal(cases.reading.colour, again.reading.colour)
  return cases, again
end

function scans.has_reader(name)
  local path = support.file("probe", name == "mat" and scans.mat(1, 1, "1") or scans.volume(1))
  return native.first_dimensions { path } ~= nil
end

return scans
