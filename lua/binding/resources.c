/* What a large learner borrows: files, a store, a way to report, and threads. Also the case cache
 * that an extraction borrows. */
#include "binding.h"
#include "lib/cases/case_cache.h"

#include <foschia/learner.h>
#include <foschia/tasks.h>

/* The resources' Lua thread holds these at the bottom of its stack, which keeps them alive. Reports
 * run on that thread, so it does not matter which coroutine is using the model. */
enum { REPORT = 1, PRETRAINED, ARRAYS, SHARED_STORE, CHECKPOINT };

static void release_store(void *store)
{
    fos_store_free(store);
}

static int new_store(lua_State *L)
{
    const char *folder = luaL_checkstring(L, 1);
    fos_error error;
    void **store = push_owner(L, STORE, release_store);
    *store = fos_store_new(folder, &error);
    if (!*store)
        raise_error(L, &error);
    return 1;
}

static void release_case_cache(void *case_cache)
{
    fos_case_cache_free(case_cache);
}

static int new_case_cache(lua_State *L)
{
    const char *stem = luaL_checkstring(L, 1);
    size_t most_bytes = (size_t)luaL_checkinteger(L, 2);
    void **case_cache = push_owner(L, CASE_CACHE, release_case_cache);
    *case_cache = fos_case_cache_new(stem, most_bytes);
    if (!*case_cache)
        raise_no_memory(L);
    return 1;
}

static int case_cache_flush(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)fos_case_cache_flush(check_owned(L, 1, CASE_CACHE)));
    return 1;
}

typedef struct progress {
    const char *stage, *note;
    size_t done, total;
} progress;

static int call_report(lua_State *L)
{
    const progress *now = lua_touserdata(L, 1);
    lua_pushstring(L, now->stage);
    lua_pushinteger(L, (lua_Integer)now->done);
    lua_pushinteger(L, (lua_Integer)now->total);
    lua_pushstring(L, now->note);
    lua_call(L, 4, 0);
    return 0;
}

/* A report that fails is no reason to lose a fit. */
static void report(void *context, const char *stage, size_t done, size_t total, const char *note)
{
    fos_error ignored;
    lua_pushvalue(context, REPORT);
    call_protected(context, call_report, 1, &(progress){stage, note, done, total}, &ignored);
}

static int new_resources(lua_State *L)
{
    luaL_checktype(L, REPORT, LUA_TFUNCTION);
    lua_settop(L, CHECKPOINT);
    fos_resources *resources = push_object(L, RESOURCES, sizeof *resources, NULL);
    resources->pretrained = luaL_optstring(L, PRETRAINED, NULL);
    resources->arrays = luaL_optstring(L, ARRAYS, NULL);
    resources->store = lua_isnil(L, SHARED_STORE) ? NULL : check_owned(L, SHARED_STORE, STORE);
    resources->checkpoint = luaL_optstring(L, CHECKPOINT, NULL);
    resources->report = report;
    resources->context = lua_newthread(L);
    lua_setiuservalue(L, -2, 1);
    lua_insert(L, 1);
    lua_xmove(L, resources->context, CHECKPOINT);
    return 1;
}

static int grant_threads(lua_State *L)
{
    fos_error error;
    if (fos_tiles_grant(check_position(L, 1, FOS_MAX_THREADS) + 1, &error))
        raise_error(L, &error);
    return 0;
}

static int check_safetensors(lua_State *L)
{
    fos_error error;
    fos_safetensors *file = fos_safetensors_open(luaL_checkstring(L, 1), &error);
    uint64_t hash = 0;
    int status = file ? fos_safetensors_hash(file, &hash, &error) : -1;
    fos_safetensors_close(file);
    if (status)
        raise_error(L, &error);
    push_hash(L, hash);
    return 1;
}

const luaL_Reg resource_functions[] = {{"new_store", new_store},
                                       {"new_case_cache", new_case_cache},
                                       {"new_resources", new_resources},
                                       {"grant_threads", grant_threads},
                                       {"check_safetensors", check_safetensors},
                                       {NULL, NULL}};

const luaL_Reg case_cache_methods[] = {{"flush", case_cache_flush}, {NULL, NULL}};
