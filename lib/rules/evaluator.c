/* A rule's confidence in class c is its firing on that class over its firing on all rows. Rows are
 * ordered by class, so each such sum is one contiguous run, and is pooled with the firing.
 *
 * A large table's memberships would not stay in the cache. So they are not kept: all the rules that
 * changed are fired on one block of rows after another, with the same bits. */
#include "evaluator.h"

#include "lib/table/statistics.h"

#include <foschia/learner.h>

#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LARGE_TABLE = 8192, BLOCK_FLOATS = 2048, SMALLEST_BLOCK = 256 };
enum { SPARE_SLOTS = 64, SPARE_FLOATS = 4 << 20 };

/* 0 if the table is fired whole. */
static size_t block_for(const laid_out *rows, size_t planes)
{
    size_t length = rows->view.length, block = fos_whole_lanes(BLOCK_FLOATS / planes);
    block = block > SMALLEST_BLOCK ? block : SMALLEST_BLOCK;
    return length >= LARGE_TABLE && length >= rows->segments * block ? block : 0;
}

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

static fos_evaluator *make_evaluator(const fos_logic *logic, const fos_table *table,
                                     const fos_axis *axes, const json_t *class_weights,
                                     size_t max_rules, bool is_for_search, fos_error *error)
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
    size_t planes = logic->layout.planes, block = block_for(&rows, planes);
    size_t spare = !is_for_search                        ? 0
                   : SPARE_SLOTS * floats > SPARE_FLOATS ? SPARE_FLOATS / floats
                                                         : SPARE_SLOTS;
    size_t terms = block ? 1 : FOS_MAX_CONDITIONS + spare, firings = max_rules + spare;
    fos_evaluator made = {
        .rows = rows,
        .floats = floats,
        .block = block,
        .in_blocks = block ? pool_new(&arena, FOS_MAX_CONDITIONS + SPARE_SLOTS / 2, block * planes)
                           : (pool){0},
        .stale = FOS_TAKE(&arena, stale_rule, max_rules + 1),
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

fos_evaluator *evaluator_on_axes(const fos_logic *logic, const fos_table *table,
                                 const fos_axis *axes, const json_t *class_weights,
                                 size_t max_rules, fos_error *error)
{
    return make_evaluator(logic, table, axes, class_weights, max_rules, false, error);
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
        make_evaluator(logic, training, NULL, class_weights, max_rules, true, error);
    if (evaluator && fos_evaluator_measure_inputs(evaluator, training, error)) {
        fos_evaluator_free(evaluator);
        return NULL;
    }
    return evaluator;
}

fos_evaluator *fos_evaluator_for_sample(const fos_evaluator *whole, const fos_table *sample,
                                        const json_t *class_weights, size_t max_rules,
                                        fos_error *error)
{
    const fos_view *view = &whole->rows.view;
    fos_evaluator *evaluator =
        make_evaluator(view->logic, sample, view->axes, class_weights, max_rules, true, error);
    if (evaluator)
        memcpy(evaluator->input_widths, whole->input_widths, sample->columns * sizeof(double));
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

/* Some rows of the view, in whole lanes: all of them, or a block within one segment. */
typedef struct range {
    size_t first, length;
    size_t segment, end_segment;
} range;

static range all_rows(const laid_out *rows)
{
    return (range){0, rows->view.length, 0, rows->segments};
}

static void clear_padding(const fos_view *view, range of, float *plane)
{
    for (size_t s = of.segment; s < of.end_segment; s++) {
        size_t padding = view->start[s] + view->count[s] - of.first;
        if (padding < of.length)
            memset(plane + padding, 0, (fos_whole_lanes(padding) - padding) * sizeof *plane);
    }
}

static void measure_memberships(const fos_evaluator *evaluator, const fos_condition *condition,
                                range of, float *planes)
{
    const laid_out *rows = &evaluator->rows;
    const fos_view *view = &rows->view;
    size_t feature = condition->feature, count = view->logic->layout.planes;
    const float *values = view->values + feature * view->length + of.first;
    bool crisp = view->table->categories[feature].items;
    fos_input input = fos_input_of(view_width(rows, feature, evaluator->input_widths[feature]));
    if (!crisp)
        fos_set_measure(view->logic->set, condition->points, input, values, of.length, planes);
    size_t gap = view_missing_from(rows, feature, of.first);
    size_t end = view_missing_from(rows, feature, of.first + of.length);
    for (size_t p = 0; p < count; p++) {
        float *plane = planes + p * of.length;
        if (crisp)
            match_category(condition->term, values, of.length, plane);
        float unknown = count == 1 ? 0.5F : (float)(p % 2);
        for (size_t m = gap; m < end; m++)
            plane[rows->missing[m] - of.first] = unknown;
        clear_padding(view, of, plane);
    }
}

static const float *memberships_in(fos_evaluator *evaluator, pool *kept,
                                   const fos_condition *condition, range of)
{
    bool found;
    float *planes = pool_take(kept, XXH3_64bits(condition, sizeof *condition) + of.first, &found);
    if (!found)
        measure_memberships(evaluator, condition, of, planes);
    return planes;
}

const float *fos_evaluator_membership(fos_evaluator *evaluator, const fos_condition *condition)
{
    return memberships_in(evaluator, &evaluator->memberships, condition,
                          all_rows(&evaluator->rows));
}

FOS_INLINE void add_lanes(const float *restrict values, size_t length, float *restrict lanes)
{
    for (size_t i = 0; i < length; i += FOS_LANES)
        FOS_EACH_LANE (l)
            lanes[l] += values[i + l];
}

/* Adds to the rule's sums. A segment that ends in the range gives its class's share. */
FOS_VECTORISED static void add_firing(const fos_view *view, range of, stale_rule *to)
{
    const fos_set_layout *layout = &view->logic->layout;
    float *confidence = to->firing + layout->planes * view->length;
    for (size_t c = of.segment; c < of.end_segment && view->table->classes; c++) {
        size_t start = view->start[c], end = start + fos_whole_lanes(view->count[c]);
        size_t first = start > of.first ? start : of.first;
        size_t last = end < of.first + of.length ? end : of.first + of.length;
        float sums[FOS_MAX_PLANES] = {0};
        for (size_t p = 0; p < layout->planes; p++) {
            float lanes[FOS_LANES] = {0};
            if (first > start)
                memcpy(lanes, to->lanes[p], sizeof lanes);
            add_lanes(to->firing + p * view->length + first, last - first, lanes);
            if (last < end)
                memcpy(to->lanes[p], lanes, sizeof lanes);
            else
                sums[p] = fos_lanes_sum(lanes);
        }
        confidence[c] =
            view->weight[c] * fos_mean_of_planes(sums, 0, 1, layout->planes, layout->plane_weight);
    }
}

static void share_out(float *confidence, size_t classes)
{
    float total = 0, highest = 0;
    for (size_t c = 0; c < classes; c++) {
        total += confidence[c];
        highest = fos_max(highest, confidence[c]);
    }
    for (size_t c = 0; c < classes && total > 0; c++)
        confidence[c] /= total;
    confidence[classes] = total;
    confidence[classes + 1] = total > 0 ? highest / total : 0;
}

static void fire_on(fos_evaluator *evaluator, pool *kept, range of, stale_rule *stale)
{
    const fos_view *view = &evaluator->rows.view;
    const fos_component *inference = &view->logic->inference;
    const fos_inference *api = inference->plugin->api;
    const float *memberships[FOS_MAX_CONDITIONS];
    size_t count = stale->rule->length;
    for (size_t i = 0; i < count; i++)
        memberships[i] = memberships_in(evaluator, kept, &stale->rule->conditions[i], of);
    for (size_t p = 0; p < view->logic->layout.planes; p++) {
        float *firing = stale->firing + p * view->length + of.first;
        if (count > 0) {
            api->fire(inference->params, memberships, count, of.length, firing);
        } else {
            for (size_t i = 0; i < of.length; i++)
                firing[i] = 1;
            clear_padding(view, of, firing);
        }
        for (size_t i = 0; i < count; i++)
            memberships[i] += of.length;
    }
    add_firing(view, of, stale);
}

static void fire_stale(fos_evaluator *evaluator, size_t count)
{
    const laid_out *rows = &evaluator->rows;
    stale_rule *stale = evaluator->stale;
    size_t block = evaluator->block;
    for (size_t r = 0; r < count && !block; r++)
        fire_on(evaluator, &evaluator->memberships, all_rows(rows), &stale[r]);
    for (size_t s = 0; s < rows->segments && block; s++) {
        size_t length = fos_whole_lanes(rows->view.count[s]);
        for (size_t r = 0; r < count && length == 0; r++)
            stale[r].firing[evaluator->floats + s] = 0;
        for (size_t done = 0; done < length; done += block) {
            range of = {rows->view.start[s] + done, length - done < block ? length - done : block,
                        s, s + 1};
            for (size_t r = 0; r < count; r++)
                fire_on(evaluator, &evaluator->in_blocks, of, &stale[r]);
        }
    }
    for (size_t r = 0; r < count; r++)
        share_out(stale[r].firing + evaluator->floats, rows->view.table->classes);
}

static uint64_t key_of(const fos_rule *rule)
{
    return XXH3_64bits(rule->conditions, rule->length * sizeof *rule->conditions);
}

/* Where the rule's firing is, or will be once the `*stale` rules, which it may join, have fired. */
static const float *find_firing(fos_evaluator *evaluator, const fos_rule *rule, uint64_t key,
                                size_t *stale)
{
    bool found;
    float *firing = pool_take(&evaluator->firings, key, &found);
    if (!found) {
        evaluator->stale[*stale].rule = rule;
        evaluator->stale[(*stale)++].firing = firing;
    }
    return firing;
}

const float *fos_evaluator_firing(fos_evaluator *evaluator, const fos_rule *rule)
{
    size_t stale = 0;
    const float *firing = find_firing(evaluator, rule, key_of(rule), &stale);
    if (stale)
        fire_stale(evaluator, stale);
    return firing;
}

const uint64_t *fos_evaluator_keys(const fos_evaluator *evaluator)
{
    return evaluator->keys;
}

const fos_fired *fos_evaluator_fire(fos_evaluator *evaluator, const fos_rule *rules, size_t count)
{
    const fos_view *view = &evaluator->rows.view;
    const fos_inference *api = view->logic->inference.plugin->api;
    size_t stale = 0;
    for (size_t r = 0; r < count; r++) {
        evaluator->keys[r] = key_of(&rules[r]);
        evaluator->fired[r].firing = find_firing(evaluator, &rules[r], evaluator->keys[r], &stale);
    }
    if (stale)
        fire_stale(evaluator, stale);
    for (size_t r = 0; r < count; r++) {
        fos_fired *fired = &evaluator->fired[r];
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
