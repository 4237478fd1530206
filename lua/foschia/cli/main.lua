-- The command line.
require "foschia.base.bytecode" -- first, so that it serves the rest

local argparse = require "argparse"
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local invocation = require "foschia.cli.invocation"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local progress = require "foschia.base.progress"
local ranks = require "foschia.parallel.ranks"
local settings = require "foschia.base.settings"
local terminal = require "foschia.cli.terminal"

---A file of commands/.
---@class foschia.Command
---@field summary string
---@field writes_files boolean? takes --out
---@field declare fun(parser: table)? adds its arguments
---@field words string? what its name=value arguments are for, if they follow those
---@field settings (string|string[])[]? the usual ones: general names, or terms with their meanings
---@field examples string[]?
---@field run fun(given: table) gets its arguments, and the parsers

local COMMANDS = { "fit", "predict", "evaluate", "explain", "run", "extract", "maps", "segment",
  "audit", "index", "export", "report", "cache", "plugins", "help", "new", "check" }

---The options that may come before or after a subcommand.
---@param parser table
local function add_options(parser)
  parser:option("--threads", "Threads to use; by default, one for each processor.")
    :argname "N":convert(arguments.converter("--threads", check.integer(1, native.max_threads)))
  parser:option("--seed", "The seed of a run's folds and searches; 1 by default.")
    :argname "N":convert(arguments.converter("--seed", check.integer(0, math.maxinteger)))
  parser:option("--out", "A folder for the results, or one to carry on in; by default, one under "
    .. "runs/."):argname "DIR"
  parser:flag("--no-cache", "Neither read nor write the cache of results.")
  parser:flag("--verbose", "Log all progress, print the whole summary, and list every bad case.")
end

---@param name "top"|"command"
---@return fun(parser: table): string in place of argparse's, which breaks no lines
local function page(name)
  return function(parser) return require("foschia.cli.pages")[name](parser) end
end

---@param commands string[]
---@return table parser
---@return table<string, table> subcommands
local function build_parser(commands)
  local parser = argparse("foschia", "Fuzzy rules that classify brain tumours in MRI.",
    "DATA is a CSV file of images or of features, a folder of classes or of patients, several of\n"
      .. "these joined by commas, \"phantom\" or \"cheng2015\". For research, not for diagnosis.")
    :command_target "command"
  parser:flag("--version", "Show the version and exit."):action(function()
    terminal.print("foschia ", native.version, "\n")
    os.exit(true)
  end)
  add_options(parser)
  parser.get_help = page "top"
  local sub = {}
  for _, name in ipairs(commands) do
    local command = require("foschia.cli.commands." .. name)
    sub[name] = parser:command(name, command.summary)
    sub[name].declaration, sub[name].get_help = command, page "command"
    if command.declare then
      command.declare(sub[name])
    end
    if command.words then
      sub[name]:argument("words", command.words):argname "name=value":args "*"
    end
  end
  return parser, sub
end

---@param words string[]
---@param has_output boolean? false if the command was started with standard output closed
local function serve(words, has_output)
  -- Reading the other commands' files would only delay this one.
  local is_plain = words[1] ~= "help" and lists.positions(COMMANDS)[words[1]]
  local parser, subcommands = build_parser(is_plain and { words[1] } or COMMANDS)
  local given = parser:parse(#words > 0 and words or { "help" })
  settings.threads = given.threads or settings.threads
  settings.are_threads_given = given.threads ~= nil
  invocation.seed, invocation.folder, settings.no_cache = given.seed, given.out, given.no_cache
  settings.is_verbose, settings.how_to_list_all = given.verbose, "--verbose lists them all."
  progress.listen "foschia.cli.terminal"
  ---@type foschia.Command
  local command = require("foschia.cli.commands." .. given.command)
  if given.out == "" or given.out and not command.writes_files then
    check.fail("--out names the folder of a command that writes files, such as `run` or `fit`; "
      .. "other commands write to standard output")
  end
  if has_output == false and not command.writes_files then
    -- The results have nowhere else to go, so writing them must fail.
    io.stdout = assert(io.open("/dev/null", "r")) -- luacheck: ignore 122
  end
  arguments.topic = command.settings and given.command or arguments.topic
  given.parser, given.parsers = parser, subcommands
  ranks.lead(function()
    arguments.parse(command.words and given.words or {})
    command.run(given)
  end)
end

---@param words string[]
---@param has_output boolean?
return function(words, has_output)
  local is_done, problem = pcall(serve, words, has_output)
  if not is_done then
    local name = "foschia: " -- which main.c prints first
    error(type(problem) == "string" and terminal.fitted(name .. problem):sub(#name + 1) or problem,
      0)
  end
end
