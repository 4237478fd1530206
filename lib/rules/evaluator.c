/* A rule's confidence in class c is its firing on that class over its firing on all rows. Rows are
 * ordered by class, so each such sum is one contiguous run, and is pooled with the firing. */
#include "evaluator.h"

#include "lib/table/statistics.h"

#include <foschia/learner.h>

#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

fos_logic fos_logic_of(fos_component set, fos_component inference)
{
    const fos_set *api = set.plugin->api;
    const fos_inference *method = inference.plugin->api;
    return (fos_logic){set, inference, api->layout(set.params),
                       method->uses_genes && method->uses_genes(inference.params)};
}

fos_condition fos_condition_of(const fos_logic *logic, const fos_partition *partitions,
                               size_t feature, size_t term, fos_relation relation)
{
    const fos_partition *partition = &partitions[feature];
    fos_condition condition = {.feature = (uint32_t)feature, .term = (uint16_t)term};
    if (partition->crisp)
        return condition;
    /* An end term has its shoulder already. */
    bool first = term == 0, last = term + 1 == partition->terms;
    if (!(relation == FOS_AT_MOST && first) && !(relation == FOS_AT_LEAST && last))
        condition.relation = (uint16_t)relation;
    fos_span span = {first || relation == FOS_AT_MOST ? -INFINITY : partition->cores[term - 1],
                     partition->cores[term],
                     last || relation == FOS_AT_LEAST ? INFINITY : partition->cores[term + 1]};
    const fos_set *set = logic->set.plugin->api;
    set->define(logic->set.params, span, partition->genes + term * logic->layout.genes,
                condition.points);
    return condition;
}

fos_evaluator *evaluator_on_axes(const fos_logic *logic, const fos_table *table,
                                 const fos_axis *axes, const json_t *class_weights,
                                 size_t max_rules, fos_error *error)
{
    double weights[FOS_MAX_CLASSES];
    if (table->classes && fos_weigh_classes(class_weights, table, weights, error))
        return NULL;
    fos_arena arena = {0};
    fos_evaluator *evaluator = FOS_TAKE(&arena, fos_evaluator, 1);
    laid_out rows = lay_out(logic, table, axes, weights, &arena);
    size_t length = rows.view.length, floats = length * logic->layout.planes;
    /* A search returns to its parents' terms and rules. Larger pools gain nothing: they no longer
     * fit the processor's cache. A finished rule base is fired only once. */
    size_t spare = axes ? 0 : 64;
    size_t terms = FOS_MAX_CONDITIONS + spare, firings = max_rules + spare;
    fos_evaluator made = {.rows = rows,
                          .floats = floats,
                          .input_widths = FOS_TAKE(&arena, double, table->columns),
                          .memberships = pool_new(&arena, terms, floats),
                          /* A firing is followed by its confidences, its total and the highest. */
                          .firings = pool_new(&arena, firings, floats + rows.segments + 2),
                          .fired = FOS_TAKE(&arena, fos_fired, max_rules),
                          .keys = FOS_TAKE(&arena, uint64_t, max_rules),
                          .scores = FOS_TAKE(&arena, float, length),
                          .best = FOS_TAKE(&arena, float, length),
                          .winner = FOS_TAKE(&arena, uint32_t, length)};
    if (arena.failed) {
        fos_arena_free(&arena);
        (void)fos_fail_memory(error);
        return NULL;
    }
    *evaluator = made;
    evaluator->arena = arena;
    return evaluator;
}

int measure_inputs(const fos_logic *logic, const fos_table *training, double *widths,
                   fos_error *error)
{
    const fos_set *set = logic->set.plugin->api;
    for (size_t f = 0; f < training->columns; f++) {
        widths[f] = 0;
        if (!set->input_width || training->categories[f].items)
            continue;
        double deviation = fos_deviation_of(fos_table_column(training, f), training->rows);
        if (set->input_width(logic->set.params, training->names[f], deviation, &widths[f], error))
            return -1;
    }
    return 0;
}

int fos_evaluator_measure_inputs(fos_evaluator *evaluator, const fos_table *whole, fos_error *error)
{
    return measure_inputs(evaluator->rows.view.logic, whole, evaluator->input_widths, error);
}

fos_evaluator *fos_evaluator_new(const fos_logic *logic, const fos_table *training,
                                 const json_t *class_weights, size_t max_rules, fos_error *error)
{
    if ((training->classes == 0 && !training->target) || training->rows == 0) {
        fos_error_set(error, "rules need training rows with classes");
        return NULL;
    }
    fos_evaluator *evaluator =
        evaluator_on_axes(logic, training, NULL, class_weights, max_rules, error);
    if (evaluator && fos_evaluator_measure_inputs(evaluator, training, error)) {
        fos_evaluator_free(evaluator);
        return NULL;
    }
    return evaluator;
}

void fos_evaluator_free(fos_evaluator *evaluator)
{
    if (evaluator)
        fos_arena_free(&evaluator->arena);
}

const fos_view *fos_evaluator_view(const fos_evaluator *evaluator)
{
    return &evaluator->rows.view;
}

size_t fos_evaluator_sorted(const fos_evaluator *evaluator, size_t feature, float *values)
{
    return view_sorted(&evaluator->rows, feature, values);
}

FOS_VECTORISED static void match_category(float category, const float *restrict values,
                                          size_t length, float *restrict memberships)
{
    for (size_t i = 0; i < length; i++)
        memberships[i] = values[i] == category ? 1 : 0;
}

static void clear_padding(const laid_out *rows, float *plane)
{
    const fos_view *view = &rows->view;
    for (size_t s = 0; s < rows->segments; s++)
        memset(plane + view->start[s] + view->count[s], 0,
               (fos_whole_lanes(view->count[s]) - view->count[s]) * sizeof *plane);
}

const float *fos_evaluator_membership(fos_evaluator *evaluator, const fos_condition *condition)
{
    bool found;
    float *planes =
        pool_take(&evaluator->memberships, XXH3_64bits(condition, sizeof *condition), &found);
    if (found)
        return planes;

    const laid_out *rows = &evaluator->rows;
    const fos_view *view = &rows->view;
    size_t feature = condition->feature, count = view->logic->layout.planes;
    const float *values = view->values + feature * view->length;
    bool crisp = view->table->categories[feature].items;
    fos_input input = fos_input_of(view_width(rows, feature, evaluator->input_widths[feature]));
    if (!crisp)
        fos_set_measure(view->logic->set, condition->points, input, values, view->length, planes);
    for (size_t p = 0; p < count; p++) {
        float *plane = planes + p * view->length;
        if (crisp)
            match_category(condition->term, values, view->length, plane);
        float unknown = count == 1 ? 0.5F : (float)(p % 2);
        for (size_t m = rows->missing_start[feature]; m < rows->missing_start[feature + 1]; m++)
            plane[rows->missing[m]] = unknown;
        clear_padding(rows, plane);
    }
    return planes;
}

FOS_VECTORISED static float sum(const float *values, size_t length)
{
    float lanes[FOS_LANES] = {0};
    for (size_t i = 0; i < length; i += FOS_LANES)
        FOS_EACH_LANE (l)
            lanes[l] += values[i + l];
    return fos_lanes_sum(lanes);
}

static void measure_confidence(const fos_view *view, const float *firing, float *confidence)
{
    const fos_set_layout *layout = &view->logic->layout;
    size_t classes = view->table->classes;
    float total = 0;
    for (size_t c = 0; c < classes; c++) {
        float sums[FOS_MAX_PLANES] = {0};
        for (size_t p = 0; p < layout->planes; p++)
            sums[p] =
                sum(firing + p * view->length + view->start[c], fos_whole_lanes(view->count[c]));
        confidence[c] =
            view->weight[c] * fos_mean_of_planes(sums, 0, 1, layout->planes, layout->plane_weight);
        total += confidence[c];
    }
    float highest = 0;
    for (size_t c = 0; c < classes && total > 0; c++)
        highest = fos_max(highest, confidence[c] /= total);
    confidence[classes] = total;
    confidence[classes + 1] = highest;
}

static void fire_everywhere(const fos_evaluator *evaluator, float *firing)
{
    for (size_t i = 0; i < evaluator->floats; i++)
        firing[i] = 1;
    for (size_t i = 0; i < evaluator->floats; i += evaluator->rows.view.length)
        clear_padding(&evaluator->rows, firing + i);
}

static uint64_t key_of(const fos_rule *rule)
{
    return XXH3_64bits(rule->conditions, rule->length * sizeof *rule->conditions);
}

static const float *firing_of(fos_evaluator *evaluator, const fos_rule *rule, uint64_t key)
{
    bool found;
    float *firing = pool_take(&evaluator->firings, key, &found);
    if (found)
        return firing;

    const float *memberships[FOS_MAX_CONDITIONS];
    for (size_t i = 0; i < rule->length; i++)
        memberships[i] = fos_evaluator_membership(evaluator, &rule->conditions[i]);
    const fos_component *inference = &evaluator->rows.view.logic->inference;
    const fos_inference *api = inference->plugin->api;
    if (rule->length > 0)
        api->fire(inference->params, memberships, rule->length, evaluator->floats, firing);
    else
        fire_everywhere(evaluator, firing);
    measure_confidence(&evaluator->rows.view, firing, firing + evaluator->floats);
    return firing;
}

const float *fos_evaluator_firing(fos_evaluator *evaluator, const fos_rule *rule)
{
    return firing_of(evaluator, rule, key_of(rule));
}

const uint64_t *fos_evaluator_keys(const fos_evaluator *evaluator)
{
    return evaluator->keys;
}

const fos_fired *fos_evaluator_fire(fos_evaluator *evaluator, const fos_rule *rules, size_t count)
{
    const fos_view *view = &evaluator->rows.view;
    const fos_inference *api = view->logic->inference.plugin->api;
    for (size_t r = 0; r < count; r++) {
        fos_fired *fired = &evaluator->fired[r];
        evaluator->keys[r] = key_of(&rules[r]);
        fired->firing = firing_of(evaluator, &rules[r], evaluator->keys[r]);
        fired->consequent = rules[r].consequent;
        fired->gene = rules[r].gene;
        fired->confidence = fired->firing + evaluator->floats;
        fired->support = fired->confidence[fired->consequent] *
                         fired->confidence[view->table->classes] / (float)view->table->rows;
        fired->weight = api->weigh(view->logic->inference.params, fired);
    }
    return evaluator->fired;
}

const float *fos_evaluator_scores(fos_evaluator *evaluator, const fos_fired *rules, size_t count,
                                  size_t class_index)
{
    const fos_logic *logic = evaluator->rows.view.logic;
    const fos_inference *api = logic->inference.plugin->api;
    api->combine(logic->inference.params, &logic->layout, rules, count, class_index,
                 evaluator->rows.view.length, evaluator->scores);
    return evaluator->scores;
}
