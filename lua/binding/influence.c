/* Lists of doubles packed in strings: what each patient does to a metric. A study adds up one for
 * each fit and metric, in the main state, which every other thread and rank waits for. */
#include "tables.h"

#include <string.h>

static int add_packed(lua_State *L)
{
    size_t held, size;
    const char *sums = luaL_checklstring(L, 1, &held), *terms = luaL_checklstring(L, 2, &size);
    double factor = luaL_checknumber(L, 3);
    luaL_argcheck(L, size % sizeof(double) == 0 && (held == 0 || held == size), 2,
                  "another length");
    luaL_Buffer buffer;
    char *out = luaL_buffinitsize(L, &buffer, size);
    for (size_t at = 0; at < size; at += sizeof(double)) {
        double sum = 0, term;
        if (held)
            memcpy(&sum, sums + at, sizeof sum);
        memcpy(&term, terms + at, sizeof term);
        sum += factor * term;
        memcpy(out + at, &sum, sizeof sum);
    }
    luaL_pushresultsize(&buffer, size);
    return 1;
}

void open_influence(lua_State *L)
{
    lua_pushcfunction(L, add_packed);
    lua_setfield(L, -2, "add_packed");
}
