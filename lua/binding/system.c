/* What Lua's own library lacks: a clock, durable files, hashes, Unicode, the kernel's random
 * streams and two special functions. */
#include "binding.h"

#include <foschia/random.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <utf8proc.h>
#include <xxhash.h>

static int now(lua_State *L)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    lua_pushnumber(L, (double)time.tv_sec + 1e-9 * (double)time.tv_nsec);
    return 1;
}

static FILE *check_file(lua_State *L)
{
    const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    luaL_argcheck(L, stream->closef, 1, "already closed");
    return stream->f;
}

static int is_terminal(lua_State *L)
{
    lua_pushboolean(L, isatty(fileno(check_file(L))));
    return 1;
}

static int sync_file(lua_State *L)
{
    FILE *file = check_file(L);
    return luaL_fileresult(L, fflush(file) == 0 && fsync(fileno(file)) == 0, NULL);
}

static int hash(lua_State *L)
{
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    push_hash(L, XXH3_64bits(bytes, size));
    return 1;
}

static int fold_case(lua_State *L)
{
    const char *text = luaL_checkstring(L, 1);
    void **folded = push_owner(L, RESOURCE, free);
    *folded = utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
    lua_pushstring(L, *folded ? *folded : text);
    return 1;
}

static int derive_seed(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)fos_seed_derive((uint64_t)luaL_checkinteger(L, 1),
                                                    luaL_checkstring(L, 2),
                                                    (uint64_t)luaL_checkinteger(L, 3)));
    return 1;
}

static int shuffle(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    fos_random random = fos_random_start((uint64_t)luaL_checkinteger(L, 2));
    for (size_t last = lua_rawlen(L, 1); last > 1; last--) {
        lua_Integer other = (lua_Integer)fos_random_below(&random, last) + 1;
        lua_rawgeti(L, 1, (lua_Integer)last);
        lua_rawgeti(L, 1, other);
        lua_rawseti(L, 1, (lua_Integer)last);
        lua_rawseti(L, 1, other);
    }
    return 0;
}

static int log_gamma(lua_State *L)
{
    int sign; /* lgamma would write it to a global */
    lua_pushnumber(L, lgamma_r(luaL_checknumber(L, 1), &sign));
    return 1;
}

static int error_complement(lua_State *L)
{
    lua_pushnumber(L, erfc(luaL_checknumber(L, 1)));
    return 1;
}

void open_system(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"now", now},         {"is_terminal", is_terminal}, {"sync_file", sync_file},
        {"hash", hash},       {"fold_case", fold_case},     {"derive_seed", derive_seed},
        {"shuffle", shuffle}, {"log_gamma", log_gamma},     {"erfc", error_complement},
        {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
