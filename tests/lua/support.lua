-- What the specs share: scratch files, and the command as a user runs it.
local assert = require "luassert"
local files = require "foschia.base.files"
local lfs = require "lfs"
local native = require "foschia.native"

local support = {
  command = assert(os.getenv "FOSCHIA", "FOSCHIA must name the command"),
  root = assert(os.getenv "FOSCHIA_SOURCE", "FOSCHIA_SOURCE must name the source folder"),
}

local function quoted(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

local scratch, made = assert(os.getenv "FOSCHIA_SCRATCH"), 0

-- A path that does not exist yet, in a folder of its own.
function support.path(name)
  made = made + 1
  assert(lfs.mkdir(("%s/%d"):format(scratch, made)))
  return ("%s/%d/%s"):format(scratch, made, name)
end

function support.write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
  return path
end

function support.file(name, text)
  return support.write(support.path(name), text)
end

function support.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

function support.exists(path)
  return lfs.attributes(path) ~= nil
end

function support.recipe(name)
  return ("%s/recipes/%s.lua"):format(support.root, name)
end

-- A path below FOSCHIA_TEST_DATA, or nil without it.
function support.data(relative)
  local root = os.getenv "FOSCHIA_TEST_DATA"
  return root and root ~= "" and root .. "/" .. relative or nil
end

-- A study prints only the start of its findings. These fields of a command's result are read when
-- they are asked for: the study's `folder`, from the report's path as a shell reads it, and
-- `summary`, which has all the findings.
local OF_A_STUDY = {
  __index = function(result, field)
    if field == "summary" then
      return support.read(result.folder .. "/summary.txt")
    elseif field == "folder" then
      local path = assert(result.err:gsub("\\\n", ""):match "The report is%s([^\n]*)", result.err)
      local pipe <close> = assert(io.popen(("cd %s && realpath %s"):format(quoted(scratch), path)))
      return files.folder_of(pipe:read "l")
    end
  end,
}

-- Runs the command in the scratch folder. The list may have a field `before`, for the shell.
function support.run(words)
  local line, errors = { "cd", quoted(scratch), "&&", words.before or "", quoted(support.command) },
    support.path "stderr"
  for _, word in ipairs(words) do
    line[#line + 1] = quoted(word)
  end
  local pipe = assert(io.popen(table.concat(line, " ") .. " 2>" .. quoted(errors)))
  local out = pipe:read "a"
  local _, how, status = pipe:close()
  return setmetatable(
    { out = out, err = support.read(errors), status = how == "exit" and status or -1 }, OF_A_STUDY)
end

function support.succeeds(words)
  local result = support.run(words)
  assert(result.status == 0, result.err)
  return result
end

function support.contains(text, ...)
  for _, part in ipairs { ... } do
    assert(text:find(part, 1, true), ("%q lacks %q"):format(text, part))
  end
end

-- Together, what the command printed must fit one screen.
function support.fits_a_screen(result)
  local lines = 0
  for line in (result.out .. result.err):gmatch "([^\n]*)\n" do
    lines = lines + 1
    assert(utf8.len(line) <= 100 and native.width(line) <= 100, "too wide: " .. line)
  end
  assert(lines <= 40, result.out .. result.err)
  return result
end

-- The command must fail cleanly, with a message that holds each of the parts.
function support.refuses(words, ...)
  local result = support.run(words)
  assert(result.status == 1, ("status %d: %s"):format(result.status, result.err))
  assert(not result.err:find "Sanitizer" and not result.err:find "runtime error", result.err)
  support.contains(result.err, ...)
  return result
end

-- The same for a function of the library.
function support.raises(action, ...)
  local done, problem = pcall(action)
  assert(not done, "no error was raised")
  support.contains(problem, ...)
end

-- The rows of a CSV file by column name, with numbers as numbers. Also returns the header.
function support.rows(path)
  local sheet, rows = native.read_sheet(path), {}
  local names = sheet:names()
  for row = 1, sheet:rows() do
    rows[row] = {}
    for column, name in ipairs(names) do
      local text = sheet:cell(row, column)
      rows[row][name] = tonumber(text) or text
    end
  end
  return rows, names
end

function support.where(rows, wanted)
  local found = {}
  for _, row in ipairs(rows) do
    local matches = true
    for name, value in pairs(wanted) do
      matches = matches and row[name] == value
    end
    found[#found + 1] = matches and row or nil
  end
  return found
end

function support.mean(rows, name)
  local sum = 0
  for _, row in ipairs(rows) do
    sum = sum + row[name]
  end
  assert(#rows > 0, "no rows")
  return sum / #rows
end

function support.normal()
  return math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())
end

-- A seeded feature table as CSV text. x tells the two classes apart by `gap`; `mark` tells each
-- patient from the others, and says nothing of the class.
function support.table_text(options)
  math.randomseed(options.seed or 1)
  local lines = { "patient,x,y,mark,class" }
  for patient = 1, options.patients or 40 do
    local ill, mark, own = patient % 2, math.random(), support.normal()
    for _ = 1, options.slices or 3 do
      lines[#lines + 1] = ("p%d,%.4f,%.4f,%.4f,%s"):format(patient,
        ill * (options.gap or 3) + 0.7 * own + 0.7 * support.normal(), support.normal(), mark,
        ill == 1 and "ill" or "well")
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

local function crc32(bytes)
  local crc = 0xffffffff
  for i = 1, #bytes do
    crc = crc ~ bytes:byte(i)
    for _ = 1, 8 do
      crc = crc >> 1 ~ (0xedb88320 & -(crc & 1))
    end
  end
  return crc ~ 0xffffffff
end

-- An 8-bit PNG of under 65,000 values, uncompressed. With `is_rgb`, x counts a row's values.
function support.png(width, height, pixel, is_rgb)
  local bytes, low, high = {}, 1, 0
  for y = 1, height do
    for x = 0, is_rgb and 3 * width or width do
      local value = x == 0 and 0 or math.max(0, math.min(255, math.floor(pixel(x, y))))
      low = (low + value) % 65521
      high = (high + low) % 65521
      bytes[#bytes + 1] = string.char(value)
    end
  end
  local function chunk(name, body)
    return (">I4"):pack(#body) .. name .. body .. (">I4"):pack(crc32(name .. body))
  end
  local stream = "\x78\x01\x01" .. ("<I2I2"):pack(#bytes, ~#bytes & 0xffff) .. table.concat(bytes)
    .. (">I2I2"):pack(high, low)
  local header = (">I4I4BBBBB"):pack(width, height, 8, is_rgb and 2 or 0, 0, 0, 0)
  return "\x89PNG\r\n\x1a\n" .. chunk("IHDR", header) .. chunk("IDAT", stream) .. chunk("IEND", "")
end

-- Writes images, masks and index.csv into a new folder, which it returns. Each patient has a
-- background of their own, and a bright or a dark lesion.
function support.images(patients, slices)
  local folder = support.path "cohort"
  assert(lfs.mkdir(folder))
  math.randomseed(7)
  local lines = { "id,image,mask,class,patient" }
  for patient = 1, patients do
    local bright, across, down = patient % 2 == 0, 6 * math.random(), 6 * math.random()
    for slice = 1, slices do
      local id = ("s%d-%d"):format(patient, slice)
      local function inside(x, y)
        return (x - 16) ^ 2 + (y - 16) ^ 2 < 20 + slice
      end
      support.write(("%s/%s.png"):format(folder, id), support.png(32, 32, function(x, y)
        return 12 * support.normal()
          + (inside(x, y) and (bright and 190 or 60) or 120 + 50 * math.sin(across * x + down * y))
      end))
      support.write(("%s/%s-mask.png"):format(folder, id),
        support.png(32, 32, function(x, y) return inside(x, y) and 255 or 0 end))
      lines[#lines + 1] = ("%s,%s.png,%s-mask.png,%s,p%d"):format(id, id, id,
        bright and "bright" or "dark", patient)
    end
  end
  support.write(folder .. "/index.csv", table.concat(lines, "\n") .. "\n")
  return folder
end

-- A PNG of a head whose texture the number `scene` decides. The options are `side`, `mirrored`,
-- `gain`, and `radius` as a share of the side.
function support.head(scene, options)
  options = options or {}
  math.randomseed(scene)
  local side, waves = options.side or 48, {}
  for i = 1, 4 do
    local angle, rate = math.pi * math.random(), 8 + 8 * math.random()
    waves[i] = { rate * math.cos(angle), rate * math.sin(angle), 2 * math.pi * math.random() }
  end
  return support.png(side, side, function(x, y)
    x, y = ((options.mirrored and side + 1 - x or x) - 0.5) / side - 0.5, (y - 0.5) / side - 0.5
    local value, depth = 150, (options.radius or 0.42) - math.sqrt(x * x + y * y)
    for _, wave in ipairs(waves) do
      value = value + 26 * math.sin(wave[1] * x + wave[2] * y + wave[3])
    end
    return (options.gain or 1) * math.min(1, 20 * depth) * value
  end)
end

-- Writes files, given by their paths, into a new folder, which it returns.
function support.tree(name, contents)
  local folder = support.path(name)
  for path, text in pairs(contents) do
    files.make_folder(files.folder_of(folder .. "/" .. path))
    support.write(folder .. "/" .. path, text)
  end
  return folder
end

-- Adds `count` distinct heads to the contents of a tree, as FOLDER/SCENE.png from `first` on.
function support.add_heads(contents, folder, first, count, options)
  for scene = first, first + count - 1 do
    contents[("%s/%d.png"):format(folder, scene)] = support.head(scene, options)
  end
  return contents
end

return support
