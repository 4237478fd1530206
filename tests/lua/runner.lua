-- Runs one busted spec inside the foschia command, so that specs reach the binding and the
-- sanitisers watch it:  build/foschia run tests/lua/runner.lua spec=tests/lua/NAME_spec.lua
local fos = require "foschia"
local args = fos.args { spec = "" }
require("foschia.cli.arguments").parse {}

package.path = args.spec:gsub("[^/]*$", "?.lua;") .. package.path
-- A packed list is the same as the list that it holds.
local util = require "luassert.util"
local compare = util.deepcompare
local function unpacked(value)
  return getmetatable(value) == "foschia.Packed" and table.move(value, 1, #value, 1, {}) or value
end
function util.deepcompare(first, second, ...)
  return compare(unpacked(first), unpacked(second), ...)
end
local luassert = require "luassert"
local same = require("luassert.namespaces").assertion.same.callback
luassert:register("assertion", "same", function(state, given, level)
  given[1], given[2] = unpacked(given[1]), unpacked(given[2])
  return same(state, given, (level or 1) + 1)
end, "assertion.same.positive", "assertion.same.negative")

_G.arg = { [0] = "busted", "--output=TAP", args.spec }
require "busted.runner" { standalone = false }
