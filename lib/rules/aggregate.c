/* Mamdani's own output (Mamdani and Assilian 1975): each rule's firing implies its term, the
 * implied terms are aggregated, and the answer is the centroid of that. It is sampled at the
 * middles of equal steps along the output's range. Each bound of a type-2 set has its own
 * aggregate, and the centroid between them is an interval, whose middle is the answer. */
#include "regression.h"

#include "view.h"

#include <math.h>
#include <string.h>

typedef struct sampled {
    size_t count, length; /* of the places, and that in whole lanes */
    float *places;
    float *terms;      /* every plane of each term */
    float *aggregates; /* every plane, of one row */
} sampled;

bool fos_regression_aggregates(const fos_logic *logic)
{
    const fos_inference *api = logic->inference.plugin->api;
    return api->imply && api->places;
}

static sampled sample_terms(const rulebase *base, fos_arena *arena)
{
    const fos_inference *api = base->logic.inference.plugin->api;
    const variable *output = &base->variables[output_of(base)];
    size_t count = api->places(base->logic.inference.params), length = fos_whole_lanes(count);
    size_t stride = base->logic.layout.planes * length;
    sampled made = {count, length, FOS_TAKE(arena, float, length),
                    fos_arena_take(arena, output->count, stride * sizeof(float)),
                    FOS_TAKE(arena, float, stride)};
    fos_axis axis = base->axes[output_of(base)];
    double step = (output->high - output->low) / (double)count;
    for (size_t i = 0; i < count && !arena->failed; i++)
        made.places[i] = view_place(axis, output->low + step * ((double)i + 0.5));
    for (size_t t = 0; t < output->count && !arena->failed; t++) {
        float points[FOS_MAX_POINTS] = {0};
        rulebase_place_term(base, output_of(base), t, points);
        fos_set_measure(base->logic.set, points, fos_input_of(0), made.places, length,
                        made.terms + t * stride);
    }
    return made;
}

static void aggregate_row(const rulebase *base, const fos_view *view, const fos_conclusion *rules,
                          size_t row, const sampled *at)
{
    const fos_inference *api = base->logic.inference.plugin->api;
    size_t planes = base->logic.layout.planes;
    memset(at->aggregates, 0, planes * at->length * sizeof(float));
    for (size_t r = 0; r < base->model.size.rules; r++)
        for (size_t p = 0; p < planes; p++) {
            float firing = rules[r].weight * rules[r].firing[p * view->length + row];
            const float *implied =
                at->terms + (base->rules[r].consequent * planes + p) * at->length;
            if (firing > 0)
                api->imply(base->logic.inference.params, firing, implied, at->length,
                           at->aggregates + p * at->length);
        }
}

/* The weighted mean over the pairs of planes that have any area; NaN if none has. */
static float end_of(const fos_set_layout *layout, const sampled *at, bool is_left)
{
    double sum = 0, total = 0;
    for (size_t p = 0; p < layout->planes; p += 2) {
        const float *lower = at->aggregates + p * at->length;
        const float *upper = layout->planes > 1 ? lower + at->length : lower;
        double end = centroid_end(at->places, at->count, lower, upper, is_left);
        sum += isnan(end) ? 0 : layout->plane_weight[p] * end;
        total += isnan(end) ? 0 : layout->plane_weight[p];
    }
    return total > 0 ? (float)(sum / total) : NAN;
}

fos_reduced regression_aggregate(const rulebase *base, const fos_view *view,
                                 const fos_conclusion *rules, float *strength, fos_arena *arena)
{
    const fos_set_layout *layout = &base->logic.layout;
    size_t rows = view->table->rows;
    fos_reduced to = {FOS_TAKE(arena, float, rows), FOS_TAKE(arena, float, rows),
                      FOS_TAKE(arena, float, rows)};
    sampled at = sample_terms(base, arena);
    for (size_t row = 0; row < rows && !arena->failed; row++) {
        aggregate_row(base, view, rules, row, &at);
        to.left[row] = end_of(layout, &at, true);
        to.right[row] = layout->planes > 1 ? end_of(layout, &at, false) : to.left[row];
        to.output[row] = to.left[row] + 0.5F * (to.right[row] - to.left[row]);
        if (isnan(to.output[row]))
            strength[row] = 0;
    }
    return to;
}
