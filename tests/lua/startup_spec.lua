-- What the command needs of the system that starts it.
local lists = require "foschia.base.lists"
local support = require "support"

describe("the command line", function()
  it("calls only methods that argparse 0.6 has", function()
    local is_known = lists.positions { "action", "argname", "args", "argument", "command",
      "command_target", "convert", "count", "default", "description", "epilog", "flag", "hidden",
      "mutex", "option", "target" }
    local unknown, is_parsed = {}, false
    local recorder = setmetatable({}, { __index = function(_, method)
      unknown[#unknown + 1] = not is_known[method] and method or nil
      return function(self) return self end
    end })
    function recorder.parse()
      is_parsed = true
      error "every command is declared"
    end
    local argparse = package.loaded.argparse
    package.loaded.argparse = function() return recorder end
    pcall(dofile(support.root .. "/lua/foschia/cli/main.lua"), { "help" })
    package.loaded.argparse = argparse
    assert.is_true(is_parsed)
    assert.same({}, unknown)
  end)

  it("lists the choices when it is given another word", function()
    support.refuses({ "cache", "empty" }, "one of show, clear, not 'empty'")
    support.refuses({ "help", "--format=pdf" }, "one of markdown, man, annotations, not 'pdf'")
  end)
end)

describe("the library's bytecode", function()
  local function loaded(source, name)
    local folder = support.tree(name or "library", { ["foschia/base/alignment.lua"] = source })
    local path = package.path
    finally(function() package.path = path end)
    package.path = folder .. "/?.lua"
    return package.searchers[2] "foschia.base.alignment"
  end

  it("serves a module, with the source's own name for its messages", function()
    local loader, path = package.searchers[2] "foschia.base.alignment"
    assert.equal("@" .. path, debug.getinfo(loader, "S").source)
    assert.is_function(loader().columns)
  end)

  it("serves a library that was moved, under its new name", function()
    local source = support.read(support.root .. "/lua/foschia/base/alignment.lua")
    local loader, path = loaded(source, ("long"):rep(40))
    assert.equal("@" .. path, debug.getinfo(loader().columns, "S").source)
  end)

  it("is passed over for another source", function()
    assert.is_nil((loaded "return 7"))
  end)
end)

describe("a closed standard stream", function()
  local function closing(streams)
    return ([[sh -c 'exec "$0" "$@" %s']]):format(streams)
  end

  it("leaves a run's files as they would be", function()
    local data = support.file("table.csv", support.table_text {})
    local function fronts(streams)
      local out = support.path "run"
      support.succeeds { before = closing(streams), "--no-cache", "--out", out, "fit", data }
      return support.read(out .. "/fronts.csv")
    end
    local wanted = fronts ""
    assert.equal(wanted, fronts ">&- 2>&-")
    assert.equal(wanted, fronts "<&- >&- 2>&-")
  end)

  it("is an error if the results have nowhere else to go", function()
    support.refuses({ before = closing ">&-", "plugins" }, "cannot write to standard output")
  end)
end)
