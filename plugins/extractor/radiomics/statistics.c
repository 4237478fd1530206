/* Moments divide by N, and are taken about a centre that is already known, so that no result is
 * the difference of two large sums. */
#include "statistics.h"

FOS_VECTORISED static rad_moments moments_about(rad_intensities map, size_t pixels, double centre,
                                                double low, double high)
{
    double count[FOS_LANES] = {0}, absolute[FOS_LANES] = {0}, first[FOS_LANES] = {0},
           second[FOS_LANES] = {0}, third[FOS_LANES] = {0}, fourth[FOS_LANES] = {0};
    for (size_t i = 0; i < pixels; i += FOS_LANES)
        for (size_t lane = 0; lane < FOS_LANES; lane++) {
            double x = rad_intensity(&map, map.stored[i + lane]);
            bool chosen = (x >= low) & (x <= high);
            double d = chosen ? x - centre : 0, square = d * d;
            count[lane] += chosen ? 1.0 : 0.0;
            absolute[lane] += fabs(d);
            first[lane] += d;
            second[lane] += square;
            third[lane] += square * d;
            fourth[lane] += square * square;
        }
    double n = rad_sum_lanes(count);
    return (rad_moments){rad_sum_lanes(absolute) / n, rad_sum_lanes(first) / n,
                         rad_sum_lanes(second) / n, rad_sum_lanes(third) / n,
                         rad_sum_lanes(fourth) / n};
}

rad_moments rad_moments_about(const rad_case *roi, double centre, double low, double high)
{
    return moments_about(roi->intensities, roi->pixels, centre, low, high);
}

FOS_VECTORISED static rad_split split_at(const float *stored, size_t count, float pivot)
{
    uint32_t lower[FOS_LANES] = {0};
    float below[FOS_LANES], above[FOS_LANES];
    for (size_t lane = 0; lane < FOS_LANES; lane++) {
        below[lane] = -INFINITY;
        above[lane] = INFINITY;
    }
    for (size_t i = 0; i < count; i += FOS_LANES)
        for (size_t lane = 0; lane < FOS_LANES; lane++) {
            float x = stored[i + lane];
            lower[lane] += x <= pivot;
            below[lane] = fos_max(below[lane], x <= pivot ? x : -INFINITY);
            above[lane] = fos_min(above[lane], x <= pivot ? INFINITY : x);
        }
    rad_split split = {0, -INFINITY, INFINITY};
    for (size_t lane = 0; lane < FOS_LANES; lane++) {
        split.count += lower[lane];
        split.below = fos_max(split.below, below[lane]);
        split.above = fos_min(split.above, above[lane]);
    }
    return split;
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
