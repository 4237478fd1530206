/* The conformance suites, for `foschia check`. */
#include "binding.h"

#include "conformance/suite.h"

static const char *call_action(void *context)
{
    lua_State *L = context;
    if (lua_pcall(L, 0, 1, 0) != LUA_OK)
        broken("%s", luaL_tolstring(L, -1, NULL));
    return lua_isstring(L, -1) ? lua_tostring(L, -1) : "";
}

static int run_isolated(lua_State *L)
{
    static const char *const words[] = {[VERDICT_KEPT] = "kept",
                                        [VERDICT_EXCUSED] = "excused",
                                        [VERDICT_BROKEN] = "broken",
                                        [VERDICT_CRASHED] = "crashed",
                                        [VERDICT_HUNG] = "hung"};
    unsigned seconds = (unsigned)luaL_checkinteger(L, 1);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    verdict *given = push_memory(L, 1, sizeof *given);
    lua_pushvalue(L, 2);
    fos_error error;
    if (isolate(call_action, L, seconds, given, &error))
        raise_error(L, &error);
    lua_pushstring(L, words[given->kind]);
    lua_pushstring(L, given->text);
    return 2;
}

static int add_module(lua_State *L)
{
    fos_error error;
    if (fos_registry_add((fos_registry *)binding_registry(L), luaL_checkstring(L, 1), &error))
        raise_error(L, &error);
    return 0;
}

static int promises(lua_State *L)
{
    const char *kind = luaL_checkstring(L, 1);
    lua_newtable(L);
    for (size_t i = 0; promise_of(kind, i); i++) {
        lua_newtable(L);
        set_string(L, "text", promise_of(kind, i)->text);
        set_flag(L, "is_aim", promise_of(kind, i)->is_aim);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int hold(lua_State *L)
{
    const char *kind = luaL_checkstring(L, 1);
    const promise *made = promise_of(kind, check_position(L, 3, SIZE_MAX));
    luaL_argcheck(L, made, 3, "no such promise");
    fos_names samples = check_names(L, 4);
    subject on = subject_open(binding_registry(L), check_component(L, 2, kind), 1);
    on.samples = samples;
    made->hold(&on);
    subject_close(&on);
    return 0;
}

const luaL_Reg conformance_functions[] = {{"isolate", run_isolated},
                                          {"add_module", add_module},
                                          {"promises", promises},
                                          {"hold", hold},
                                          {NULL, NULL}};
