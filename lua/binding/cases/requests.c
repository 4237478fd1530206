#include "requests.h"

int push_field(lua_State *L, const char *name)
{
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_getfield(L, 1, name);
    return lua_gettop(L);
}

const fos_component *read_components(lua_State *L, const char *field, const char *kind,
                                     size_t *count)
{
    int list = push_field(L, field);
    *count = lua_isnil(L, list) ? 0 : (size_t)luaL_len(L, list);
    fos_component *components = push_memory(L, *count, sizeof *components);
    for (size_t i = 0; i < *count; i++) {
        luaL_checkstack(L, LUA_MINSTACK, NULL);
        lua_geti(L, list, (lua_Integer)i + 1);
        components[i] = *check_component(L, -1, kind);
    }
    return components;
}

size_t read_count(lua_State *L, int table, const char *field, size_t otherwise)
{
    lua_getfield(L, table, field);
    lua_Integer count = luaL_optinteger(L, -1, (lua_Integer)otherwise);
    luaL_argcheck(L, count >= 0, 1, field);
    lua_pop(L, 1);
    return (size_t)count;
}

const char *read_text(lua_State *L, int table, const char *field)
{
    const char *text = lua_getfield(L, table, field) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
    lua_pop(L, 1);
    return text;
}

bool read_flag(lua_State *L, int table, const char *field)
{
    lua_getfield(L, table, field);
    bool flag = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return flag;
}
