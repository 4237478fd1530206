/* The cases that a saved model cannot answer: those unlike its training cases, and those whose
 * class hangs on an unknown value. */
#include "packed.h"

#include "lib/profile/profile.h"

#include <foschia/learner.h>
#include <foschia/metrics.h>

#include <math.h>

static const profile_test *check_test(lua_State *L)
{
    static const char *const names[] = {"ranges", "distance", NULL};
    static const profile_test *const tests[] = {&profile_ranges, &profile_distance};
    return tests[luaL_checkoption(L, 1, NULL, names)];
}

static int fit_profile(lua_State *L)
{
    const profile_test *test = check_test(L);
    const fos_table *training = check_owned(L, 2, TABLE);
    luaL_argcheck(L, training->rows > 1, 2, "needs rows");
    fos_error error;
    json_t **state = push_json_owner(L);
    *state = test->fit(training, &error);
    if (!*state)
        raise_error(L, &error);
    push_json(L, *state);
    return 1;
}

static int find_outliers(lua_State *L)
{
    const profile_test *test = check_test(L);
    const fos_table *table = check_owned(L, 3, TABLE);
    const json_t *state = check_json(L, 2);
    profile_outlier *outliers = push_scratch(L, table->rows, sizeof *outliers);
    fos_error error;
    if (test->apply(state, table, outliers, &error))
        raise_error(L, &error);
    lua_newtable(L);
    for (size_t r = 0; r < table->rows; r++) {
        const char *names[PROFILE_FURTHEST];
        if (outliers[r].count == 0)
            continue;
        for (size_t i = 0; i < outliers[r].count; i++)
            names[i] = table->names[outliers[r].columns[i]];
        push_names(L, names, outliers[r].count);
        lua_rawseti(L, -2, (lua_Integer)r + 1);
    }
    return 1;
}

static int describe_pictures(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    luaL_argcheck(L, table->picture_side, 1, "has no pictures");
    fos_error error;
    fos_table **described = push_table_owner(L);
    *described = profile_describe_pictures(table, &error);
    if (!*described)
        raise_error(L, &error);
    return 1;
}

static int categories_in_use(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    size_t column = check_position(L, 2, table->columns), count = 0;
    fos_names all = table->categories[column];
    if (!all.items)
        return 0;
    const char *names[FOS_MAX_CATEGORIES] = {0};
    const double *values = fos_table_column(table, column);
    for (size_t r = 0; r < table->rows; r++)
        if (values[r] >= 0)
            names[(size_t)values[r]] = all.items[(size_t)values[r]];
    for (size_t i = 0; i < all.count; i++)
        if (names[i])
            names[count++] = names[i];
    push_names(L, names, count);
    return 1;
}

/* Flags a column's unknown values, by the fields of the table at `index`. */
static void flag_unknown(lua_State *L, int index, const fos_table *table, size_t column,
                         bool *unknown)
{
    int top = lua_gettop(L);
    lua_getfield(L, index, "may_be_missing");
    bool may_be_missing = lua_getfield(L, -1, table->names[column]) != LUA_TNIL;
    lua_getfield(L, index, "categories");
    fos_error error;
    if (lua_getfield(L, -1, table->names[column]) == LUA_TTABLE) {
        fos_names known = check_names(L, lua_gettop(L));
        fos_table **own = push_table_owner(L);
        *own = fos_table_take(table, NULL, 0, &column, 1, &error);
        if (!*own || fos_table_recode(*own, 0, known, &error))
            raise_error(L, &error);
        for (size_t r = 0; r < table->rows; r++)
            unknown[r] = (*own)->values[r] < 0;
    }
    for (size_t r = 0; r < table->rows && !may_be_missing; r++)
        unknown[r] |= isnan(fos_table_column(table, column)[r]) != 0;
    lua_settop(L, top);
}

static const bool *push_unknown(lua_State *L, const fos_table *table, int index)
{
    luaL_checktype(L, index, LUA_TTABLE);
    bool *unknown = push_memory(L, table->columns, table->rows * sizeof *unknown);
    for (size_t c = 0; c < table->columns; c++)
        flag_unknown(L, index, table, c, unknown + c * table->rows);
    return unknown;
}

static int find_unknown(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    const bool *unknown = push_unknown(L, table, 2);
    lua_newtable(L);
    for (size_t c = 0; c < table->columns; c++) {
        for (size_t r = 0; r < table->rows; r++) {
            if (!unknown[c * table->rows + r])
                continue;
            if (lua_rawgeti(L, -1, (lua_Integer)r + 1) == LUA_TNIL) {
                lua_pop(L, 1);
                lua_newtable(L);
            }
            lua_pushinteger(L, (lua_Integer)c + 1);
            lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
            lua_rawseti(L, -2, (lua_Integer)r + 1);
        }
    }
    return 1;
}

/* Pushes the class that wins even with its lower bound against the others' upper ones, 0 if no
 * class can score, or else false. Spoils `upper`. */
static void push_sure_winner(lua_State *L, const double *lower, double *upper, size_t classes)
{
    size_t winner = fos_winner(upper, classes);
    if (winner == classes) {
        lua_pushinteger(L, 0);
        return;
    }
    upper[winner] = lower[winner];
    if (fos_winner(upper, classes) == winner)
        lua_pushinteger(L, (lua_Integer)winner + 1);
    else
        lua_pushboolean(L, false);
}

static int sure_winners(lua_State *L)
{
    const fos_model *model = check_owned(L, 1, MODEL);
    const fos_table *table = check_owned(L, 2, TABLE);
    if (!model->methods->bound)
        return 0;
    const bool *unknown = push_unknown(L, table, 3);
    size_t classes = model->classes;
    double *lower = push_memory(L, table->rows, classes * sizeof *lower);
    double *upper = push_memory(L, table->rows, classes * sizeof *upper);
    fos_error error;
    if (model->methods->bound(model, table, unknown, lower, upper, &error))
        raise_error(L, &error);
    lua_createtable(L, (int)table->rows, 0);
    for (size_t r = 0; r < table->rows; r++) {
        push_sure_winner(L, lower + r * classes, upper + r * classes, classes);
        lua_rawseti(L, -2, (lua_Integer)r + 1);
    }
    return 1;
}

const luaL_Reg profile_functions[] = {{"fit_profile", fit_profile},
                                      {"find_outliers", find_outliers},
                                      {"describe_pictures", describe_pictures},
                                      {"categories_in_use", categories_in_use},
                                      {"find_unknown", find_unknown},
                                      {"sure_winners", sure_winners},
                                      {NULL, NULL}};
