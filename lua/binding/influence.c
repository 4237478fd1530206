/* The parts of a study's statistics that are C. */
#include "binding.h"

#include <foschia/learner.h>

#include <string.h>

/* Lists of doubles packed in strings: what each patient does to a metric. A study adds up one for
 * each fit and metric, in the main state, which every other thread and rank waits for. */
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

static int has_rare_class(lua_State *L)
{
    size_t classes;
    const double *rows = check_numbers(L, 1, &classes);
    lua_pushboolean(L, fos_has_rare_class(rows, classes));
    return 1;
}

const luaL_Reg influence_functions[] = {
    {"add_packed", add_packed}, {"has_rare_class", has_rare_class}, {NULL, NULL}};
