#include "arrays.h"

#include <string.h>

static const char LOANS = 0; /* its address is the registry's key for the list of borrowers */

void close_with_loans(lua_State *L)
{
    luaL_checkstack(L, 3, NULL);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &LOANS) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &LOANS);
    }
    lua_pushvalue(L, -2);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    lua_pop(L, 1);
}

void end_loans(lua_State *L)
{
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &LOANS) != LUA_TNIL) {
        for (lua_Integer last = (lua_Integer)lua_rawlen(L, -1); last > 0; last--, lua_pop(L, 1)) {
            lua_rawgeti(L, -1, last);
            close_owner(lua_touserdata(L, -1));
        }
        lua_pushnil(L);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &LOANS);
    }
    lua_pop(L, 1);
}

const lent_array *test_array(lua_State *L, int index)
{
    return luaL_testudata(L, index, ARRAY) ? check_owned(L, index, ARRAY) : NULL;
}

static const lent_array *check_float64(lua_State *L, int index)
{
    const lent_array *lent = check_owned(L, index, ARRAY);
    luaL_argexpected(L, lent->is_float64, index, "array of float64");
    return lent;
}

void read_array(lua_State *L, int index, double *values, size_t count)
{
    const lent_array *lent = check_float64(L, index);
    luaL_argcheck(L, lent->count == count, index, "one for each row");
    for (size_t i = 0; i < count; i++)
        memcpy(&values[i], lent->items + (ptrdiff_t)i * lent->stride, sizeof *values);
}

static int array_item(lua_State *L)
{
    lua_Integer position = lua_tointeger(L, 2);
    if (position < 1)
        return 0;
    const lent_array *lent = check_float64(L, 1);
    if ((lua_Unsigned)position > lent->count)
        return 0;
    double value;
    memcpy(&value, lent->items + (position - 1) * lent->stride, sizeof value);
    lua_pushnumber(L, value);
    return 1;
}

static int array_length(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)((const lent_array *)check_owned(L, 1, ARRAY))->count);
    return 1;
}

void push_array(lua_State *L, lent_array lent)
{
    static const luaL_Reg operators[] = {
        {"__index", array_item}, {"__len", array_length}, {NULL, NULL}};
    if (luaL_newmetatable(L, ARRAY))
        luaL_setfuncs(L, operators, 0);
    lua_pop(L, 1);
    *(lent_array *)push_object(L, ARRAY, sizeof lent, NULL) = lent;
    close_with_loans(L);
}
