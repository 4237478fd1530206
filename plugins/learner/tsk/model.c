#include "model.h"

#include <stdlib.h>

/* What the rules conclude in own units, with the default last. */
typedef struct listing {
    fos_rule rules[MOST_RULES];
    double constants[MOST_RULES];
    fos_slope slopes[MOST_SLOPES];
    size_t terms;
} listing;

static size_t position_of(const solution *found, size_t rule)
{
    return (rule ? rule : found->of.rule_count) - 1;
}

static int by_rule_then_feature(const void *first, const void *second)
{
    const fos_slope *a = first, *b = second;
    if (a->rule != b->rule)
        return a->rule < b->rule ? -1 : 1;
    return (a->feature > b->feature) - (a->feature < b->feature);
}

static void list_lines(const survey *known, const solution *found, listing *to)
{
    const standard *target = &known->target;
    for (size_t r = 0; r < found->of.rule_count; r++) {
        size_t at = position_of(found, r);
        to->rules[at].consequent = at;
        to->constants[at] = target->centre + target->spread * found->constants[r];
    }
    for (size_t s = 0; s < found->slope_count; s++) {
        const standard *scale = &known->features[found->kept[s].feature].scale;
        fos_slope *slope = &to->slopes[s];
        *slope = (fos_slope){position_of(found, found->kept[s].rule), found->kept[s].feature,
                             found->slopes[s] * target->spread / scale->spread};
        to->constants[slope->rule] -= slope->value * scale->centre;
    }
    qsort(to->slopes, found->slope_count, sizeof *to->slopes, by_rule_then_feature);
}

/* Numbers the terms that are in use by their cores. */
static void list_terms(const survey *known, const solution *found, listing *to)
{
    bool is_used[FOS_MAX_TERMS] = {0};
    size_t rank[FOS_MAX_TERMS] = {0};
    for (size_t r = 0; r < found->of.rule_count; r++)
        is_used[found->of.rules[r].term] = true;
    for (size_t t = 0; t < FOS_MAX_TERMS; t++) {
        if (!is_used[t])
            continue;
        const double *cores = found->constants;
        for (size_t other = 0; other < FOS_MAX_TERMS; other++)
            rank[t] += is_used[other] &&
                       (cores[other] < cores[t] || (cores[other] == cores[t] && other < t));
        to->constants[rank[t]] = known->target.centre + known->target.spread * cores[t];
        to->terms++;
    }
    for (size_t r = 0; r < found->of.rule_count; r++)
        to->rules[r].consequent = rank[to->rules[r].consequent];
}

fos_model *model_of(solver *on, const genome *found, fos_error *error)
{
    const survey *known = on->known;
    const solution *solved = solver_solve(on, found);
    listing listed = {0};
    genome_decode(found, known, on->view, &on->last);
    for (size_t r = 0; r < found->rule_count; r++)
        listed.rules[position_of(solved, r)] = on->last.rules[r];
    (on->most.output_terms ? list_terms : list_lines)(known, solved, &listed);
    fos_consequents consequents = {
        known->target_axis,  listed.constants, listed.terms, listed.slopes,
        solved->slope_count, known->ranges,    false};
    return fos_regression_new(on->evaluator, on->last.partitions, listed.rules, found->rule_count,
                              &consequents, error);
}
