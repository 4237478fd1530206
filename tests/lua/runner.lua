-- Runs one busted spec inside the foschia command, so that specs reach the binding and the
-- sanitisers watch it:  build/foschia run tests/lua/runner.lua spec=tests/lua/NAME_spec.lua
local fos = require "foschia"
local args = fos.args { spec = "" }
require("foschia.cli.arguments").parse {}

package.path = args.spec:gsub("[^/]*$", "?.lua;") .. package.path
_G.arg = { [0] = "busted", "--output=TAP", args.spec }
require "busted.runner" { standalone = false }
