/* The Lua binding, without each allocation in turn: Lua's own, and those of the C beneath. */
#include "../reader/files.h"
#include "allocations.h"
#include "lua/binding/binding.h"

static const char SHEET_TEXT[] = "a,b\n1,7\n2,8\n3,6\n7,1\n8,3\n9,2\n";

static const char PROGRAM[] =
    "local native = require 'foschia.native'\n"
    "local sheet = native.read_sheet(...)\n"
    "local features = native.new_table(sheet:rows(), sheet:names())\n"
    "features:read_numbers(sheet, { 1, 2 })\n"
    "local classes = { 'low', 'high' }\n"
    "features:label(classes, { 1, 1, 1, 2, 2, 2 }, { 1, 2, 3, 4, 5, 6 })\n"
    "local search = { plugin = 'anneal', params = { evaluations = 100 } }\n"
    "local learner = assert(native.resolve('learner',\n"
    "  { plugin = 'compact', params = { search = search } }))\n"
    "local models, chosen = native.fit(learner, features:take(), 1)\n"
    "local state = models[chosen]:save(classes)\n"
    "local model = native.load_model(learner, state, classes)\n"
    "local metrics = model:apply(features):measure(features)\n"
    "local texts = sheet:texts(2)\n"
    "local lines = native.csv_lines({ ('long '):rep(50), { values = texts },\n"
    "  { values = native.find_items(texts, texts) }, { values = features:column(1) } }, 1, 6)\n"
    "return native.json_encode(state) .. model:describe(classes) .. metrics.auc .. lines\n";

typedef struct run {
    const char *path;
    fos_key *digest;
} run;

static int run_program(lua_State *L)
{
    const run *own = lua_touserdata(L, 1);
    if (luaL_loadstring(L, PROGRAM) != LUA_OK)
        return lua_error(L);
    lua_pushstring(L, own->path);
    lua_call(L, 1, 1);
    size_t length;
    const char *result = lua_tolstring(L, -1, &length);
    *own->digest = fos_key_extend(*own->digest, result, length);
    return 0;
}

static int fit_in_new_state(void *path, fos_key *digest, fos_error *error)
{
    lua_State *L = binding_new_state(test_registry(), "");
    if (!L)
        return fos_fail_memory(error);
    int status = call_protected(L, run_program, 0, &(run){path, digest}, error);
    stop_failing_allocations(); /* Lua skips a finaliser that it has no memory to call */
    lua_close(L);
    return status;
}

static void a_sheet_becomes_a_model_and_its_scores(void **state)
{
    (void)state;
    enum { WITH_RETRY = 2 }; /* Lua collects its garbage after a failure, and tries once more */
    fos_error error;
    scratch file = write_scratch(SHEET_TEXT, strlen(SHEET_TEXT));
    int status = fail_each_allocation(fit_in_new_state, file.path, 1, &error) ||
                 fail_each_allocation(fit_in_new_state, file.path, WITH_RETRY, &error);
    unlink(file.path);
    assert_succeeds(status, error);
}

TEST_MAIN(cmocka_unit_test(a_sheet_becomes_a_model_and_its_scores))
