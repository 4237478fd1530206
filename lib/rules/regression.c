/* Holds a rule base for a number, and estimates with it. */
#include "regression.h"

#include "evaluator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A tile's rules, fired and concluded. It lives as long as the tile and the evaluator. */
typedef struct pass {
    fos_evaluator *evaluator;
    fos_conclusion *rules;
    float *strength; /* of each row: the sum of the rules' weighted firings */
    fos_reduced reduced;
} pass;

static float *confined_inputs(const rulebase *base, const fos_view *view, fos_arena *arena)
{
    float *inputs = fos_arena_take(arena, output_of(base), view->length * sizeof *inputs);
    for (size_t v = 0; inputs && v < output_of(base); v++) {
        float low = view_place(base->axes[v], base->variables[v].low);
        float high = view_place(base->axes[v], base->variables[v].high);
        for (size_t i = v * view->length; i < (v + 1) * view->length; i++)
            inputs[i] = fos_min(fos_max(view->values[i], low), high);
    }
    return inputs;
}

static float strength_of(const fos_view *view, const fos_conclusion *rule, size_t row)
{
    const fos_set_layout *layout = &view->logic->layout;
    return rule->weight * fos_mean_of_planes(rule->firing, row, view->length, layout->planes,
                                             layout->plane_weight);
}

/* The caller frees the evaluator, after a failure too. */
static int run_tile(const rulebase *base, fos_table *tile, pass *made, fos_error *error)
{
    size_t count = base->model.size.rules;
    fos_arena *arena = &tile->arena;
    fos_fired *fired = FOS_TAKE(arena, fos_fired, count);
    made->rules = FOS_TAKE(arena, fos_conclusion, count);
    made->strength = FOS_TAKE(arena, float, tile->rows);
    const float **columns = FOS_TAKE(arena, const float *, base->model.size.slopes);
    if (arena->failed)
        return fos_fail_memory(error);
    made->evaluator = rulebase_fire(base, tile, fired, error);
    if (!made->evaluator)
        return -1;
    const fos_view *view = fos_evaluator_view(made->evaluator);
    const float *inputs = confined_inputs(base, view, arena);
    bool aggregates = fos_regression_aggregates(&base->logic);
    fos_processor *processor =
        aggregates ? NULL : fos_processor_new(&base->logic, view->length, count, arena);
    if (arena->failed)
        return fos_fail_memory(error);
    if (base->regression->are_hazards)
        fos_processor_add_up(processor);
    for (size_t r = 0; r < count; r++) {
        fos_conclusion *rule = &made->rules[r];
        *rule = base->regression->conclusions[r];
        rule->firing = fired[r].firing;
        rule->inputs = columns;
        for (size_t s = 0; s < rule->slope_count; s++)
            *columns++ = inputs + base->regression->lines[r].variables[s] * view->length;
        for (size_t row = 0; row < tile->rows; row++)
            made->strength[row] += strength_of(view, rule, row);
    }
    made->reduced = aggregates
                        ? regression_aggregate(base, view, made->rules, made->strength, arena)
                        : fos_processor_run(processor, made->rules, count, concludes_terms(base));
    return arena->failed ? fos_fail_memory(error) : 0;
}

static double width_of(fos_estimate estimate)
{
    return fabs(estimate.right - estimate.left);
}

static fos_estimate estimate_at(const rulebase *base, const pass *on, size_t row, bool is_known)
{
    const regression *own = base->regression;
    if (!is_known || on->strength[row] == 0)
        return (fos_estimate){own->mean, own->mean, own->mean, 1, false};
    fos_axis axis = base->axes[output_of(base)];
    fos_estimate made = {axis.origin + axis.unit * on->reduced.output[row],
                         axis.origin + axis.unit * on->reduced.left[row],
                         axis.origin + axis.unit * on->reduced.right[row], 1, true};
    if (own->usual_width > 0)
        made.doubt += own->width_share * (fmin(width_of(made) / own->usual_width, 1e12) - 1);
    return made;
}

/* `shares` is optional, and gains each rule's share of the firing on every row. */
static int run_table(const rulebase *base, const fos_table *table, fos_estimate *estimates,
                     double *shares, fos_error *error)
{
    int status = 0;
    for (size_t first = 0; first < table->rows && status == 0; first += RULEBASE_TILE) {
        pass on = {0};
        fos_table *tile = rulebase_tile(base, table, first, error);
        status = tile ? run_tile(base, tile, &on, error) : -1;
        for (size_t row = 0; status == 0 && row < tile->rows; row++) {
            bool is_known = output_of(base) == 0 || knows_a_value(tile, row);
            estimates[first + row] = estimate_at(base, &on, row, is_known);
            for (size_t r = 0; shares && on.strength[row] > 0 && r < base->model.size.rules; r++)
                shares[r] += strength_of(fos_evaluator_view(on.evaluator), &on.rules[r], row) /
                             (base->regression->are_hazards ? 1 : on.strength[row]);
        }
        fos_evaluator_free(on.evaluator);
        fos_table_free(tile);
    }
    return status;
}

static int estimate(const fos_model *model, const fos_table *table, fos_estimate *estimates,
                    fos_error *error)
{
    return run_table((const rulebase *)model, table, estimates, NULL, error);
}

static const fos_model_methods methods = {.estimate = estimate,
                                          .save = regression_save,
                                          .describe = regression_describe,
                                          .free = rulebase_free};

int regression_open(rulebase *base, fos_error *error)
{
    size_t rules = base->model.size.rules;
    regression made = {.lines = FOS_TAKE(&base->arena, line, rules),
                       .conclusions = FOS_TAKE(&base->arena, fos_conclusion, rules)};
    base->regression = FOS_TAKE(&base->arena, regression, 1);
    if (base->arena.failed)
        return fos_fail_memory(error);
    *base->regression = made;
    base->model.methods = &methods;
    return 0;
}

int regression_reserve(rulebase *base, size_t rule, size_t slopes, fos_error *error)
{
    base->regression->lines[rule].variables = FOS_TAKE(&base->arena, size_t, slopes);
    base->regression->lines[rule].slopes = FOS_TAKE(&base->arena, double, slopes);
    return base->arena.failed ? fos_fail_memory(error) : 0;
}

static int place_line(rulebase *base, const line *own, fos_conclusion *placed, fos_error *error)
{
    float *slopes = FOS_TAKE(&base->arena, float, own->count);
    if (!slopes)
        return fos_fail_memory(error);
    fos_axis output = base->axes[output_of(base)];
    double constant = own->constant - output.origin;
    for (size_t s = 0; s < own->count; s++) {
        const fos_axis *axis = &base->axes[own->variables[s]];
        double slope = own->slopes[s] * axis->unit / output.unit;
        if (!(fabs(slope) <= FARTHEST_ON_AXIS))
            return fos_fail(error, "the slope of '%s' is too steep",
                            base->names[own->variables[s]]);
        slopes[s] = (float)slope;
        constant += own->slopes[s] * axis->origin;
    }
    if (!(fabs(constant / output.unit) <= FARTHEST_ON_AXIS))
        return fos_fail(error, "its conclusion is too far from the output's origin");
    placed->ends[0] = (float)(constant / output.unit);
    placed->slopes = slopes;
    placed->slope_count = own->count;
    return 0;
}

int regression_close(rulebase *base, fos_error *error)
{
    fos_axis axis = base->axes[output_of(base)];
    if (!(concludes_terms(base) && fos_regression_aggregates(&base->logic)) &&
        fos_regression_check(&base->logic, error))
        return -1;
    if (!isfinite(fabs(axis.origin) + 2 * FARTHEST_ON_AXIS * axis.unit))
        return fos_fail(error, "the target is too large to compute with; rescale it");
    for (size_t r = 0; r < base->model.size.rules; r++) {
        fos_conclusion *placed = &base->regression->conclusions[r];
        placed->weight = base->weighed[r].weight;
        if (concludes_terms(base)
                ? regression_centroid(base, base->rules[r].consequent, placed->ends, error)
                : place_line(base, &base->regression->lines[r], placed, error))
            return fos_fail_at(error, "rule %zu", r + 1);
        if (base->regression->are_hazards && (concludes_terms(base) || placed->slope_count))
            return fos_fail(error, "rule %zu must conclude a constant, as it is of a hazard",
                            r + 1);
        base->model.size.slopes += placed->slope_count;
        base->model.size.parameters += placed->slope_count + (placed->weight != 1);
    }
    return 0;
}

const fos_conclusion *fos_regression_conclusions(const fos_model *model)
{
    return model->methods == &methods ? ((const rulebase *)model)->regression->conclusions : NULL;
}

static int measure_input_widths(rulebase *base, const fos_table *training, fos_error *error)
{
    fos_table *own = rulebase_take(base, training, NULL, 0, error);
    int status = own ? measure_inputs(&base->logic, own, base->input_widths, error) : -1;
    fos_table_free(own);
    return status;
}

/* The doubt is the least-squares line of the absolute error on the width, over the mean of that
 * error. So the width counts as far as it tells of the error, and doubts of different fits are on
 * one scale. Returns the mean squared error. */
static double fit_doubt(regression *own, const fos_estimate *estimates, const fos_table *training)
{
    double rows = (double)training->rows, width = 0, miss = 0, squares = 0;
    for (size_t r = 0; r < training->rows; r++) {
        double own_miss = fabs(estimates[r].value - training->target[r]);
        width += width_of(estimates[r]) / rows;
        miss += own_miss / rows;
        squares += own_miss * own_miss / rows;
    }
    double covariance = 0, variance = 0;
    for (size_t r = 0; r < training->rows && width > 0 && miss > 0; r++) {
        double excess = width_of(estimates[r]) / width - 1;
        covariance += excess * fabs(estimates[r].value - training->target[r]) / miss;
        variance += excess * excess;
    }
    own->usual_width = width;
    own->width_share = variance > 0 ? fmin(fmax(covariance / variance, 0), MOST_WIDTH_SHARE) : 0;
    return squares;
}

int fos_regression_measure(fos_model *model, const fos_table *training, double *squared_error,
                           fos_error *error)
{
    rulebase *base = (rulebase *)model;
    if (!training->target || training->rows == 0)
        return fos_fail(error, "rules for a number need training rows with a target");
    double rows = (double)training->rows, mean = 0;
    bool are_hazards = base->regression->are_hazards;
    for (size_t r = 0; r < training->rows && !are_hazards; r++)
        mean += training->target[r] / rows;
    base->regression->mean = mean;
    base->names[output_of(base)] =
        fos_arena_copy(&base->arena, are_hazards ? "risk" : training->target_name);

    fos_arena arena = {0};
    fos_estimate *estimates = FOS_TAKE(&arena, fos_estimate, training->rows);
    double *shares = FOS_TAKE(&arena, double, model->size.rules);
    int status = arena.failed || base->arena.failed ? fos_fail_memory(error)
                                                    : measure_input_widths(base, training, error);
    if (status == 0)
        status = run_table(base, training, estimates, shares, error);
    double squares =
        status == 0 && !are_hazards ? fit_doubt(base->regression, estimates, training) : NAN;
    for (size_t r = 0; status == 0 && r < model->size.rules; r++)
        base->weighed[r].support = (float)fmin(shares[r] / rows, 1);
    if (squared_error)
        *squared_error = squares;
    fos_arena_free(&arena);
    return status;
}
