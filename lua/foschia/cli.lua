-- The command line.
local argparse = require "argparse"
local arguments = require "foschia.arguments"
local check = require "foschia.check"
local commands = require "foschia.commands"
local files = require "foschia.files"
local help = require "foschia.help"
local lists = require "foschia.lists"
local native = require "foschia.native"
local settings = require "foschia.settings"

---@param name string
---@param least integer
---@param most integer
---@return fun(text: string): integer?, string?
local function whole_number(name, least, most)
  local rule = check.integer(least, most)
  return function(text)
    local value = arguments.literal(text)
    if rule.accepts(value) then
      return value --[[@as integer]]
    end
    return nil, ("%s must be %s, not '%s'"):format(name, rule.domain, text)
  end
end

---The options that may come before or after a subcommand.
---@param parser table
local function add_options(parser)
  parser:option("--threads", "Threads to use; by default, one for each processor.")
    :argname "N":convert(whole_number("--threads", 1, native.max_threads))
  parser:option("--seed", "The seed of a run's folds and searches; 1 by default.")
    :argname "N":convert(whole_number("--seed", 0, math.maxinteger))
  parser:option("--out", "A new or empty folder for a run; by default, one under runs/.")
    :argname "DIR"
  parser:flag("--no-cache", "Reuse no result of an earlier run, as is always so at present.")
end

---@return table parser
---@return table<string, table> subcommands
local function build_parser()
  local parser = argparse("foschia", "Fuzzy rules that classify brain tumours in MRI.",
    "DATA is a CSV file of images or of features, a folder of class folders, several of these\n"
      .. "joined by commas, or \"phantom\". For research, not for diagnosis.")
    :command_target "command"
  parser:flag("--version", "Show the version and exit."):action(function()
    files.print("foschia ", native.version, "\n")
    os.exit(true)
  end)
  add_options(parser)
  local sub = {
    run = parser:command("run", "Run a recipe."),
    extract = parser:command("extract", "Write radiomic features as CSV."),
    fit = parser:command("fit", "Cross-validate, then fit on all rows and save model.json."),
    predict = parser:command("predict", "Write a saved model's predictions as CSV."),
    explain = parser:command("explain", "Show where a saved network looked, by Grad-CAM."),
    audit = parser:command("audit", "Find duplicates, leaks and shortcuts in a set of images."),
    plugins = parser:command("plugins", "List the plugins."),
    help = parser:command("help", "Describe a plugin, a kind of plugin or a command."),
  }
  sub.run:argument("recipe", "A Lua file, or a bundled recipe's name."):argname "RECIPE"
  sub.run:argument("words", "The recipe's arguments."):argname "name=value":args "*"
  sub.extract:argument("words", "DATA, or IMAGE MASK; then name=value for any parameter of "
    .. "`foschia help radiomics`."):argname "DATA":args "+"
  sub.fit:argument("data", "The cases to learn from."):argname "DATA"
  sub.fit:argument("words", "The arguments of recipes/fit.lua."):argname "name=value":args "*"
  sub.predict:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
  sub.predict:argument("words", "DATA, or IMAGE MASK."):argname "DATA":args "+"
  sub.explain:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
  sub.explain:argument("words", "DATA, or IMAGE MASK; then layer=NAME to look elsewhere than the "
    .. "last convolution."):argname "DATA":args "+"
  sub.audit:argument("data", "The images."):argname "DATA"
  sub.audit:argument("words", "How to read them, such as patient=NAME."):argname "name=value"
    :args "*"
  sub.help:argument("name", "Such as rcs, set.interval, moea or fit."):argname "NAME":args "?"
  for _, command in pairs(sub) do
    command:epilog "`foschia help` lists the options that all commands share."
  end
  return parser, sub
end

---@param words string[]
---@param recipes string the folder of the bundled ones
return function(words, recipes)
  local parser, subcommands = build_parser()
  local given = parser:parse(#words > 0 and words or { "help" })
  settings.threads = given.threads or settings.threads
  settings.seed, settings.out = given.seed, given.out
  local writes_files = given.run or given.fit or given.explain or given.audit
  if given.out == "" or given.out and not writes_files then
    check.fail("--out names the folder of `run`, `fit`, `explain` or `audit`; other commands write "
      .. "to standard output")
  end

  if given.run then
    arguments.parse(given.words)
    commands.run(given.recipe, recipes)
  elseif given.fit then
    arguments.parse(lists.join({ "data=" .. given.data }, given.words))
    commands.run(recipes .. "/fit.lua", recipes)
  elseif given.extract then
    commands.extract(given.words)
  elseif given.predict then
    commands.predict(given.model, given.words)
  elseif given.explain then
    commands.explain(given.model, given.words)
  elseif given.audit then
    commands.audit(given.data, given.words)
  elseif given.plugins then
    files.print(help.list())
  elseif not given.name or subcommands[given.name] then
    files.print((subcommands[given.name] or parser):get_help(), "\n")
  else
    files.print(help.about(given.name, lists.sorted_keys(subcommands)))
  end
end
