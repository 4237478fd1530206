/* The range of each class's score while each rule fires anywhere between two bounds.
 *
 * The inference plugin scores some corners of that box: every firing at its lower bound, and for
 * each rule, the upper bound for the rules that are at least, or at most, as confident of the
 * class. These hold the extremes of any method that rises with every firing, and of a weighted mean
 * of confidences (Karnik and Mendel's switch points). */
#include "rulebase.h"

#include <math.h>
#include <string.h>

size_t rulebase_corners(const rulebase *base)
{
    return 2 * base->model.size.rules + 1;
}

bool rulebase_is_upper(const rulebase *base, size_t corner, size_t class_index, size_t rule)
{
    if (corner >= 2 * base->model.size.rules)
        return false;
    float own = base->weighed[rule].confidence[class_index];
    float other = base->weighed[corner / 2].confidence[class_index];
    return corner % 2 ? own >= other : own <= other;
}

/* Some rows of a table, with what is unknown in them. */
typedef struct tile {
    fos_evaluator *evaluator;
    const bool **unknown; /* of each variable: a flag for each row */
    size_t rows, floats;  /* the latter of all the planes of a condition or a rule */
    float *memberships;   /* room for a rule's */
} tile;

/* Fires a rule with `membership` in every condition on an unknown value. */
static void fire_with(const rulebase *base, const tile *on, const fos_rule *rule, float membership,
                      float *firing)
{
    const float *memberships[FOS_MAX_CONDITIONS];
    size_t length = fos_evaluator_view(on->evaluator)->length;
    for (size_t i = 0; i < rule->length; i++) {
        const fos_condition *condition = &rule->conditions[i];
        float *own = on->memberships + i * on->floats;
        memberships[i] = memcpy(own, fos_evaluator_membership(on->evaluator, condition),
                                on->floats * sizeof *own);
        for (float *plane = own; plane < own + on->floats; plane += length)
            for (size_t row = 0; row < on->rows; row++)
                plane[row] = on->unknown[condition->feature][row] ? membership : plane[row];
    }
    const fos_inference *api = base->logic.inference.plugin->api;
    api->fire(base->logic.inference.params, memberships, rule->length, on->floats, firing);
}

/* Widens each row's bounds on one class, which lie `stride` apart, to hold its score. */
static void widen(const float *scores, size_t rows, bool is_first, size_t stride, double *lower,
                  double *upper)
{
    for (size_t row = 0, at = 0; row < rows; row++, at += stride) {
        lower[at] = is_first || scores[row] < lower[at] ? scores[row] : lower[at];
        upper[at] = is_first || scores[row] > upper[at] ? scores[row] : upper[at];
    }
}

/* Puts a row's bounds on the scale of its probabilities. A class that may have no votes keeps the
 * lower bound 0, since the row may then be uncovered. */
static void sharpen(double sharpness, size_t classes, double *lower, double *upper)
{
    double most = 0;
    for (size_t c = 0; c < classes; c++)
        most = fmax(most, upper[c]);
    for (size_t c = 0; c < classes && most > 0; c++) {
        lower[c] = lower[c] > 0 ? exp(sharpness * (lower[c] - most)) : 0;
        upper[c] = exp(sharpness * (upper[c] - most));
    }
}

static int bound_tile(const rulebase *base, fos_table *taken, const bool **unknown, double *lower,
                      double *upper, fos_error *error)
{
    size_t rules = base->model.size.rules, classes = base->model.classes;
    size_t floats = fos_whole_lanes(taken->rows) * base->logic.layout.planes;
    fos_arena *arena = &taken->arena;
    fos_fired *fired = FOS_TAKE(arena, fos_fired, rules);
    float *firings = FOS_TAKE(arena, float, 2 * rules * floats);
    tile on = {NULL, unknown, taken->rows, floats,
               FOS_TAKE(arena, float, FOS_MAX_CONDITIONS *floats)};
    if (arena->failed)
        return fos_fail_memory(error);
    on.evaluator = rulebase_fire(base, taken, fired, error);
    if (!on.evaluator)
        return -1;
    for (size_t r = 0; r < rules; r++)
        for (size_t side = 0; side < 2 && base->rules[r].length > 0; side++)
            fire_with(base, &on, &base->rules[r], (float)side, firings + (2 * r + side) * floats);

    for (size_t c = 0; c < classes; c++) {
        for (size_t corner = 0; corner < rulebase_corners(base); corner++) {
            for (size_t r = 0; r < rules; r++)
                if (base->rules[r].length > 0)
                    fired[r].firing =
                        firings + (2 * r + rulebase_is_upper(base, corner, c, r)) * floats;
            widen(fos_evaluator_scores(on.evaluator, fired, rules, c), taken->rows, corner == 0,
                  classes, lower + c, upper + c);
        }
    }
    for (size_t row = 0; row < taken->rows && base->sharpness > 0; row++)
        sharpen(base->sharpness, classes, lower + row * classes, upper + row * classes);
    fos_evaluator_free(on.evaluator);
    return 0;
}

int rulebase_bound(const fos_model *model, const fos_table *table, const bool *unknown,
                   double *lower, double *upper, fos_error *error)
{
    const rulebase *base = (const rulebase *)model;
    size_t variables = model->size.features;
    fos_arena arena = {0};
    size_t *columns = FOS_TAKE(&arena, size_t, variables);
    const bool **flags = FOS_TAKE(&arena, const bool *, variables);
    int status = arena.failed ? fos_fail_memory(error)
                              : fos_table_find(table, base->names, variables, columns, error);
    for (size_t first = 0; first < table->rows && status == 0; first += RULEBASE_TILE) {
        for (size_t v = 0; v < variables; v++)
            flags[v] = unknown + columns[v] * table->rows + first;
        fos_table *taken = rulebase_tile(base, table, first, error);
        size_t at = first * model->classes;
        status = taken ? bound_tile(base, taken, flags, lower + at, upper + at, error) : -1;
        fos_table_free(taken);
    }
    fos_arena_free(&arena);
    return status;
}
