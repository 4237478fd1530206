local check = require "foschia.base.check"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"
local shell = require "foschia.base.shell"
local terminal = require "foschia.cli.terminal"

local MAX_TEMPLATE_BYTES, LONGEST_NAME = 1 << 20, 64

---@param kind string
---@param name string
local function refuse_name(kind, name)
  if not name:find "^[%a_][%w_]*$" or not load("return fos." .. name) or #name > LONGEST_NAME then
    check.fail("'%s' cannot name a plugin: recipes spell it fos.%s.NAME, so use up to %d letters, "
      .. "digits and _, and no word of Lua's own", name, kind, LONGEST_NAME)
  elseif plugins.find(kind, name) then
    check.fail("there is a %s.%s already; choose another name", kind, name)
  end
end

---The files to write, from templates/.
---@param kind string
---@param name string
---@param in_lua boolean?
---@return table<string, string> templates by the name of the file that each becomes
local function templates_for(kind, name, in_lua)
  local kinds = native.kinds()
  if not lists.positions(kinds)[kind] then
    local suggestion = check.suggestion(kind, kinds)
    check.fail("'%s' is not a kind of plugin%s", kind,
      suggestion ~= "" and suggestion or ". `foschia plugins` lists the plugins of each kind")
  elseif in_lua and not plugins.find(kind, "lua") then
    check.fail("a %s cannot be written in Lua; an extractor, a set or a fitness can", kind)
  elseif in_lua and name == "test" then
    check.fail "test.lua will be the plugin's test; choose another name"
  end
  local export = kind .. "/plugin.c.in"
  local has_export = not in_lua and files.mode(native.places.templates .. "/" .. export)
  return {
    [name .. ".c.in"] = has_export and export or nil,
    ["Makefile"] = in_lua and "lua.mk" or "c.mk",
    [name .. (in_lua and ".lua" or ".c")] = kind .. (in_lua and "/plugin.lua" or "/plugin.c"),
    ["test.lua"] = kind .. "/test.lua",
  }
end

---@type foschia.Command
return {
  summary = "Write a working plugin, with its Makefile and test, into ./NAME.",
  writes_files = true,
  declare = function(parser)
    parser:argument("kind", "Such as extractor, set, inference, moea or layer."):argname "KIND"
    parser:argument("name", "As recipes will spell it."):argname "NAME"
    parser:flag("--lua", "Write an extractor, a set or a fitness in Lua, not in C.")
  end,
  run = function(given)
    local kind, name, folder = given.kind, given.name, given.out or given.name
    local templates = templates_for(kind, name, given.lua)
    refuse_name(kind, name)
    local mode = files.mode(folder)
    if mode and (mode ~= "directory" or files.list(folder, "")[1]) then
      check.fail("%s is there already; choose another name, or remove it", folder)
    end
    local words = { PLUGIN_NAME = name, FOSCHIA_COMMAND = native.places.command,
      FOSCHIA_PKGCONFIG = native.places.pkgconfig,
      TEST_ENVIRONMENT = kind == "executor" and " FOSCHIA_EXECUTOR=" .. name or "" }
    files.make_folder(folder)
    for file, template in pairs(templates) do
      local text = files.read(native.places.templates .. "/" .. template, MAX_TEMPLATE_BYTES)
      if given.lua then
        text = text:gsub("%.PLUGIN_NAME%(%)", '.lua { file = "PLUGIN_NAME.lua" }')
      end
      files.write(folder .. "/" .. file, (text:gsub("%u+_%u+", words)))
    end
    terminal.say(("Wrote %s: %s. Next:\n  make -C %s check"):format(folder,
      table.concat(lists.sorted_keys(templates), ", "), shell.quoted(folder)))
  end,
}
