/* Moments divide by N, and are taken about a centre that is already known, so that no result is
 * the difference of two large sums. */
#include "statistics.h"

#include <float.h>

typedef struct power_sums {
    double count[FOS_LANES], absolute[FOS_LANES];
    double first[FOS_LANES], second[FOS_LANES], third[FOS_LANES], fourth[FOS_LANES];
} power_sums;

FOS_INLINE void add_powers(power_sums *sums, size_t lane, double x, double centre, double low,
                           double high)
{
    double weight = (int32_t)((x >= low) & (x <= high));
    double d = weight * (x - centre), square = d * d;
    sums->count[lane] += weight;
    sums->absolute[lane] += fabs(d);
    sums->first[lane] += d;
    sums->second[lane] += square;
    sums->third[lane] += square * d;
    sums->fourth[lane] += square * square;
}

FOS_VECTORISED static rad_moments moments_about(const double *x, size_t count, double centre,
                                                double low, double high)
{
    power_sums sums = {0};
    size_t whole = count - count % FOS_LANES;
    for (size_t i = 0; i < whole; i += FOS_LANES)
        FOS_EACH_LANE (lane)
            add_powers(&sums, lane, x[i + lane], centre, low, high);
    for (size_t i = whole; i < count; i++)
        add_powers(&sums, 0, x[i], centre, low, high);
    double n = rad_sum_lanes(sums.count);
    return (rad_moments){rad_sum_lanes(sums.absolute) / n, rad_sum_lanes(sums.first) / n,
                         rad_sum_lanes(sums.second) / n, rad_sum_lanes(sums.third) / n,
                         rad_sum_lanes(sums.fourth) / n};
}

rad_moments rad_moments_about(const rad_intensities *values, double centre, double low, double high)
{
    return moments_about(values->of, values->count, centre, low, high);
}

/* Summing from `low` keeps the mean of equal values exact, and so their variance 0. */
rad_moments rad_central_moments(const rad_intensities *values, double low, double high,
                                double *mean)
{
    *mean = low + rad_moments_about(values, low, low, high).first;
    return rad_moments_about(values, *mean, low, high);
}

/* Order */

/* The values on each side of a pivot. */
typedef struct split {
    double count;        /* at or below the pivot */
    double below, above; /* the greatest of those, and the least of the rest */
} split;

typedef struct split_lanes {
    double count[FOS_LANES], below[FOS_LANES], above[FOS_LANES];
} split_lanes;

FOS_INLINE void add_to_split(split_lanes *sides, size_t lane, double x, double pivot)
{
    double lower = x <= pivot ? x : -INFINITY, upper = x <= pivot ? INFINITY : x;
    sides->count[lane] += x <= pivot ? 1 : 0;
    sides->below[lane] = lower > sides->below[lane] ? lower : sides->below[lane];
    sides->above[lane] = upper < sides->above[lane] ? upper : sides->above[lane];
}

FOS_VECTORISED static split split_at(const double *x, size_t count, double pivot)
{
    split_lanes sides;
    FOS_EACH_LANE (lane) {
        sides.count[lane] = 0;
        sides.below[lane] = -INFINITY;
        sides.above[lane] = INFINITY;
    }
    size_t whole = count - count % FOS_LANES;
    for (size_t i = 0; i < whole; i += FOS_LANES)
        FOS_EACH_LANE (lane)
            add_to_split(&sides, lane, x[i + lane], pivot);
    for (size_t i = whole; i < count; i++)
        add_to_split(&sides, i - whole, x[i], pivot);
    split all = {rad_sum_lanes(sides.count), -INFINITY, INFINITY};
    for (size_t lane = 0; lane < FOS_LANES; lane++) {
        all.below = sides.below[lane] > all.below ? sides.below[lane] : all.below;
        all.above = sides.above[lane] < all.above ? sides.above[lane] : all.above;
    }
    return all;
}

rad_intensities rad_survey(const double *values, size_t count)
{
    split bottom = split_at(values, count, -INFINITY), top = split_at(values, count, DBL_MAX);
    bool finite = bottom.count == 0 && top.count == (double)count;
    return (rad_intensities){values, count, finite ? bottom.above : NAN, finite ? top.below : NAN,
                             false};
}

int rad_survey_region(const double *values, size_t count, rad_intensities *found, fos_error *error)
{
    *found = rad_survey(values, count);
    return isfinite(found->most - found->least)
               ? 0
               : fos_fail(error, "some of the region's intensities are not finite numbers; "
                                 "resampling and filters spread such a pixel from outside the "
                                 "region, so replace it");
}

/* Closes in on the value at a rank by bisecting the range. Ties cost nothing. */
static double bisect(rad_intensities values, size_t rank)
{
    double low = values.least, high = values.most;
    while (low < high) {
        double middle = low / 2 + high / 2;
        split sides = split_at(values.of, values.count, middle < high ? fmax(middle, low) : low);
        if (sides.count > (double)rank)
            high = sides.below;
        else
            low = sides.above;
    }
    return low;
}

enum { BUCKETS = 512 };

FOS_INLINE size_t bucket_of(double x, double least, double density)
{
    return (size_t)(int32_t)((x - least) * density);
}

/* One pass counts the values in buckets, and another collects the few buckets that matter. */
int rad_find_ranks(const rad_intensities *values, const size_t *ranks, size_t count,
                   rad_scratch *scratch, double *found)
{
    double least = values->least, density = (BUCKETS - 1) / (values->most - least);
    if (values->is_sorted || !isnormal(density)) {
        for (size_t r = 0; r < count; r++)
            found[r] = values->is_sorted ? values->of[ranks[r]] : bisect(*values, ranks[r]);
        return 0;
    }
    uint32_t sizes[BUCKETS] = {0}, next[BUCKETS] = {0};
    for (size_t i = 0; i < values->count; i++)
        sizes[bucket_of(values->of[i], least, density)]++;

    /* Place 0 absorbs the values of all other buckets. */
    size_t bucket[RAD_MAX_RANKS], within[RAD_MAX_RANKS], capacity = 1;
    for (size_t r = 0; r < count; r++) {
        size_t b = 0;
        for (within[r] = ranks[r]; within[r] >= sizes[b]; b++)
            within[r] -= sizes[b];
        bucket[r] = b;
        if (!next[b]) {
            next[b] = (uint32_t)capacity;
            capacity += sizes[b];
        }
    }
    double *kept = RAD_TAKE(scratch, double, capacity);
    if (!kept)
        return -1;
    for (size_t i = 0; i < values->count; i++) {
        uint32_t *place = &next[bucket_of(values->of[i], least, density)];
        kept[*place] = values->of[i];
        *place += *place != 0;
    }
    for (size_t r = 0; r < count; r++) {
        size_t size = sizes[bucket[r]];
        found[r] = bisect(rad_survey(kept + next[bucket[r]] - size, size), within[r]);
    }
    return 0;
}
