-- A stranger's plugin that crashes is named, with its case or its fold.
local files = require "foschia.base.files"
local support = require "support"

-- It crashes as $CRASH says.
local FAULTS = [[
#include <foschia/tasks.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static int descend(volatile char *above)
{
    volatile char own[512] = {*above};
    return descend(own) + own[1];
}
static void tile(void *context, size_t number, size_t thread) { if (thread) abort(); sleep(5); }
static void crash(void)
{
    const char *how = getenv("CRASH");
    fos_error error;
    if (strcmp(how, "null") == 0) *(volatile int *)0 = 1;
    if (strcmp(how, "abort") == 0) abort();
    if (strcmp(how, "overflow") == 0) descend(&(char){0});
    if (strcmp(how, "tile") == 0 && fos_tiles_grant(2, &error) == 0) fos_tiles_run(2, tile, NULL);
}
__attribute__((constructor)) static void load(void)
{
    if (strcmp(getenv("CRASH"), "load") == 0) abort();
}
]]

-- The folder of a template's module, which crashes at the start of one function.
local function crashing(kind, name)
  local folder = support.path "mine"
  support.succeeds { "new", kind, "mine", "--out", folder }
  local source, count =
    support.read(folder .. "/mine.c"):gsub("(\nstatic %w+ " .. name .. "%b()%s*{)", "%1 crash();")
  assert.equal(1, count)
  support.write(folder .. "/mine.c", FAULTS .. source)
  assert(os.execute(("env -u MAKEFLAGS -u MAKELEVEL make -s -C '%s' CFLAGS=-O0 CPPFLAGS=-w")
    :format(folder)))
  return folder
end

local function crashed(folder, how, words)
  words.before = ("ulimit -c 0; FOSCHIA_PLUGIN_PATH='%s' CRASH=%s exec"):format(folder, how)
  local result = support.run(words)
  assert.are_not.equal(0, result.status)
  assert.equal(1, select(2, result.err:gsub("foschia: crashed", "")), result.err)
  return result.err
end

describe("a plugin that crashes", function()
  local extractor, images = crashing("extractor", "extract"), support.images(2, 1)

  for how, cause in pairs { null = "a segmentation fault", abort = "an abort",
    overflow = "a segmentation fault", tile = "an abort" } do
    it("is named with its case, after " .. how, function()
      support.contains(crashed(extractor, how, { "extract", images, "extractor=mine" }),
        ("crashed with %s, in the case of %s/s1-1.png\n"):format(cause, images),
        "is extractor.mine, of " .. extractor .. "/mine.so", "foschia check extractor.mine")
    end)
  end

  it("is named with its model and its fold, once however many threads crash", function()
    local cases = support.file("cases.csv", support.table_text {})
    local said = crashed(crashing("set", "membership"), "null",
      { "fit", cases, "sets=mine", "--threads", "4" })
    assert.truthy(said:find "in model 'compact' on cases, [^\n]*[%ds]\nThe plugin [^\n]* set.mine,")
  end)

  it("is named by its file if that crashes as it loads", function()
    support.contains(crashed(extractor, "load", { "plugins" }),
      "the loading of " .. files.absolute(extractor) .. "/mine.so")
  end)
end)
