/* Consequents that are the same on every row are sorted once, and the ends come from EIASC. For the
 * least, start from the lower bounds and, in ascending order of y, switch a rule to its upper bound
 * while its y is not above the mean so far; for the greatest, the mirror image. Rows share a
 * vector, and the test is made without dividing.
 *
 * Consequents that differ from row to row have no common order. They take Karnik and Mendel's own
 * iteration, which needs none: switch every rule by the last mean, until that no longer moves. */
#include "switch_points.h"

#include "means.h"

#include <string.h>

enum { BATCH = 512, ENDS = 2 };

/* A rule's rank by y, and below it the rule's index. */
static uint64_t key_of(float value, side sought, size_t rule)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t rank = bits >> 31 ? ~bits : bits | UINT32_C(1) << 31;
    return (uint64_t)(sought == LEFT ? rank : ~rank) << 32 | rule;
}

typedef struct turn {
    uint64_t key;
    const float *lower, *upper;
    float value;
} turn;

/* The next rules in each end's order of switching. A reducer may not allocate, so a larger rule
 * base is sorted batch after batch. */
typedef struct batch {
    size_t count;
    turn turns[ENDS][BATCH];
} batch;

static size_t sort_from(const fos_reduction *of, side sought, uint64_t first_key, turn *turns)
{
    size_t count = 0;
    for (size_t r = 0; r < of->rules; r++) {
        float value = fixed_consequent(of, sought, r);
        uint64_t key = key_of(value, sought, r);
        if (key < first_key || (count == BATCH && key > turns[BATCH - 1].key))
            continue;
        size_t at = count < BATCH ? count++ : BATCH - 1;
        for (; at > 0 && turns[at - 1].key > key; at--)
            turns[at] = turns[at - 1];
        turns[at] = (turn){key, fos_column(of->lower, r), fos_column(of->upper, r), value};
    }
    return count;
}

/* `before` is NULL for the first batch, and may be `next`. */
static void sort_batch(const fos_reduction *of, const batch *before, batch *next)
{
    for (side sought = LEFT; sought <= RIGHT; sought++)
        next->count = sort_from(of, sought, before ? before->turns[sought][BATCH - 1].key + 1 : 0,
                                next->turns[sought]);
}

FOS_INLINE void offer_switch(tile at, side sought, const turn *rule, sums *restrict total)
{
    const float *lower = rule->lower + at.row, *upper = rule->upper + at.row;
    float value = rule->value;
    EACH_ROW (i, at) {
        float moment = total->moment[i], mass = total->mass[i], gap = upper[i] - lower[i];
        /* Equality switches too, which starts a row whose lower bounds are all 0. */
        bool switches = sought == LEFT ? value * mass <= moment : value * mass >= moment;
        gap = switches ? gap : 0;
        total->moment[i] = moment + gap * value;
        total->mass[i] = mass + gap;
    }
}

/* Seeks both ends at once, since each step of one must wait for its last. */
FOS_INLINE void switch_in_order(tile at, const batch *sorted, sums *restrict least,
                                sums *restrict greatest)
{
    for (batch later;; sorted = &later) {
        for (size_t k = 0; k < sorted->count; k++) {
            offer_switch(at, LEFT, &sorted->turns[LEFT][k], least);
            offer_switch(at, RIGHT, &sorted->turns[RIGHT][k], greatest);
        }
        if (sorted->count < BATCH)
            break;
        sort_batch(at.of, sorted, &later);
    }
}

/* Sums about the last mean, so that a rule which all but decides it is told from it exactly. */
FOS_INLINE void switch_by_mean(tile at, side sought, const float *means, sums *restrict step)
{
    EACH_ROW (i, at)
        step->moment[i] = step->mass[i] = 0;
    for (size_t r = 0; r < at.of->rules; r++) {
        strip rule = strip_of(at, sought, r);
        EACH_ROW (i, at) {
            float excess = consequent_at(at, rule, i) - means[i];
            float lower = rule.lower[i], upper = rule.upper[i];
            float firing = (sought == LEFT ? excess < 0 : excess > 0) ? upper : lower;
            step->moment[i] += firing * excess;
            step->mass[i] += firing;
        }
    }
}

FOS_INLINE void iterate(tile at, side sought, const sums *lower, float *restrict means)
{
    sums upper, step;
    add_up(at, UPPER, sought, &upper);
    EACH_ROW (i, at)
        means[i] = mean_at(&upper, i);
    /* A step switches a rule, or mends the rounding of the step before. */
    for (size_t steps = 0, moving = 1; moving && steps < 2 * at.of->rules + 2; steps++) {
        switch_by_mean(at, sought, means, &step);
        uint32_t moved = 0;
        EACH_ROW (i, at) {
            float last = means[i], next = last + mean_at(&step, i);
            uint32_t moves =
                (sought == LEFT ? next < last : next > last) & (lower->mass[i] < upper.mass[i]);
            means[i] = moves ? next : last;
            moved |= moves;
        }
        moving = moved;
    }
}

typedef struct plan {
    bool is_type1, has_points; /* the firings, and the consequents, have one column for both ends */
    batch sorted;
} plan;

FOS_INLINE void reduce_tile(tile at, const plan *how, float *restrict output, float *restrict left,
                            float *restrict right)
{
    sums least, greatest;
    add_up(at, LOWER, LEFT, &least);
    if (how->has_points)
        EACH_ROW (i, at) {
            greatest.moment[i] = least.moment[i];
            greatest.mass[i] = least.mass[i];
        }
    else
        add_up(at, LOWER, RIGHT, &greatest);
    if (at.by_row && !how->is_type1) {
        iterate(at, LEFT, &least, left);
        iterate(at, RIGHT, &greatest, right);
    } else {
        if (!how->is_type1)
            switch_in_order(at, &how->sorted, &least, &greatest);
        EACH_ROW (i, at) {
            left[i] = mean_at(&least, i);
            right[i] = mean_at(&greatest, i);
        }
    }
    EACH_ROW (i, at)
        output[i] = midpoint(left[i], right[i]);
}

static bool are_same(fos_columns a, fos_columns b)
{
    return a.first == b.first && a.stride == b.stride && a.offset == b.offset;
}

FOS_VECTORISED static void reduce(const void *params, const fos_reduction *of, fos_reduced to)
{
    (void)params;
    plan how;
    how.is_type1 = are_same(of->lower, of->upper);
    how.has_points = are_same(of->left, of->right);
    if (!how.is_type1 && !of->by_row)
        sort_batch(of, NULL, &how.sorted);
    EACH_TILE(at, of,
              reduce_tile(at, &how, to.output + at.row, to.left + at.row, to.right + at.row));
}

const fos_reducer karnik_mendel_reducer = {.reduce = reduce, .has_interval = true};
