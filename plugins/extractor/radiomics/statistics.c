/* Moments divide by N, and are taken about a centre that is already known, so that no result is
 * the difference of two large sums. */
#include "statistics.h"

#include <string.h>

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

FOS_VECTORISED static rad_moments moments_about(rad_intensities map, size_t pixels, double centre,
                                                double low, double high)
{
    power_sums sums = {0};
    size_t whole = pixels - pixels % FOS_LANES;
    for (size_t i = 0; i < whole; i += FOS_LANES)
        FOS_EACH_LANE (lane)
            add_powers(&sums, lane, rad_intensity(&map, map.stored[i + lane]), centre, low, high);
    for (size_t i = whole; i < pixels; i++)
        add_powers(&sums, 0, rad_intensity(&map, map.stored[i]), centre, low, high);
    double n = rad_sum_lanes(sums.count);
    return (rad_moments){rad_sum_lanes(sums.absolute) / n, rad_sum_lanes(sums.first) / n,
                         rad_sum_lanes(sums.second) / n, rad_sum_lanes(sums.third) / n,
                         rad_sum_lanes(sums.fourth) / n};
}

rad_moments rad_moments_about(const rad_case *roi, double centre, double low, double high)
{
    return moments_about(roi->intensities, roi->pixels, centre, low, high);
}

/* A float's place among all floats. Unlike floats, integers may be reduced in any order. */
FOS_INLINE uint32_t ordinal(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (-(bits >> 31) | 1U << 31);
}

FOS_INLINE float from_ordinal(uint32_t place)
{
    uint32_t bits = place ^ (-(~place >> 31) | 1U << 31);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

FOS_VECTORISED static rad_split split_at(const float *stored, size_t count, float pivot)
{
    /* Distances down from the pivot wrap around, so the largest is to the first value above it. */
    uint32_t origin = ordinal(pivot), lower = 0, nearest = UINT32_MAX, farthest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t distance = origin - ordinal(stored[i]);
        lower += distance <= origin;
        nearest = distance < nearest ? distance : nearest;
        farthest = distance > farthest ? distance : farthest;
    }
    return (rad_split){lower, from_ordinal(origin - nearest), from_ordinal(origin - farthest)};
}

rad_split rad_split_at(const float *stored, size_t count, float pivot)
{
    return split_at(stored, count, pivot);
}

rad_distribution rad_describe(const rad_case *roi, const uint32_t *counts, size_t length)
{
    uint32_t total = 0;
    uint64_t moment = 0, squares = 0;
    for (size_t i = 0; i < length; i++) {
        total += counts[i];
        moment += (uint64_t)counts[i] * i;
        squares += (uint64_t)counts[i] * counts[i];
    }
    double n = total, mean = (double)moment / n, second = 0, third = 0, fourth = 0, logs = 0;
    for (uint32_t i = 0; i < length; i++) {
        double d = i - mean, weighted = counts[i] * d * d;
        second += weighted;
        third += weighted * d;
        fourth += weighted * d * d;
        logs += counts[i] * rad_log2(roi, counts[i]);
    }
    return (rad_distribution){.mean = mean,
                              .variance = second / n,
                              .third = third / n,
                              .fourth = fourth / n,
                              .entropy = rad_entropy(roi, total, logs),
                              .uniformity = (double)squares / (n * n)};
}
