-- Compiles the Lua library for foschia/base/bytecode.lua. The build runs it.
local bytecode = require "foschia.base.bytecode"
local files = require "foschia.base.files"
local fos = require "foschia"

-- The folders of the source and of the bytecode.
local args = fos.args { from = "", into = "" }

files.make_folder(args.into)
files.postpone() -- nothing is lost with these files
files.write(args.into .. "/argparse",
  bytecode.compile(assert(package.searchpath("argparse", package.path))))
files.walk(args.from .. "/foschia", function(source)
  local name = source:sub(#args.from + 1):match "^/([%w_/]+)%.lua$"
  if name then
    files.write(("%s/%s"):format(args.into, (name:gsub("/", "."))), bytecode.compile(source))
  end
end)
