#include "script.h"

#include <lualib.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *script_of(lua_State *L)
{
    return *(void **)lua_getextraspace(L);
}

/* Makes any error value text. */
static int locate(lua_State *L)
{
    const char *message = luaL_tolstring(L, 1, NULL);
    lua_Debug frame;
    for (int level = 1; lua_getstack(L, level, &frame); level++) {
        if (!lua_getinfo(L, "Sl", &frame) || frame.currentline <= 0)
            continue;
        if (strncmp(message, frame.short_src, strlen(frame.short_src)) != 0)
            lua_pushfstring(L, "%s:%d: %s", frame.short_src, frame.currentline, message);
        break;
    }
    return 1;
}

int script_call(script *self, lua_CFunction step, fos_error *error)
{
    lua_State *L = self->L;
    int kept = lua_gettop(L);
    lua_pushcfunction(L, locate);
    lua_pushcfunction(L, step);
    for (int i = 1; i <= kept; i++)
        lua_pushvalue(L, i);
    if (lua_pcall(L, kept, LUA_MULTRET, kept + 1) != LUA_OK) {
        fos_error_set(error, "%s", lua_tostring(L, -1));
        lua_settop(L, kept);
        return -1;
    }
    lua_remove(L, kept + 1);
    return 0;
}

/* Lua's own takes the clock when it has no argument; this one takes the fit's seed. */
static int randomseed(lua_State *L)
{
    if (lua_gettop(L) == 0)
        lua_pushinteger(L, (lua_Integer)((script *)script_of(L))->seed);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

/* Standard output carries data. */
static int print(lua_State *L)
{
    for (int i = 1, count = lua_gettop(L); i <= count; i++) {
        fprintf(stderr, "%s%s", i > 1 ? "\t" : "", luaL_tolstring(L, i, NULL));
        lua_pop(L, 1);
    }
    fputc('\n', stderr);
    return 0;
}

static int comes_before(lua_State *L)
{
    int first = lua_type(L, 1), second = lua_type(L, 2);
    bool have_order = first == second && (first == LUA_TNUMBER || first == LUA_TSTRING);
    lua_pushboolean(L, have_order ? lua_compare(L, 1, 2, LUA_OPLT) : first < second);
    return 1;
}

/* Its upvalues are the table, its sorted keys, and how many of them have been passed. */
static int next_in_order(lua_State *L)
{
    lua_Integer passed = lua_tointeger(L, lua_upvalueindex(3));
    while (lua_rawgeti(L, lua_upvalueindex(2), ++passed) != LUA_TNIL) {
        lua_pushvalue(L, -1);
        if (lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL) {
            lua_pushinteger(L, passed);
            lua_replace(L, lua_upvalueindex(3));
            return 2;
        }
        lua_pop(L, 2);
    }
    return 1;
}

/* Lua's own order of strings differs from state to state, and so would the rounding of a sum. The
 * upvalue is table.sort. */
static int ordered_pairs(lua_State *L)
{
    lua_settop(L, 1);
    if (luaL_getmetafield(L, 1, "__pairs") != LUA_TNIL) {
        lua_insert(L, 1);
        lua_call(L, 1, 3);
        return 3;
    }
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_newtable(L);
    lua_pushnil(L);
    for (lua_Integer count = 1; lua_next(L, 1); count++) {
        lua_copy(L, -2, -1);
        lua_rawseti(L, 2, count);
    }
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 2);
    lua_pushcfunction(L, comes_before);
    lua_call(L, 2, 0);
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, next_in_order, 3);
    return 1;
}

static void open_libraries(lua_State *L)
{
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_UTF8LIBNAME, luaopen_utf8},
                                         {LUA_MATHLIBNAME, luaopen_math}};
    int top = lua_gettop(L);
    for (size_t i = 0; i < FOS_COUNT(libraries); i++) {
        lua_pushcfunction(L, libraries[i].func);
        lua_call(L, 0, 1);
        lua_pushvalue(L, -1);
        lua_setglobal(L, libraries[i].name);
    }
    lua_getfield(L, -1, "randomseed");
    lua_pushcclosure(L, randomseed, 1);
    lua_pushvalue(L, -1);
    lua_call(L, 0, 0);
    lua_setfield(L, -2, "randomseed");
    /* The hash would not cover code from elsewhere. */
    static const char *const loaders[] = {"dofile", "load", "loadfile"};
    for (size_t i = 0; i < FOS_COUNT(loaders); i++) {
        lua_pushnil(L);
        lua_setglobal(L, loaders[i]);
    }
    lua_register(L, "print", print);
    lua_getglobal(L, LUA_TABLIBNAME);
    lua_getfield(L, -1, "sort");
    lua_pushcclosure(L, ordered_pairs, 1);
    lua_setglobal(L, "pairs");
    lua_settop(L, top);
}

void script_run_file(lua_State *L)
{
    lua_pushvalue(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_setupvalue(L, -2, 1);
    open_libraries(L);
    lua_call(L, 0, 1);
}

static int compile(lua_State *L)
{
    const script_source *source = ((script *)script_of(L))->source;
    const char *name = lua_pushfstring(L, "@%s", source->file);
    if (luaL_loadbufferx(L, source->code, strlen(source->code), name, "t") != LUA_OK)
        return lua_error(L);
    return 1;
}

void script_close(void *self)
{
    if (self && ((script *)self)->L)
        lua_close(((script *)self)->L);
    free(self);
}

void *script_open(size_t size, const script_source *source, uint64_t seed, fos_error *error)
{
    script *self = calloc(1, size);
    if (self)
        *self = (script){luaL_newstate(), source, seed};
    if (self && self->L) {
        *(void **)lua_getextraspace(self->L) = self;
        if (script_call(self, compile, error) == 0)
            return self;
    } else {
        (void)fos_fail_memory(error);
    }
    script_close(self);
    return NULL;
}

int script_check(const void *params, fos_error *error)
{
    script *compiled = script_open(sizeof *compiled, params, 0, error);
    if (!compiled)
        return fos_fail_on(error, "file");
    script_close(compiled);
    return 0;
}
