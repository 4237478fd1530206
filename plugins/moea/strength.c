/* The formulas are in spea2.c. No matrix of distances or of dominance is kept, so memory is linear
 * in the number of points. */
#include "strength.h"

#include "common/pareto.h"

#include <foschia/vector.h>

#include <math.h>
#include <string.h>

fos_strength fos_strength_take(size_t most, size_t objectives, fos_arena *arena)
{
    size_t stride = fos_whole_lanes(most);
    return (fos_strength){
        .objectives = objectives,
        .stride = stride,
        .columns = fos_arena_take(arena, stride, objectives * sizeof(double)),
        .scaled = fos_arena_take(arena, most, objectives * sizeof(double)),
        .raw = FOS_TAKE(arena, int32_t, stride),
        .beaten = FOS_TAKE(arena, int32_t, stride),
        .fitness = FOS_TAKE(arena, double, most),
        .is_best = FOS_TAKE(arena, bool, most),
        .closest = FOS_TAKE(arena, fos_neighbour, most),
        .lists = {FOS_TAKE(arena, fos_neighbour, most), FOS_TAKE(arena, fos_neighbour, most)},
        .places = FOS_TAKE(arena, size_t, most),
        .order = FOS_TAKE(arena, size_t, most),
        .scratch = FOS_TAKE(arena, size_t, most)};
}

/* A point can dominate only later ones, and is no worse than those in the first objective. */
FOS_VECTORISED static void sum_strengths(const double *restrict columns, size_t stride,
                                         size_t objectives, size_t count, int32_t *restrict beaten,
                                         int32_t *restrict raw)
{
    memset(raw, 0, stride * sizeof *raw);
    for (size_t i = 0; i < count; i++) {
        size_t start = (i + 1) / FOS_LANES * FOS_LANES;
        for (size_t j = start; j < count; j += FOS_LANES)
            FOS_EACH_LANE (lane) {
                int32_t place = (int32_t)j + (int32_t)lane;
                beaten[j + lane] = (place > (int32_t)i) & (place < (int32_t)count);
            }
        for (size_t k = 1; k < objectives; k++) {
            const double *column = columns + k * stride, own = column[i];
            for (size_t j = start; j < count; j += FOS_LANES)
                FOS_EACH_LANE (lane)
                    beaten[j + lane] &= own <= column[j + lane];
        }
        int32_t strength = 0;
        for (size_t j = start; j < count; j += FOS_LANES)
            FOS_EACH_LANE (lane)
                strength += beaten[j + lane];
        for (size_t j = start; j < count; j += FOS_LANES)
            FOS_EACH_LANE (lane)
                raw[j + lane] += strength & -beaten[j + lane];
    }
}

/* Scales the listed points to their own ranges, and marks the best of each objective. */
static fos_keys scale(fos_strength *self, const size_t *places, size_t count)
{
    memset(self->is_best, 0, self->count * sizeof *self->is_best);
    for (size_t k = 0; k < self->objectives; k++) {
        const double *column = self->columns + k * self->stride;
        size_t best = places[0], worst = places[0];
        for (size_t i = 1; i < count; i++) {
            best = column[places[i]] < column[best] ? places[i] : best;
            worst = column[places[i]] > column[worst] ? places[i] : worst;
        }
        self->is_best[best] = true;
        double range = fos_pareto_gap(column[best], column[worst]);
        for (size_t i = 0; i < count; i++)
            self->scaled[places[i] * self->objectives + k] =
                range > 0 ? fos_pareto_gap(column[best], column[places[i]]) / range : 0;
    }
    return (fos_keys){self->scaled, self->objectives, self->objectives};
}

/* Whether order[first] is nearer than order[second] to its nearest neighbour, or else to its second
 * nearest, and so on. The second nearly always decides, so the lists grow only as needed. */
static bool is_more_crowded(fos_strength *self, fos_keys points, size_t count, size_t first,
                            size_t second)
{
    for (size_t known = 2, wanted; known < count; known = wanted) {
        wanted = 2 * known - 1 < count ? 2 * known - 1 : count;
        fos_nearest(points, self->order, count, first, wanted, self->lists[0]);
        fos_nearest(points, self->order, count, second, wanted, self->lists[1]);
        for (size_t n = known; n < wanted; n++)
            if (self->lists[0][n].squared != self->lists[1][n].squared)
                return self->lists[0][n].squared < self->lists[1][n].squared;
    }
    return false;
}

static void find_closest(fos_strength *self, fos_keys points, size_t count, size_t at)
{
    fos_neighbour nearest[2];
    fos_nearest(points, self->order, count, at, 2, nearest);
    self->closest[self->order[at]] = nearest[1];
}

static size_t most_crowded(fos_strength *self, fos_keys points, size_t count)
{
    size_t found = 0;
    double least = INFINITY;
    for (size_t at = 0; at < count; at++) {
        double squared = self->closest[self->order[at]].squared;
        if (squared > least || self->is_best[self->order[at]])
            continue;
        if (squared < least || is_more_crowded(self, points, count, at, found)) {
            found = at;
            least = squared;
        }
    }
    return found;
}

/* Of the first `count` in `order`, moves all but `capacity` to the end. */
static void truncate_archive(fos_strength *self, size_t count, size_t capacity)
{
    size_t *order = self->order;
    fos_keys points = scale(self, order, count);
    for (size_t at = 0; at < count; at++)
        find_closest(self, points, count, at);
    while (count > capacity) {
        size_t from = most_crowded(self, points, count--), dropped = order[from];
        memmove(order + from, order + from + 1, (count - from) * sizeof *order);
        order[count] = dropped;
        for (size_t at = 0; at < count && count > capacity; at++)
            if (self->closest[order[at]].index == dropped)
                find_closest(self, points, count, at);
    }
}

/* For the first `count` in `order`, among all the points. */
static void add_densities(fos_strength *self, size_t count)
{
    fos_keys points = scale(self, self->places, self->count);
    size_t k = self->count > 1 ? (size_t)sqrt((double)self->count) : 0;
    for (size_t at = 0; at < count; at++) {
        fos_nearest(points, self->places, self->count, self->order[at], k + 1, self->lists[0]);
        self->fitness[self->order[at]] += 1 / (sqrt(self->lists[0][k].squared) + 2);
    }
}

void fos_strength_select(fos_strength *self, fos_keys points, size_t *slots, size_t count,
                         size_t capacity)
{
    size_t *order = self->order, undominated = 0;
    self->count = count;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < self->objectives; k++)
            self->columns[k * self->stride + i] = points.values[slots[i] * points.stride + k];
    sum_strengths(self->columns, self->stride, self->objectives, count, self->beaten, self->raw);
    for (size_t i = 0; i < count; i++) {
        self->places[i] = order[i] = i;
        self->fitness[i] = self->raw[i];
        undominated += self->raw[i] == 0;
    }
    fos_keys fitness = {self->fitness, 1, 1};
    fos_order_by_keys(fitness, order, count, self->scratch);

    /* A density is below 1, so it only settles ties of raw fitness. */
    size_t contenders = capacity < count ? capacity : count;
    if (undominated > capacity)
        truncate_archive(self, undominated, capacity);
    else
        while (contenders < count && self->raw[order[contenders]] == self->raw[order[capacity - 1]])
            contenders++;
    add_densities(self, contenders);
    fos_order_by_keys(fitness, order, contenders, self->scratch);

    for (size_t i = 0; i < count; i++)
        self->scratch[i] = slots[order[i]];
    memcpy(slots, self->scratch, count * sizeof *slots);
}
