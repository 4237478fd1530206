/* Turns a learner's rules and consequents into a rule base for a number. */
#include "regression.h"

#include <math.h>
#include <string.h>

/* In steps between cores: how far the output's range reaches past the outer ones. The tails of the
 * widest Gaussian term have died out by then. */
#define MARGIN 4

/* Each term is symmetrical and has no shoulder, so its centroid is centred on its core. */
static int add_terms(rulebase *base, const fos_consequents *given, fos_error *error)
{
    const fos_set *set = base->logic.set.plugin->api;
    const double *cores = given->constants;
    size_t index = output_of(base), last = given->terms - 1;
    double step = fmax((cores[last] - cores[0]) / fmax((double)last, 1), given->axis.unit / 64);
    base->variables[index].low = cores[0] - MARGIN * step;
    base->variables[index].high = cores[last] + MARGIN * step;
    for (size_t t = 0; t <= last; t++) {
        char text[TERM_NAME_SIZE];
        fos_condition unit = {.term = (uint16_t)t};
        set->define(base->logic.set.params, (fos_span){-1, 0, 1}, base->logic.layout.first_genes,
                    unit.points);
        term *added = rulebase_add_term(base, index, term_name(&unit, given->terms, text));
        if (!added)
            return fos_fail_memory(error);
        for (size_t p = 0; p < base->logic.layout.points; p++)
            added->points[p] = cores[t] + step * unit.points[p];
    }
    return 0;
}

static int add_line(rulebase *base, size_t rule, const fos_consequents *given,
                    const uint32_t *number, fos_error *error)
{
    if (regression_reserve(base, rule, given->slope_count, error))
        return -1;
    line *own = &base->regression->lines[rule];
    own->constant = given->constants[base->rules[rule].consequent];
    for (const fos_slope *slope = given->slopes; slope < given->slopes + given->slope_count;
         slope++) {
        if (slope->rule != rule)
            continue;
        size_t index = own->variables[own->count] = number[slope->feature] - 1;
        own->slopes[own->count++] = slope->value;
        base->variables[index].low = given->ranges[slope->feature].low;
        base->variables[index].high = given->ranges[slope->feature].high;
    }
    return 0;
}

static int conclude(rulebase *base, const char *name, const fos_consequents *given,
                    const uint32_t *number, fos_error *error)
{
    variable output = {.parameters = given->terms * base->logic.layout.parameters};
    if (regression_open(base, error) ||
        rulebase_set_variable(base, output_of(base), name, given->axis, output, given->terms,
                              error) ||
        (given->terms && add_terms(base, given, error)))
        return -1;
    base->regression->are_hazards = given->are_hazards;
    for (size_t r = 0; r < base->model.size.rules; r++)
        if (!given->terms && add_line(base, r, given, number, error))
            return -1;
    return regression_close(base, error);
}

fos_model *fos_regression_new(fos_evaluator *evaluator, const fos_partition *partitions,
                              const fos_rule *rules, size_t count,
                              const fos_consequents *consequents, fos_error *error)
{
    const fos_table *table = fos_evaluator_view(evaluator)->table;
    fos_arena scratch = {0};
    uint32_t *number = FOS_TAKE(&scratch, uint32_t, table->columns);
    if (!number) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    for (size_t s = 0; s < consequents->slope_count; s++)
        number[consequents->slopes[s].feature] = 1;
    rulebase *base = rulebase_snapshot(evaluator, partitions, rules, count, number, error);
    if (base && conclude(base, table->target_name, consequents, number, error)) {
        rulebase_free(&base->model);
        base = NULL;
    }
    fos_arena_free(&scratch);
    return (fos_model *)base;
}
