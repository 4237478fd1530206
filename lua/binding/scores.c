/* What a model of classes says of some rows, and how good that is. */
#include "packed.h"

#include "lib/metrics/probabilities.h"

#include <foschia/metrics.h>

#include <math.h>
#include <string.h>

typedef struct scores {
    size_t rows, classes;
    double values[];
} scores;

double *push_scores(lua_State *L, size_t rows, size_t classes)
{
    scores *made = push_block(L, SCORES, sizeof *made + rows * classes * sizeof(double));
    made->rows = rows;
    made->classes = classes;
    return made->values;
}

static int new_scores(lua_State *L)
{
    size_t classes = check_position(L, 1, FOS_MAX_CLASSES) + 1;
    size_t count;
    const double *values = check_numbers(L, 2, &count);
    luaL_argcheck(L, count % classes == 0, 2, "a score for each class of each row");
    memcpy(push_scores(L, count / classes, classes), values, count * sizeof *values);
    return 1;
}

static int scores_row(lua_State *L)
{
    const scores *all = check_owned(L, 1, SCORES);
    const double *row = all->values + check_position(L, 2, all->rows) * all->classes;
    size_t winner = fos_winner(row, all->classes);
    luaL_checkstack(L, (int)all->classes + 1, NULL);
    lua_pushinteger(L, winner == all->classes ? 0 : (lua_Integer)winner + 1);
    for (size_t c = 0; c < all->classes; c++)
        lua_pushnumber(L, row[c]);
    return (int)all->classes + 1;
}

static int scores_column(lua_State *L)
{
    const scores *all = check_owned(L, 1, SCORES);
    push_packed_numbers(L, all->values + check_position(L, 2, all->classes),
                        all->classes * sizeof(double), all->rows);
    return 1;
}

static item give_winner(const void *from, size_t row)
{
    const scores *all = from;
    size_t winner = fos_winner(all->values + row * all->classes, all->classes);
    return (item){INTEGER, .whole = winner == all->classes ? 0 : (lua_Integer)winner + 1};
}

static int scores_winners(lua_State *L)
{
    const scores *all = check_owned(L, 1, SCORES);
    return push_packed(L, all->rows, give_winner, all);
}

static int scores_overruled(lua_State *L)
{
    const scores *all = check_owned(L, 1, SCORES);
    luaL_checktype(L, 2, LUA_TTABLE);
    double *values = push_scores(L, all->rows, all->classes);
    memcpy(values, all->values, all->rows * all->classes * sizeof *values);
    for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) {
        double *row = values + check_position(L, -2, all->rows) * all->classes;
        memset(row, 0, all->classes * sizeof *row);
        if (lua_tointeger(L, -1) != 0)
            row[check_position(L, -1, all->classes)] = 1;
    }
    return 1;
}

static const fos_table *check_truth(lua_State *L, const scores *all)
{
    const fos_table *truth = check_owned(L, 2, TABLE);
    luaL_argcheck(L, truth->rows && truth->rows == all->rows && truth->classes == all->classes, 2,
                  "not the table that was scored");
    return truth;
}

static const char *const metric_names[FOS_METRIC_COUNT] = {
    [FOS_ACCURACY] = "accuracy",
    [FOS_BALANCED_ACCURACY] = "balanced_accuracy",
    [FOS_MACRO_F1] = "macro_f1",
    [FOS_MCC] = "mcc",
    [FOS_SENSITIVITY] = "sensitivity",
    [FOS_SPECIFICITY] = "specificity",
    [FOS_AUC] = "auc",
    [FOS_BRIER] = "brier",
};

static void push_metrics(lua_State *L, const fos_measures *measures)
{
    const fos_tally *tally = &measures->tally;
    lua_newtable(L);
    for (size_t m = 0; m < FOS_METRIC_COUNT; m++)
        set_number(L, metric_names[m], measures->metrics[m]);
    set_number(L, "uncovered", tally->uncovered / tally->total);
    lua_newtable(L);
    for (size_t c = 0; c < tally->classes; c++) {
        fos_class_metrics of_class = fos_tally_class(tally, c);
        lua_newtable(L);
        set_number(L, "precision", of_class.precision);
        set_number(L, "recall", of_class.recall);
        set_number(L, "f1", of_class.f1);
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    lua_setfield(L, -2, "of_class");
}

/* Of the winners alone, since the sort for the AUC costs more than the rest together. */
static int scores_tally(lua_State *L)
{
    const scores *all = check_owned(L, 1, SCORES);
    const fos_table *truth = check_truth(L, all);
    fos_measures measures;
    fos_tally_scores(&measures.tally, all->values, truth);
    fos_tally_metrics(&measures.tally, FOS_NO_POSITIVE, measures.metrics);
    measures.metrics[FOS_BRIER] = NAN;
    push_metrics(L, &measures);
    return 1;
}

static int scores_measure(lua_State *L)
{
    const scores *all = check_owned(L, 1, SCORES);
    const fos_table *truth = check_truth(L, all);
    size_t positive = lua_isnoneornil(L, 3) ? FOS_NO_POSITIVE : check_position(L, 3, all->classes);
    double *influence = push_scratch(L, all->rows, FOS_METRIC_COUNT * sizeof *influence);
    fos_measures measures;
    size_t groups;
    fos_error error;
    if (fos_measure(all->values, truth, positive, &measures, influence, &groups, &error))
        raise_error(L, &error);
    push_metrics(L, &measures);
    lua_newtable(L);
    for (size_t m = 0; m < FOS_METRIC_COUNT; m++) {
        push_packed_numbers(L, influence + m, sizeof(double[FOS_METRIC_COUNT]), groups);
        lua_setfield(L, -2, metric_names[m]);
    }
    return 2;
}

static int scores_forecasts(lua_State *L)
{
    const scores *all = check_owned(L, 1, SCORES);
    const fos_table *truth = check_truth(L, all);
    size_t positive = check_position(L, 3, all->classes);
    fos_forecast *forecasts = push_scratch(L, all->rows, sizeof *forecasts);
    size_t count = fos_forecasts(all->values, truth, positive, forecasts);
    lua_pushlstring(L, (const char *)forecasts, count * sizeof *forecasts);
    return 1;
}

static int scores_best_threshold(lua_State *L)
{
    const scores *all = check_owned(L, 1, SCORES);
    const fos_table *truth = check_truth(L, all);
    size_t positive = check_position(L, 3, all->classes);
    fos_forecast *forecasts = push_scratch(L, all->rows, sizeof *forecasts);
    double threshold =
        fos_youden_threshold(forecasts, fos_forecasts(all->values, truth, positive, forecasts));
    lua_pushnumber(L, threshold);
    return !isnan(threshold);
}

static int scores_at_threshold(lua_State *L)
{
    const scores *all = check_owned(L, 1, SCORES);
    size_t classes = all->classes, positive = check_position(L, 2, classes);
    double threshold = luaL_checknumber(L, 3), *values = push_scores(L, all->rows, classes);
    for (size_t at = 0; at < all->rows * classes; at += classes) {
        bool is_called = all->values[at + positive] > threshold;
        if (fos_winner(all->values + at, classes) < classes)
            values[at + (is_called ? positive : (positive + 1) % classes)] = 1;
    }
    return 1;
}

static int calibration_slope(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    size_t fits = lua_rawlen(L, 1), count = 0;
    size_t *ends = push_memory(L, fits, sizeof *ends);
    for (size_t f = 0; f < fits; f++, lua_pop(L, 1)) {
        luaL_argcheck(L, lua_rawgeti(L, 1, (lua_Integer)f + 1) == LUA_TSTRING, 1, "not forecasts");
        ends[f] = count += lua_rawlen(L, -1) / sizeof(fos_forecast);
    }
    fos_forecast *forecasts = push_scratch(L, count, sizeof *forecasts);
    bool any_varies = false;
    for (size_t f = 0, from = 0; f < fits; from = ends[f++], lua_pop(L, 1)) {
        lua_rawgeti(L, 1, (lua_Integer)f + 1);
        memcpy(forecasts + from, lua_tostring(L, -1), (ends[f] - from) * sizeof *forecasts);
        for (size_t i = from; i < ends[f]; i++)
            any_varies |= forecasts[i].score != forecasts[from].score;
    }
    /* Constant scores still differ between folds, and always against the test rows' shares. */
    fos_slope slope = fos_calibration_slope(forecasts, any_varies ? count : 0);
    lua_pushnumber(L, slope.value);
    lua_pushnumber(L, slope.variance);
    lua_pushinteger(L, (lua_Integer)slope.groups);
    return 3;
}

const luaL_Reg scores_methods[] = {{"row", scores_row},
                                   {"column", scores_column},
                                   {"winners", scores_winners},
                                   {"overruled", scores_overruled},
                                   {"tally", scores_tally},
                                   {"measure", scores_measure},
                                   {"forecasts", scores_forecasts},
                                   {"best_threshold", scores_best_threshold},
                                   {"at_threshold", scores_at_threshold},
                                   {NULL, NULL}};

const luaL_Reg score_functions[] = {
    {"new_scores", new_scores}, {"calibration_slope", calibration_slope}, {NULL, NULL}};
