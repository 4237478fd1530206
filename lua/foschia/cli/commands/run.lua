local arguments = require "foschia.cli.arguments"
local builds = require "foschia.cache.builds"
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local invocation = require "foschia.cli.invocation"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local settings = require "foschia.base.settings"
local terminal = require "foschia.cli.terminal"

local MAX_RECIPE_BYTES = 16 << 20

---@type foschia.Command
return {
  summary = "Run a recipe: a study that is written in Lua.",
  writes_files = true,
  declare = function(parser)
    parser:argument("recipe", "A Lua file, or a bundled recipe's name."):argname "RECIPE"
  end,
  words = "The recipe's arguments. `foschia help recipes` lists the bundled recipes.",
  examples = { "foschia run type2-vs-type1 data=cohort.csv", "foschia run my-study.lua trials=3" },
  run = function(given)
    builds.all() -- now, since a rebuild during a long run replaces the files
    local path, bundled = given.recipe, ("%s/%s.lua"):format(native.places.recipes, given.recipe)
    if not files.mode(path) and files.mode(bundled) then
      path, arguments.topic = bundled, given.recipe
    elseif not files.mode(path) and not path:find "[/.]" then
      check.fail("there is no file or bundled recipe '%s'%s", path, check.suggestion(path,
        lists.map(files.list(native.places.recipes, "%.lua$"), files.stem)))
    end
    terminal.is_brief = not settings.is_verbose
    settings.recipe_folder = files.folder_of(path)
    invocation.recipe = { path = path, hash = native.hash(files.read(path, MAX_RECIPE_BYTES)) }
    -- A misspelt variable would be nil, and nil silently stands for a parameter's default.
    local globals = setmetatable({}, {
      __index = function(_, name)
        return _G[name] or check.refuse(nil, "'%s' is not defined", name)
      end,
    })
    local recipe, problem = loadfile(path, "t", globals)
    if not recipe then
      error(problem, 0)
    end
    recipe()
    arguments.refuse_unread()
    invocation.refuse_unused_folder()
  end,
}
