/* Each pair of planes is reduced on its own. The outputs and the ends of general type-2 rules are
 * the weighted means over those pairs. */
#include <foschia/regression.h>

#include <string.h>

/* The most that a reducer takes. */
#define FARTHEST 1e15F

/* Rows are reduced in tiles, so that the rules' columns stay in the first-level cache. */
enum { TILE = 16 * FOS_LANES };

struct fos_processor {
    const fos_set_layout *layout;
    const fos_reducer *reducer;
    const void *params;
    size_t length;
    float *firings, *lines; /* a tile of each rule: of both bounds, and of its conclusion */
    const float **lower, **upper, **left, **right;
    fos_reduced whole;
};

int fos_regression_check(const fos_logic *logic, fos_error *error)
{
    const fos_inference *api = logic->inference.plugin->api;
    if (api->reducer)
        return 0;
    if (api->imply)
        return fos_fail(error,
                        "inference.%s concludes a number only from written rules with an output's "
                        "terms. Use a method that has a type reducer",
                        logic->inference.plugin->name);
    return fos_fail(error,
                    "inference.%s scores classes, and cannot conclude a number. Use one that has "
                    "a type reducer",
                    logic->inference.plugin->name);
}

fos_processor *fos_processor_new(const fos_logic *logic, size_t length, size_t max_rules,
                                 fos_arena *arena)
{
    fos_processor *self = FOS_TAKE(arena, fos_processor, 1);
    fos_processor made = {.layout = &logic->layout,
                          .length = length,
                          .firings = fos_arena_take(arena, max_rules, sizeof(float[2][TILE])),
                          .lines = fos_arena_take(arena, max_rules, sizeof(float[TILE])),
                          .lower = FOS_TAKE(arena, const float *, max_rules),
                          .upper = FOS_TAKE(arena, const float *, max_rules),
                          .left = FOS_TAKE(arena, const float *, max_rules),
                          .right = FOS_TAKE(arena, const float *, max_rules),
                          .whole = {FOS_TAKE(arena, float, length), FOS_TAKE(arena, float, length),
                                    FOS_TAKE(arena, float, length)}};
    if (arena->failed)
        return NULL;
    const fos_inference *api = logic->inference.plugin->api;
    made.reducer = api->reducer(logic->inference.params, &made.params);
    *self = made;
    return self;
}

static void add_up(const void *params, const fos_reduction *of, fos_reduced to)
{
    (void)params;
    memset(to.left, 0, of->rows * sizeof *to.left);
    memset(to.right, 0, of->rows * sizeof *to.right);
    for (size_t r = 0; r < of->rules; r++) {
        const float *lower = fos_column(of->lower, r), *upper = fos_column(of->upper, r);
        float constant = fos_consequent(of, of->left, r, 0);
        for (size_t i = 0; i < of->rows; i++) {
            to.left[i] += fos_min(lower[i] * constant, upper[i] * constant);
            to.right[i] += fos_max(lower[i] * constant, upper[i] * constant);
        }
    }
    for (size_t i = 0; i < of->rows; i++)
        to.output[i] = (to.left[i] + to.right[i]) / 2;
}

void fos_processor_add_up(fos_processor *processor)
{
    static const fos_reducer adder = {.reduce = add_up, .has_interval = true};
    processor->reducer = &adder;
}

FOS_VECTORISED static void draw_line(const fos_conclusion *rule, size_t first, size_t rows,
                                     float *restrict line)
{
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        line[i] = rule->ends[0];
    for (size_t s = 0; s < rule->slope_count; s++) {
        const float *input = rule->inputs[s] + first, slope = rule->slopes[s];
        for (size_t i = 0; i < fos_whole_lanes(rows); i++)
            line[i] += slope * input[i];
    }
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        line[i] = fos_min(fos_max(line[i], -FARTHEST), FARTHEST);
}

FOS_VECTORISED static const float *weighed(const float *restrict firing, float weight, size_t rows,
                                           float *restrict room)
{
    if (weight == 1)
        return firing;
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        room[i] = weight * firing[i];
    return room;
}

typedef struct tile {
    const fos_conclusion *rules;
    size_t count, first, rows;
    bool are_terms, by_row;
} tile;

static void reduce_pair(fos_processor *self, const tile *at, size_t plane, fos_reduced to)
{
    bool is_type2 = self->layout->planes > 1, has_ends = is_type2 && at->are_terms;
    for (size_t r = 0; r < at->count; r++) {
        const fos_conclusion *rule = &at->rules[r];
        const float *firing = rule->firing + plane * self->length + at->first;
        float *room = self->firings + 2 * r * TILE;
        self->lower[r] = weighed(firing, rule->weight, at->rows, room);
        if (is_type2)
            self->upper[r] = weighed(firing + self->length, rule->weight, at->rows, room + TILE);
        self->left[r] = at->by_row ? self->lines + r * TILE : &rule->ends[has_ends ? plane : 0];
        self->right[r] = &rule->ends[plane + 1];
    }
    fos_reduction of = {.rules = at->count,
                        .rows = at->rows,
                        .lower = fos_columns_of(self->lower),
                        .upper = fos_columns_of(is_type2 ? self->upper : self->lower),
                        .left = fos_columns_of(self->left),
                        .right = fos_columns_of(has_ends ? self->right : self->left),
                        .by_row = at->by_row};
    self->reducer->reduce(self->params, &of, to);
    if (!self->reducer->has_interval) {
        memcpy(to.left, to.output, at->rows * sizeof *to.output);
        memcpy(to.right, to.output, at->rows * sizeof *to.output);
    }
}

/* A step from the first pair, which is the widest, so that equal pairs give their value exactly.
 * Where no rule fires in a narrower pair, the first stands in for it. */
static void add_pairs(fos_processor *self, const tile *at, fos_reduced to)
{
    enum { RESULTS = 3 };
    _Alignas(64) float first[RESULTS][TILE], own[RESULTS][TILE];
    float *const means[RESULTS] = {to.output, to.left, to.right};
    for (size_t k = 0; k < RESULTS; k++)
        memcpy(first[k], means[k], at->rows * sizeof(float));
    for (size_t plane = 2; plane < self->layout->planes; plane += 2) {
        reduce_pair(self, at, plane, (fos_reduced){own[0], own[1], own[2]});
        float weights[TILE] = {0}, weight = 2 * self->layout->plane_weight[plane];
        for (size_t r = 0; r < at->count; r++)
            for (size_t i = 0; i < at->rows; i++)
                weights[i] = self->upper[r][i] > 0 ? weight : weights[i];
        for (size_t k = 0; k < RESULTS; k++)
            for (size_t i = 0; i < at->rows; i++)
                means[k][i] += weights[i] * (own[k][i] - first[k][i]);
    }
}

fos_reduced fos_processor_run(fos_processor *processor, const fos_conclusion *rules, size_t count,
                              bool are_terms)
{
    tile at = {.rules = rules, .count = count, .are_terms = are_terms};
    for (size_t r = 0; r < count; r++)
        at.by_row |= rules[r].slope_count > 0;
    const fos_reduced whole = processor->whole;
    for (; at.first < processor->length; at.first += TILE) {
        at.rows = processor->length - at.first < TILE ? processor->length - at.first : TILE;
        for (size_t r = 0; at.by_row && r < count; r++)
            draw_line(&rules[r], at.first, at.rows, processor->lines + r * TILE);
        fos_reduced to = {whole.output + at.first, whole.left + at.first, whole.right + at.first};
        reduce_pair(processor, &at, 0, to);
        if (processor->layout->planes > 2)
            add_pairs(processor, &at, to);
    }
    return whole;
}
