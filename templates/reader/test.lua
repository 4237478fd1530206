-- Reads an image and a mask in the plugin's format, and compares a feature with its known value.
local fos = require "foschia"

local paths = {}
local function file(text)
  paths[#paths + 1] = os.tmpname()
  local out <close> = assert(io.open(paths[#paths], "wb"))
  assert(out:write(text))
  return paths[#paths]
end

local image = file "P5 4 4 255\n\9\9\9\9\9\10\20\9\9\30\40\9\9\9\9\9"
local mask = file "P5 4 4 255\n\0\0\0\0\0\1\1\0\0\1\1\0\0\0\0\0"
local features = fos.extract {
  data = fos.dataset(file(("image,mask\n%s,%s\n"):format(image, mask))),
  extractor = fos.extractor.radiomics { families = { "firstorder" }, normalize = false },
}
for _, path in ipairs(paths) do
  os.remove(path)
end

local values = {}
for column, name in ipairs(features:names()) do
  values[name] = features:value(1, column)
end
assert(values.original_firstorder_Mean == 25, "the mean of 10, 20, 30 and 40 is 25")
