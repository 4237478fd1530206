-- Compiles the Lua library for foschia/base/bytecode.lua. The build runs it.
local bytecode = require "foschia.base.bytecode"
local files = require "foschia.base.files"
local fos = require "foschia"

-- The folder of the source, where it is when it is loaded, and the folder for the bytecode.
local args = fos.args { from = "", as = "", into = "" }

files.make_folder(args.into)
files.postpone() -- nothing is lost with these files
files.walk(args.from .. "/foschia", function(source)
  local below = source:sub(#args.from + 1)
  local name, path = below:match "^/([%w_/]+)%.lua$", args.as .. below
  if name then
    local chunk = assert(load(files.read(source, math.maxinteger), "@" .. path))
    files.write(("%s/%s"):format(args.into, (name:gsub("/", "."))),
      bytecode.key(source, path) .. string.dump(chunk))
  end
end)
