/* What each condition, rule and class of a rule base makes of one case.
 *
 * A class's interval is the range of its score while each rule fires anywhere between its bounds.
 * The inference plugin scores the corners of that box as type-1 rows. */
#include "rulebase.h"

#include <foschia/vector.h>

static fos_degree degree_of(const float *planes, const fos_view *view)
{
    const fos_set_layout *layout = &view->logic->layout;
    fos_degree degree = {
        planes[0], planes[0],
        fos_mean_of_planes(planes, 0, view->length, layout->planes, layout->plane_weight)};
    for (size_t p = 1; p < layout->planes; p++) {
        degree.lower = fos_min(degree.lower, planes[p * view->length]);
        degree.upper = fos_max(degree.upper, planes[p * view->length]);
    }
    return degree;
}

/* Room for every rule's firing at each corner. */
typedef struct corners {
    size_t count;
    float *firings, *scores;
    fos_fired *fired;
} corners;

static void bound_score(const rulebase *base, const fos_degree *firings, size_t class_index,
                        const corners *at, fos_degree *score)
{
    size_t rules = base->model.size.rules;
    for (size_t r = 0; r < rules; r++) {
        float *firing = at->firings + r * at->count;
        for (size_t corner = 0; corner < at->count; corner++) {
            bool is_upper = rulebase_is_upper(base, corner, class_index, r);
            firing[corner] = is_upper ? firings[r].upper : firings[r].lower;
        }
        at->fired[r] = base->weighed[r];
        at->fired[r].firing = firing;
    }
    const fos_inference *api = base->logic.inference.plugin->api;
    const fos_set_layout type1 = {.planes = 1, .plane_weight = {1}};
    api->combine(base->logic.inference.params, &type1, at->fired, rules, class_index, at->count,
                 at->scores);
    score->lower = score->upper = score->mean;
    for (size_t corner = 0; corner < at->count; corner++) {
        score->lower = fos_min(score->lower, at->scores[corner]);
        score->upper = fos_max(score->upper, at->scores[corner]);
    }
}

static void fill(const rulebase *base, fos_evaluator *evaluator, const fos_fired *fired,
                 const corners *at, const fos_trace *trace)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    size_t rules = base->model.size.rules;
    fos_degree *membership = trace->memberships;
    for (size_t r = 0; r < rules; r++) {
        trace->firings[r] = degree_of(fired[r].firing, view);
        for (size_t i = 0; i < base->rules[r].length; i++)
            *membership++ =
                degree_of(fos_evaluator_membership(evaluator, &base->rules[r].conditions[i]), view);
    }
    for (size_t c = 0; c < base->model.classes; c++) {
        trace->scores[c].mean = *fos_evaluator_scores(evaluator, fired, rules, c);
        bound_score(base, trace->firings, c, at, &trace->scores[c]);
    }
}

int fos_rulebase_trace(const fos_model *model, const fos_table *table, size_t row,
                       const fos_trace *trace, fos_error *error)
{
    const rulebase *base = (const rulebase *)model;
    size_t rules = model->size.rules, count = fos_whole_lanes(rulebase_corners(base));
    fos_arena arena = {0};
    fos_fired *fired = FOS_TAKE(&arena, fos_fired, rules);
    corners at = {count, fos_arena_take(&arena, rules, count * sizeof(float)),
                  FOS_TAKE(&arena, float, count), FOS_TAKE(&arena, fos_fired, rules)};
    if (arena.failed)
        (void)fos_fail_memory(error);
    fos_table *own = arena.failed ? NULL : rulebase_take(base, table, &row, 1, error);
    fos_evaluator *evaluator = own ? rulebase_fire(base, own, fired, error) : NULL;
    int status = evaluator ? 0 : -1;
    if (evaluator)
        fill(base, evaluator, fired, &at, trace);
    fos_evaluator_free(evaluator);
    fos_table_free(own);
    fos_arena_free(&arena);
    return status;
}
