/* With one feature, centres start evenly spaced between the percentiles 0.5 and 99.5. With more,
 * each starts at the point that is farthest from the mean and from the centres before it. */
#include "sample.h"

#include "common/exponential.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_DISTINCT = 1 << 16, MOST_RANKED = 2048 };
static const double TAIL = 0.005;

sample whole_sample(const fos_point_set *point_set)
{
    return (sample){.points = point_set->points,
                    .features = point_set->features,
                    .values = point_set->values,
                    .lower = point_set->lower,
                    .upper = point_set->upper};
}

/* `slots` has 2^bits places, each 0 or a value's position from 1. Returns the number of distinct
 * values, or 0 if there are more than `most`. */
static size_t tally(const fos_point_set *point_set, uint32_t *slots, int bits, size_t most,
                    double *values, double *counts, uint32_t *stand_ins)
{
    size_t found = 0, mask = ((size_t)1 << bits) - 1;
    for (size_t k = 0; k < point_set->points; k++) {
        double value = point_set->values[k];
        uint64_t key = fos_bits_of(value);
        size_t slot = (size_t)((key ^ key >> 32) * 0x9e3779b97f4a7c15U >> (64 - bits));
        while (slots[slot] && values[slots[slot] - 1] != value)
            slot = (slot + 1) & mask;
        if (!slots[slot]) {
            if (found == most)
                return 0;
            values[found++] = value;
            slots[slot] = (uint32_t)found;
        }
        stand_ins[k] = slots[slot] - 1;
        counts[stand_ins[k]]++;
    }
    return found;
}

int distinct_sample(const fos_point_set *point_set, size_t clusters, fos_arena *arena, sample *made,
                    fos_error *error)
{
    *made = whole_sample(point_set);
    size_t most = point_set->points / 4 < MOST_DISTINCT ? point_set->points / 4 : MOST_DISTINCT;
    if (point_set->features > 1 || most == 0)
        return 0;
    int bits = 1;
    while ((size_t)1 << bits < 2 * most)
        bits++;
    uint32_t *slots = FOS_TAKE(arena, uint32_t, (size_t)1 << bits);
    uint32_t *stand_ins = FOS_TAKE(arena, uint32_t, point_set->points);
    double *values = FOS_TAKE(arena, double, most), *counts = FOS_TAKE(arena, double, most);
    size_t found =
        arena->failed ? 0 : tally(point_set, slots, bits, most, values, counts, stand_ins);
    if (found)
        *made = (sample){.points = found,
                         .features = 1,
                         .values = values,
                         .counts = counts,
                         .stand_ins = stand_ins,
                         .lower = FOS_TAKE(arena, float, found *clusters),
                         .upper = FOS_TAKE(arena, float, found *clusters)};
    return arena->failed ? fos_fail_memory(error) : 0;
}

void spread_memberships(const sample *from, size_t clusters, fos_point_set *point_set)
{
    for (size_t i = 0; from->stand_ins && i < clusters; i++)
        for (size_t k = 0; k < point_set->points; k++) {
            point_set->lower[i * point_set->points + k] =
                from->lower[i * from->points + from->stand_ins[k]];
            point_set->upper[i * point_set->points + k] =
                from->upper[i * from->points + from->stand_ins[k]];
        }
}

static double mean_of(const sample *points, size_t feature)
{
    const double *values = points->values + feature * points->points;
    double sum = 0, total = 0;
    for (size_t k = 0; k < points->points; k++) {
        double count = points->counts ? points->counts[k] : 1;
        sum += count * (values[k] - values[0]);
        total += count;
    }
    return values[0] + sum / total;
}

double total_variance(const sample *points)
{
    double sum = 0, total = 0;
    for (size_t f = 0; f < points->features; f++) {
        const double *values = points->values + f * points->points;
        double mean = mean_of(points, f);
        total = 0;
        for (size_t k = 0; k < points->points; k++) {
            double count = points->counts ? points->counts[k] : 1;
            sum += count * (values[k] - mean) * (values[k] - mean);
            total += count;
        }
    }
    return sum / total;
}

static int compare_numbers(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static void space_evenly(fos_point_set *point_set, size_t clusters)
{
    double ranked[MOST_RANKED];
    /* An odd stride does not fall in step with the lines of an image. */
    size_t stride = (point_set->points + MOST_RANKED - 1) / MOST_RANKED | 1, count = 0;
    for (size_t k = 0; k < point_set->points; k += stride)
        ranked[count++] = point_set->values[k];
    qsort(ranked, count, sizeof *ranked, compare_numbers);
    size_t tail = (size_t)(TAIL * (double)count);
    double low = ranked[tail], high = ranked[count - 1 - tail];
    if (low == high)
        for (size_t k = 0; k < point_set->points; k++) {
            low = fos_lesser(low, point_set->values[k]);
            high = fos_greater(high, point_set->values[k]);
        }
    for (size_t i = 0; i < clusters; i++)
        point_set->centres[i] = low + (high - low) * (double)i / (double)(clusters - 1);
}

/* Lowers each point's gap to its distance from `centre`, and returns the point with the largest. */
static size_t farthest(const fos_point_set *point_set, const double *centre, double *gaps)
{
    size_t best = 0;
    for (size_t k = 0; k < point_set->points; k++) {
        double distance = 0;
        for (size_t f = 0; f < point_set->features; f++) {
            double step = point_set->values[f * point_set->points + k] - centre[f];
            distance += step * step;
        }
        gaps[k] = fos_lesser(gaps[k], distance);
        best = gaps[k] > gaps[best] ? k : best;
    }
    return best;
}

int place_centres(fos_point_set *point_set, size_t clusters, fos_error *error)
{
    if (point_set->features == 1) {
        space_evenly(point_set, clusters);
        return 0;
    }
    double *gaps = malloc(point_set->points * sizeof *gaps), *centre = point_set->centres;
    if (!gaps)
        return fos_fail_memory(error);
    for (size_t k = 0; k < point_set->points; k++)
        gaps[k] = INFINITY;
    sample points = whole_sample(point_set);
    for (size_t f = 0; f < point_set->features; f++)
        centre[f] = mean_of(&points, f);
    for (size_t i = 0; i < clusters; i++) {
        size_t point = farthest(point_set, centre, gaps);
        centre = point_set->centres + i * point_set->features;
        for (size_t f = 0; f < point_set->features; f++)
            centre[f] = point_set->values[f * point_set->points + point];
    }
    free(gaps);
    return 0;
}
