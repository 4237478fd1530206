/* The parts of a study's statistics that are C. */
#include "packed.h"

#include <foschia/learner.h>

#include <math.h>

/* Influence is what each patient does to a metric. A study adds up a list of it for each fit and
 * metric, in the main state, which every other thread and rank waits for. */
static int add_influence(lua_State *L)
{
    any_list held = check_list(L, 1), terms = check_list(L, 2);
    double factor = luaL_checknumber(L, 3);
    luaL_argcheck(L, held.count == 0 || held.count == terms.count, 2, "another length");
    if (held.count == 0 && factor == 1 && terms.packed) {
        lua_settop(L, 2);
        return 1;
    }
    double *sums = push_scratch(L, terms.count, sizeof *sums);
    for (size_t i = 0; i < terms.count; i++)
        sums[i] = (held.count ? number_at(&held, i) : 0) + factor * number_at(&terms, i);
    push_packed_numbers(L, sums, sizeof *sums, terms.count);
    return 1;
}

static any_list push_list(lua_State *L, int lists, size_t position)
{
    lua_rawgeti(L, lists, (lua_Integer)position + 1);
    return check_list(L, -1);
}

/* Patients are taken in their order of first appearance, by Welford's updates. */
static int influence_variance(lua_State *L)
{
    size_t folds = check_list(L, 2).count, most = 0, patients = 0;
    luaL_checktype(L, 1, LUA_TTABLE);
    for (size_t f = 0; f < folds; f++, lua_pop(L, 1)) {
        any_list tested = push_list(L, 2, f);
        for (size_t i = 0; i < tested.count; i++) {
            size_t patient = position_at(&tested, i, INT32_MAX);
            most = patient < most ? most : patient + 1;
        }
    }
    uint32_t *place = push_scratch(L, most, sizeof *place); /* in `sums`, from 1 */
    double *sums = push_scratch(L, most, sizeof *sums);
    for (size_t f = 0; f < folds; f++, lua_pop(L, 2)) {
        any_list changes = push_list(L, 1, f), tested = push_list(L, 2, f);
        for (size_t i = 0; i < tested.count; i++) {
            uint32_t *own = &place[position_at(&tested, i, most)];
            *own = *own ? *own : (uint32_t)++patients;
            sums[*own - 1] += number_at(&changes, i);
        }
    }
    double count = 0, mean = 0, squares = 0;
    for (const double *sum = sums; sum < sums + patients; sum++)
        if (!isnan(*sum)) {
            double step = *sum - mean;
            mean += step / ++count;
            squares += step * (*sum - mean);
        }
    lua_pushnumber(L, count > 1 ? squares / (count - 1) : NAN);
    lua_pushinteger(L, (lua_Integer)count);
    return 2;
}

static int has_rare_class(lua_State *L)
{
    size_t classes;
    const double *rows = check_numbers(L, 1, &classes);
    lua_pushboolean(L, fos_has_rare_class(rows, classes));
    return 1;
}

const luaL_Reg influence_functions[] = {{"add_influence", add_influence},
                                        {"influence_variance", influence_variance},
                                        {"has_rare_class", has_rare_class},
                                        {NULL, NULL}};
