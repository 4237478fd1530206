/* Perturbed copies of tables, and how far they lie from the original. */
#include "binding.h"
#include "lib/table/statistics.h"

#include <foschia/perturbation.h>

/* The share of a normal distribution within one standard deviation of its mean. */
#define ONE_DEVIATION 0.6827

static int perturbation_target(lua_State *L)
{
    const fos_perturbation *api = check_component(L, 1, "perturbation")->plugin->api;
    lua_pushstring(L, api->feature ? "features" : api->image || api->regrid ? "images" : "masks");
    return 1;
}

static const fos_table *check_alike(lua_State *L, int index, const fos_table *like)
{
    const fos_table *table = check_owned(L, index, TABLE);
    luaL_argcheck(L, table->columns == like->columns, index, "has other columns");
    return table;
}

/* A column's draws depend on its name and the seed alone, so they are the same for every model. */
static int perturb_features(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE), *training = check_alike(L, 2, table);
    uint64_t seed = (uint64_t)luaL_checkinteger(L, 4);
    const fos_component *perturbation = check_component(L, 3, "perturbation");
    const fos_perturbation *api = perturbation->plugin->api;
    luaL_argcheck(L, api->feature, 3, "needs images");
    for (size_t c = 0; c < table->columns; c++) {
        if (table->categories[c].items)
            continue;
        fos_random random = fos_random_start(fos_seed_derive(seed, table->names[c], 0));
        api->feature(perturbation->params, fos_table_column(table, c), table->rows,
                     fos_deviation_of(fos_table_column(training, c), training->rows), &random);
    }
    return 0;
}

static int paste_rows(lua_State *L)
{
    const fos_table *whole = check_owned(L, 1, TABLE), *part = check_alike(L, 3, whole);
    size_t first = check_position(L, 2, whole->rows);
    luaL_argcheck(L, part->rows <= whole->rows - first, 3, "has too many rows");
    fos_error error;
    fos_table **recoded = push_table_owner(L);
    *recoded = fos_table_take(part, NULL, 0, NULL, 0, &error);
    if (!*recoded)
        raise_error(L, &error);
    lua_toclose(L, -1);
    for (size_t c = 0; c < whole->columns; c++) {
        if (fos_table_recode(*recoded, c, whole->categories[c], &error))
            raise_error(L, &error);
        const double *from = fos_table_column(*recoded, c);
        for (size_t r = 0; r < part->rows; r++)
            fos_table_column(whole, c)[first + r] =
                whole->categories[c].items && from[r] < 0 ? NAN : from[r];
    }
    for (size_t r = 0; r < part->rows; r++)
        whole->is_copy[first + r] = true;
    return 0;
}

static int usual_changes(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE), *copy = check_alike(L, 2, table);
    luaL_argcheck(L, copy->rows == table->rows, 2, "has other rows");
    double *changes = push_memory(L, table->rows, sizeof *changes);
    lua_createtable(L, (int)table->columns, 0);
    for (size_t c = 0; c < table->columns; c++) {
        ptrdiff_t known = 0;
        for (size_t r = 0; !table->categories[c].items && r < table->rows; r++) {
            changes[known] = fabs(fos_table_column(copy, c)[r] - fos_table_column(table, c)[r]);
            known += isfinite(changes[known]) != 0;
        }
        ptrdiff_t rank = (ptrdiff_t)(ONE_DEVIATION * (double)known);
        fos_select_rank(changes, known, rank);
        lua_pushnumber(L, known ? changes[rank] : NAN);
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    return 1;
}

const luaL_Reg perturbation_functions[] = {{"perturbation_target", perturbation_target},
                                           {"perturb_features", perturb_features},
                                           {"paste_rows", paste_rows},
                                           {"usual_changes", usual_changes},
                                           {NULL, NULL}};
