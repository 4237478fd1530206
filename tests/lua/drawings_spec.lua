-- DICOM segmentations and structure sets in patient folders.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local scans = require "scans"
local support = require "support"

local function element(group, number, value)
  return string.pack("<I2I2s4", group, number, value .. ("\0"):rep(#value % 2))
end

local function nested(group, number, ...)
  return element(group, number, table.concat(lists.map({ ... }, function(item)
    return element(0xfffe, 0xe000, item)
  end)))
end

local function short(number, value) return element(0x28, number, string.pack("<I2", value)) end

local function start(class, series, frame)
  return element(8, 0x16, "1.2.840.10008.5.1.4.1.1." .. class) .. element(0x10, 0x10, "Quixote")
    .. element(0x20, 0x0e, series), element(0x20, 0x52, frame)
end

---Three slices of 16 by 16 mm.
local function add_series(files, folder, series, frame, spacing)
  local head, space = start("4", series, frame)
  local side, pixels = 16 // (spacing or 1), {}
  for i = 1, side * side do
    pixels[i] = string.pack("<I2", i * i % 251)
  end
  for z = 1, 3 do
    files[("%s/1-%d.dcm"):format(folder, z)] = table.concat { head,
      element(0x20, 0x32, "5\\5\\" .. 2 * z), element(0x20, 0x37, "1\\0\\0\\0\\1\\0"), space,
      short(2, 1), short(0x10, side // 1), short(0x11, side // 1),
      element(0x28, 0x30, ("%g\\%g"):format(spacing or 1, spacing or 1)), short(0x100, 16),
      short(0x101, 16), short(0x102, 15), short(0x103, 0),
      element(0x7fe0, 0x10, table.concat(pixels)) }
  end
end

---A square of 4.4 mm in two slices, and another structure.
local function structures(series, frame, has_both)
  local function square(z)
    return element(0x3006, 0x42, "CLOSED_PLANAR") .. element(0x3006, 0x50,
      (("7.9 7.9 Z 12.3 7.9 Z 12.3 12.3 Z 7.9 12.3 Z"):gsub("Z", z):gsub(" ", "\\")))
  end
  local function named(number, name)
    return element(0x3006, 0x22, number) .. element(0x3006, 0x26, name)
  end
  local head, space = start("481.3", "9." .. series, frame)
  return table.concat { head,
    nested(0x3006, 0x10, space .. nested(0x3006, 0x12,
      nested(0x3006, 0x14, element(0x20, 0x0e, series)))),
    nested(0x3006, 0x20, named("1", "GTV"), named("2", "Quixote")),
    nested(0x3006, 0x39,
      nested(0x3006, 0x40, square "2", square "4") .. element(0x3006, 0x84, "1"),
      has_both and nested(0x3006, 0x40, square "6") .. element(0x3006, 0x84, "2") or nil) }
end

local function cohort(add_patient)
  local files = {}
  for patient = 1, 3 do
    add_patient(files, "GLIO-00" .. patient, tostring(patient))
  end
  return support.tree("drawn", files)
end

local function opened(folder, options)
  local cases = scans.opened(folder, options)
  local function own(path) return path:sub(#folder + 2) end
  return cases, lists.map(cases.images, function(image, row)
    return own(image) .. " | " .. own(cases.masks[row])
  end)
end

local STUDY = "/03-14-1998-NA-BRAIN-4711/"

local function tcia(files, patient, uid)
  local study = "manifest-1684/Glioma/" .. patient .. STUDY
  add_series(files, study .. "4.000000-T1-111", uid .. ".1", uid)
  add_series(files, study .. "5.000000-T2-222", uid .. ".2", uid, 0.5)
  add_series(files, "manifest-1684/Glioma/" .. patient .. "/09-01-1999-NA-BRAIN-12/2.000000-T2-333",
    uid .. ".3", uid .. ".0")
  files[study .. "300.000000-RTstruct-444/1-1.dcm"] = structures(uid .. ".1", uid)
  files[study .. "301.000000-Dose-555/1-1.dcm"] = start("481.2", "8", uid)
end

describe("a folder with structure sets", function()
  local probe = support.file("probe.dcm", structures("1", "2"))
  if not pcall(native.series_links, { probe }) then
    return pending "needs GDCM"
  end

  it("gives each the series that it names, as TCIA lays them out", function()
    local cases, found = opened(cohort(tcia))
    assert.same({ "GLIO-001", "GLIO-002", "GLIO-003" }, cases.patients)
    assert.equal("manifest-1684/Glioma/GLIO-002", cases.ids[2])
    support.contains(found[2], "GLIO-002" .. STUDY .. "4.000000-T1-111 | ",
      "GLIO-002" .. STUDY .. "300.000000-RTstruct-444/1-1.dcm")
    assert.same({ "", "", "" }, cases.faults)
    support.contains(table.concat(cases.notes), "study-4711/5.000000-T2-222", "T2-333", "Dose")
  end)

  it("keeps the dates of a patient's studies out of ids and notes", function()
    local folder = cohort(function(files, patient, uid)
      for year, ending in pairs { [1997] = 12, [1998] = 12, [1999] = 3.45 } do
        local study, own = ("%s/03-14-%d-NA-BRAIN-%s/"):format(patient, year, ending), uid .. year
        add_series(files, study .. "4-T1", own .. ".1", own)
        files[study .. "300-RT/1.dcm"] = structures(own .. ".1", own)
        files[study .. "notes.txt"] = "x"
      end
    end)
    local cases = opened(folder)
    assert.same({ "GLIO-001/study-12", "GLIO-001/study-12-2", "GLIO-001/study-3.45" },
      { table.unpack(cases.ids, 1, 3) })
    assert.equal(3, #lists.distinct(cases.patients))
    for _, below in ipairs { "", "/GLIO-002", "/GLIO-002/03-14-1997-NA-BRAIN-12" } do
      local own = opened(folder .. below)
      local shown = lists.join({ own.name }, own.ids, own.patients, own.notes)
      assert.is_nil(table.concat(shown):find "03%-14")
    end
  end)

  it("draws the contours afresh on each sequence", function()
    local out = support.succeeds { "extract", cohort(tcia), "sequences=t1:*T1*,t2:*T2*",
      "label=gtv", "features=shape_VoxelVolume" }
    local rows = support.rows(support.file("drawn.csv", out.out))
    assert.equal(3, #rows)
    assert.equal(5 * 5 * 4, tonumber(rows[3].t1_original_shape_VoxelVolume))
    assert.equal(4.5 * 4.5 * 4, tonumber(rows[3].t2_original_shape_VoxelVolume))
  end)

  it("resamples a mask that is on another grid, unless a parameter file forbids it", function()
    local study = cohort(tcia) .. "/manifest-1684/Glioma/GLIO-001" .. STUDY
    local mask = support.file("mask.mha", "ObjectType = Image\nNDims = 3\nDimSize = 4 4 2\n"
      .. "ElementSpacing = 1 1 2\nOffset = 8 8 2\nElementType = MET_UCHAR\n"
      .. "ElementDataFile = LOCAL\n" .. ("\1"):rep(32))
    local function command(series, setting)
      return { "extract", study .. series, mask, "features=shape_VoxelVolume",
        "settings=" .. support.file("Params.yaml", ("setting: {%s}"):format(setting)) }
    end
    support.succeeds(command("4.000000-T1-111", "correctMask: false"))
    support.contains(support.succeeds(command("5.000000-T2-222", "")).err, "was resampled onto")
    support.refuses(command("5.000000-T2-222", "correctMask: false"), "correctMask: true")
  end)

  it("does not take the first of several structures for a parameter file's label 1", function()
    local folder = cohort(function(files, patient, uid)
      add_series(files, patient, uid .. ".1", uid)
      files[patient .. "/RS.dcm"] = structures(uid .. ".1", uid, uid == "2")
    end)
    local settings = "settings=" .. support.file("Params.yaml", "featureClass: {firstorder: []}")
    support.succeeds { "extract", folder, settings, "label=1" }
    support.refuses({ "extract", folder, settings }, "1 of 3", "GLIO-002", "several segments")
  end)

  it("asks which series is meant if each has its own, and image= settles both", function()
    local folder = cohort(function(files, patient, uid)
      tcia(files, patient, uid)
      files["manifest-1684/Glioma/" .. patient .. STUDY .. "302-Other/1.dcm"] =
        structures(uid .. ".2", uid)
    end)
    support.contains(opened(folder).faults[1], "the image could be any of")
    local cases, found = opened(folder, { image = "*T2*" })
    assert.same({ "", "", "" }, cases.faults)
    support.contains(found[1], "T2-222 | ", "302-Other")
    support.contains(select(2, opened(folder, { mask = "*rtstruct*" }))[1], "T1-111 | ")
  end)

  it("finds one among the slices, in another study, or in another tree", function()
    for image, mask in pairs { ["@"] = "@/RS.dcm", ["@/CT"] = "@/RS", ["CT/@"] = "RT/@/1.dcm",
      ["@/2001-01-01/MR"] = "@/2001-02-02/RT/1.dcm", ["images/@"] = "masks/@.dcm" } do
      local cases, found = opened(cohort(function(files, patient, uid)
        add_series(files, image:gsub("@", patient), uid .. ".1", uid)
        files[mask:gsub("@", patient)] = structures(uid .. ".1", uid)
      end))
      assert.same({ "GLIO-001", "GLIO-002", "GLIO-003" }, cases.patients)
      assert.equal((image .. " | " .. mask):gsub("@", "GLIO-003"), found[3])
    end
  end)

  it("never lends one patient's to another, and names what each lacks", function()
    local cases, found = opened(cohort(function(files, patient, uid)
      if uid ~= "3" then
        add_series(files, patient .. "/MR", uid .. ".1", "7")
      end
      files[patient .. "/RS.dcm"] = uid ~= "2" and structures(uid .. ".1", "7") or nil
    end))
    assert.same({ "GLIO-001/MR | GLIO-001/RS.dcm", "GLIO-002/MR | ", " | GLIO-003/RS.dcm" }, found)
    support.contains(cases.faults[3], "no file for the image")
  end)

  it("keeps to a mask in another format", function()
    local _, found = opened(cohort(function(files, patient, uid)
      add_series(files, patient .. "/dicom", uid .. ".1", uid)
      files[patient .. "/dicom/RS.dcm"] = structures(uid .. ".1", uid)
      files[patient .. "/mask.nrrd"] = uid ~= "3" and "x" or nil
    end))
    assert.equal("GLIO-001/dicom | GLIO-001/mask.nrrd", found[1])
    assert.equal("GLIO-003/dicom | GLIO-003/dicom/RS.dcm", found[3])
  end)

  it("refuses one from another frame of reference, and shows no name", function()
    local folder = cohort(function(files, patient, uid)
      add_series(files, patient, uid .. ".1", uid)
      files[patient .. "/RS.dcm"] = structures("5.5", uid == "2" and "5" or uid)
    end)
    support.refuses({ "extract", folder }, "1 of 3", "GLIO-002", "another frame of reference")
    support.refuses({ "extract", folder .. "/GLIO-001", "label=CTV" },
      "'GTV' (1), '*******' (2)")
  end)
end)
