/* Karnik-Mendel type reduction. Every rule r gives a class its confidence y_r in that class,
 * whatever its own consequent. The class scores the midpoint of the least and the greatest of
 *
 *     sum(f_r y_r) / sum(f_r),  with each firing f_r between its bounds,
 *
 * or for type-1 sets that mean itself. Firings [0.25, 0.75] and [0.25, 0.5] with y = 0 and 1 give
 * [1/4, 2/3].
 *
 * The ends come from EIASC. For the least, start from the lower bounds and, in ascending order of
 * y, switch a rule to its upper bound while its y is not above the mean so far; for the greatest,
 * the mirror image. The order is the same for every row, so rows share a vector, and the test is
 * made without dividing. */
#include "common/conjunction.h"
#include "common/votes.h"

#include <string.h>

typedef struct settings {
    int conjunction;
} settings;

enum { BATCH = 512, TILE = 4 * FOS_LANES };

typedef enum end { LEAST, GREATEST, ENDS } end;

typedef struct ballot {
    const fos_fired *rules;
    size_t count, class_index, rows;
} ballot;

FOS_INLINE float value_of(const ballot *of, size_t rule)
{
    return unless_negligible(of->rules[rule].confidence[of->class_index]);
}

/* A rule's rank by y, and below it the rule's index. */
static uint64_t key_of(const ballot *of, end sought, size_t rule)
{
    float value = value_of(of, rule);
    uint32_t rank; /* floats of at least 0 are ordered as their bits are */
    memcpy(&rank, &value, sizeof rank);
    return (uint64_t)(sought == LEAST ? rank : ~rank) << 32 | rule;
}

typedef struct turn {
    uint64_t key;
    const float *firing;
    float value;
} turn;

/* The next rules in each end's order of switching. `combine` may not allocate, so a larger rule
 * base is sorted batch after batch. */
typedef struct batch {
    size_t count;
    turn turns[ENDS][BATCH];
} batch;

static size_t sort_from(const ballot *of, end sought, uint64_t first_key, turn *turns)
{
    size_t count = 0;
    for (size_t r = 0; r < of->count; r++) {
        uint64_t key = key_of(of, sought, r);
        if (key < first_key || (count == BATCH && key > turns[BATCH - 1].key))
            continue;
        size_t at = count < BATCH ? count++ : BATCH - 1;
        for (; at > 0 && turns[at - 1].key > key; at--)
            turns[at] = turns[at - 1];
        turns[at] = (turn){key, of->rules[r].firing, value_of(of, r)};
    }
    return count;
}

/* `before` is NULL for the first batch, and may be `next`. */
static void sort_batch(const ballot *of, const batch *before, batch *next)
{
    for (end sought = LEAST; sought < ENDS; sought++)
        next->count = sort_from(of, sought, before ? before->turns[sought][BATCH - 1].key + 1 : 0,
                                next->turns[sought]);
}

/* Lane loops side by side. A single loop would be merged with that over the rules, and not be
 * vectorised. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `i` is declared */
#define EACH_ROW(i, width)                                                                         \
    _Pragma("GCC unroll 4") for (size_t from = 0; from < (width); from += FOS_LANES)               \
        _Pragma("GCC unroll 1") for (size_t i = from; i < from + FOS_LANES; i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The numerator and the denominator of the mean, for up to TILE rows. */
typedef struct sums {
    float moment[TILE], mass[TILE];
} sums;

/* `at` is the first row's place in a firing. */
FOS_INLINE void add_up(const ballot *of, size_t at, size_t width, sums *restrict total)
{
    EACH_ROW (i, width)
        total->moment[i] = total->mass[i] = 0;
    for (size_t r = 0; r < of->count; r++) {
        const float *firing = of->rules[r].firing + at;
        float value = value_of(of, r);
        EACH_ROW (i, width) {
            total->moment[i] += firing[i] * value;
            total->mass[i] += firing[i];
        }
    }
}

FOS_INLINE void offer_switch(end sought, const turn *rule, size_t at, size_t rows, size_t width,
                             sums *restrict total)
{
    const float *lower = rule->firing + at, *upper = lower + rows;
    float value = rule->value;
    EACH_ROW (i, width) {
        float moment = total->moment[i], mass = total->mass[i], gap = upper[i] - lower[i];
        /* Equality switches too, which starts a row whose lower bounds are all 0. */
        bool switches = sought == LEAST ? value * mass <= moment : value * mass >= moment;
        gap = switches ? gap : 0;
        total->moment[i] = moment + gap * value;
        total->mass[i] = mass + gap;
    }
}

FOS_INLINE void divide(const sums *total, size_t width, float *restrict means)
{
    EACH_ROW (i, width)
        means[i] = total->moment[i] / (total->mass[i] > 0 ? total->mass[i] : 1);
}

/* Seeks both ends at once, since each step of one must wait for its last. */
FOS_INLINE void find_ends(const ballot *of, const batch *sorted, size_t at, size_t width,
                          const sums *lower, float *restrict ends)
{
    sums least, greatest;
    EACH_ROW (i, width) {
        least.moment[i] = greatest.moment[i] = lower->moment[i];
        least.mass[i] = greatest.mass[i] = lower->mass[i];
    }
    for (batch later;; sorted = &later) {
        for (size_t k = 0; k < sorted->count; k++) {
            offer_switch(LEAST, &sorted->turns[LEAST][k], at, of->rows, width, &least);
            offer_switch(GREATEST, &sorted->turns[GREATEST][k], at, of->rows, width, &greatest);
        }
        if (sorted->count < BATCH)
            break;
        sort_batch(of, sorted, &later);
    }
    divide(&least, width, ends);
    divide(&greatest, width, ends + TILE);
}

FOS_INLINE void score_tile(const ballot *of, const fos_set_layout *layout, size_t planes,
                           const batch *first, size_t row, size_t width, float *restrict scores)
{
    float ends[FOS_MAX_PLANES * TILE];
    sums lower;
    if (planes < 2) {
        add_up(of, row, width, &lower);
        divide(&lower, width, scores + row);
        return;
    }
    for (size_t p = 0; p < planes; p += 2) {
        add_up(of, p * of->rows + row, width, &lower);
        find_ends(of, first, p * of->rows + row, width, &lower, ends + p * TILE);
    }
    for (size_t i = 0; i < width; i += FOS_LANES)
        fos_means_of_planes(ends, i, TILE, planes, layout->plane_weight, scores + row + i);
}

FOS_INLINE void score_rows(const ballot *of, const fos_set_layout *layout, size_t planes,
                           float *restrict scores)
{
    batch first;
    if (planes > 1)
        sort_batch(of, NULL, &first);
    /* Constant widths, so that the sums stay in registers. */
    size_t row = 0;
    for (; row + TILE <= of->rows; row += TILE)
        score_tile(of, layout, planes, &first, row, TILE, scores);
    for (; row < of->rows; row += FOS_LANES)
        score_tile(of, layout, planes, &first, row, FOS_LANES, scores);
}

FOS_VECTORISED static void combine(const void *params, const fos_set_layout *layout,
                                   const fos_fired *rules, size_t count, size_t class_index,
                                   size_t rows, float *restrict scores)
{
    (void)params;
    ballot of = {rules, count, class_index, rows};
    FOS_WITH_PLANES(layout->planes, score_rows(&of, layout, planes, scores));
}

static const fos_param schema[] = {CONJUNCTION_PARAM(settings)};

static const fos_inference api = {
    .fire = conjunction_fire, .weigh = votes_certainty, .combine = combine};

static const fos_plugin plugin = {
    FOS_INFERENCE(&api),
    .name = "karnik_mendel",
    .summary = "Each class scores the type-reduced mean of all the rules' confidences in it",
    .methods = "inference by Karnik–Mendel type reduction",
    .templates = "inference/karnik_mendel",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
