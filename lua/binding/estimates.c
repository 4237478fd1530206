/* What a model of a number or of survival says of some rows, and how far that is from the truth. */
#include "packed.h"

#include "lib/metrics/concordance.h"
#include "lib/metrics/errors.h"

#include <foschia/learner.h>

#include <math.h>

typedef struct estimates {
    size_t rows;
    fos_estimate values[];
} estimates;

static const char *const metric_names[FOS_ERROR_METRICS] = {
    [FOS_RMSE] = "rmse", [FOS_MAE] = "mae", [FOS_R2] = "r2"};

fos_estimate *push_estimates(lua_State *L, size_t rows)
{
    estimates *made = push_block(L, ESTIMATES, sizeof *made + rows * sizeof(fos_estimate));
    made->rows = rows;
    return made->values;
}

static int estimates_row(lua_State *L)
{
    const estimates *all = check_owned(L, 1, ESTIMATES);
    const fos_estimate *own = &all->values[check_position(L, 2, all->rows)];
    lua_pushnumber(L, own->value);
    lua_pushboolean(L, own->is_covered);
    lua_pushnumber(L, own->doubt);
    lua_pushnumber(L, own->left);
    lua_pushnumber(L, own->right);
    return 5;
}

static int estimates_column(lua_State *L)
{
    static const char *const names[] = {"value", "doubt", "left", "right", NULL};
    const estimates *all = check_owned(L, 1, ESTIMATES);
    const fos_estimate *first = all->values;
    const double *starts[] = {&first->value, &first->doubt, &first->left, &first->right};
    push_packed_numbers(L, starts[luaL_checkoption(L, 2, NULL, names)], sizeof *first, all->rows);
    return 1;
}

/* The mean over each patient's covered cases, or over all of them if none is. */
static int estimates_pooled(lua_State *L)
{
    const estimates *all = check_owned(L, 1, ESTIMATES);
    luaL_checktype(L, 2, LUA_TTABLE);
    size_t patients = lua_rawlen(L, 2);
    fos_estimate *pooled = push_estimates(L, patients);
    for (fos_estimate *to = pooled; to < pooled + patients; to++) {
        size_t count, covered = 0;
        lua_rawgeti(L, 2, to - pooled + 1);
        const size_t *rows = check_positions(L, lua_gettop(L), all->rows, &count);
        for (size_t i = 0; i < count; i++)
            covered += all->values[rows[i]].is_covered;
        to->is_covered = covered > 0;
        for (size_t i = 0; i < count; i++) {
            const fos_estimate *own = &all->values[rows[i]];
            double weight = covered ? own->is_covered / (double)covered : 1 / (double)count;
            to->value += weight * own->value;
            to->left += weight * own->left;
            to->right += weight * own->right;
            to->doubt += weight * own->doubt;
        }
        lua_pop(L, 2);
    }
    return 1;
}

static const fos_table *check_truth(lua_State *L, const estimates *all)
{
    const fos_table *truth = check_owned(L, 2, TABLE);
    luaL_argcheck(L, truth->target && truth->rows && truth->rows == all->rows, 2,
                  "not the table that was estimated");
    return truth;
}

static fos_error_sums push_metrics(lua_State *L, const estimates *all, const fos_table *truth,
                                   double *metrics)
{
    fos_error_sums sums = {0};
    double uncovered = 0;
    for (size_t r = 0; r < all->rows; r++) {
        fos_errors_add(&sums, all->values[r].value, truth->target[r], truth->target[0]);
        uncovered += !all->values[r].is_covered;
    }
    fos_errors_without(sums, (fos_error_sums){0}, metrics);
    lua_newtable(L);
    for (size_t m = 0; m < FOS_ERROR_METRICS; m++)
        set_number(L, metric_names[m], metrics[m]);
    set_number(L, "uncovered", uncovered / sums.rows);
    return sums;
}

/* Pushes the metrics, and then their influence. */
static int push_concordance(lua_State *L, const fos_table *truth, const double *risks,
                            size_t uncovered)
{
    double *changes = push_scratch(L, truth->rows, sizeof *changes);
    fos_concordance found;
    fos_error error;
    if (fos_concordance_of(truth, risks, &found, changes, &error))
        raise_error(L, &error);
    lua_newtable(L);
    set_number(L, "c_index", found.c);
    set_number(L, "pairs", found.pairs);
    set_number(L, "uncovered", (double)uncovered / (double)truth->rows);
    lua_newtable(L);
    push_packed_numbers(L, changes, sizeof *changes, found.groups);
    lua_setfield(L, -2, "c_index");
    return 2;
}

static int measure_risks(lua_State *L, const estimates *all, const fos_table *truth)
{
    double *risks = push_scratch(L, all->rows, sizeof *risks);
    size_t uncovered = 0;
    for (size_t r = 0; r < all->rows; r++) {
        risks[r] = all->values[r].value;
        uncovered += !all->values[r].is_covered;
    }
    return push_concordance(L, truth, risks, uncovered);
}

static int concordance(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    luaL_argcheck(L, table->event && table->rows, 1, "needs rows with events");
    return push_concordance(L, table, fos_table_column(table, check_position(L, 2, table->columns)),
                            0);
}

static int estimates_tally(lua_State *L)
{
    const estimates *all = check_owned(L, 1, ESTIMATES);
    const fos_table *truth = check_truth(L, all);
    double metrics[FOS_ERROR_METRICS];
    if (truth->event) {
        measure_risks(L, all, truth);
        lua_pop(L, 1);
    } else {
        push_metrics(L, all, truth, metrics);
    }
    return 1;
}

/* Returns how many groups there are. They come in order of first appearance. */
static size_t add_by_group(lua_State *L, const estimates *all, const fos_table *truth,
                           fos_error_sums *of_group)
{
    size_t groups = 0;
    lua_newtable(L);
    for (size_t r = 0; r < all->rows; r++) {
        bool is_new = lua_rawgeti(L, -1, truth->group[r]) == LUA_TNIL;
        size_t group = is_new ? groups++ : (size_t)lua_tointeger(L, -1);
        lua_pop(L, 1);
        lua_pushinteger(L, (lua_Integer)group);
        lua_rawseti(L, -2, truth->group[r]);
        fos_errors_add(&of_group[group], all->values[r].value, truth->target[r], truth->target[0]);
    }
    lua_pop(L, 1);
    return groups;
}

static int estimates_measure(lua_State *L)
{
    const estimates *all = check_owned(L, 1, ESTIMATES);
    const fos_table *truth = check_truth(L, all);
    if (truth->event)
        return measure_risks(L, all, truth);
    fos_error_sums *of_group = push_scratch(L, all->rows, sizeof *of_group);
    size_t groups = add_by_group(L, all, truth, of_group);
    double *changes = push_scratch(L, groups, sizeof(double[FOS_ERROR_METRICS]));
    double metrics[FOS_ERROR_METRICS], without[FOS_ERROR_METRICS];
    fos_error_sums sums = push_metrics(L, all, truth, metrics);
    for (size_t g = 0; g < groups; g++) {
        fos_errors_without(sums, of_group[g], without);
        for (size_t m = 0; m < FOS_ERROR_METRICS; m++)
            changes[m * groups + g] =
                isfinite(without[m] - metrics[m]) ? without[m] - metrics[m] : 0;
    }
    lua_newtable(L);
    for (size_t m = 0; m < FOS_ERROR_METRICS; m++) {
        push_packed_numbers(L, changes + m * groups, sizeof *changes, groups);
        lua_setfield(L, -2, metric_names[m]);
    }
    return 2;
}

const luaL_Reg estimates_functions[] = {{"concordance", concordance}, {NULL, NULL}};

const luaL_Reg estimates_methods[] = {{"row", estimates_row},         {"column", estimates_column},
                                      {"pooled", estimates_pooled},   {"tally", estimates_tally},
                                      {"measure", estimates_measure}, {NULL, NULL}};
