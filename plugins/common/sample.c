/* Quantiles come from quickselect. Its partition has no branch on the data, because noise makes
 * every comparison a coin toss, and it sets ties aside, because backgrounds are constant. */
#include "sample.h"

#include <foschia/vector.h>

double ctx_mean(ctx_sample sample)
{
    double sum = 0;
    for (size_t i = 0; i < sample.count; i++)
        sum += sample.values[i];
    return sample.count ? sum / (double)sample.count : NAN;
}

double ctx_deviation(ctx_sample sample)
{
    double mean = ctx_mean(sample), sum = 0;
    for (size_t i = 0; i < sample.count; i++)
        sum += (sample.values[i] - mean) * (sample.values[i] - mean);
    return sample.count ? sqrt(sum / (double)sample.count) : NAN;
}

double ctx_share(ctx_sample sample, float low, float high)
{
    size_t within = 0;
    for (size_t i = 0; i < sample.count; i++)
        within += (sample.values[i] >= low) & (sample.values[i] < high);
    return sample.count ? (double)within / (double)sample.count : NAN;
}

/* Moves the values below `limit` to the front, and counts them. */
static size_t partition(float *values, size_t count, float limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        float value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

static float median_of_three(float a, float b, float c)
{
    return fos_max(fos_min(a, b), fos_min(fos_max(a, b), c));
}

double ctx_quantile(ctx_sample sample, double share)
{
    if (!sample.count)
        return NAN;
    float *values = sample.values;
    size_t count = sample.count, rank = (size_t)lround(share * (double)(count - 1));
    for (;;) {
        float pivot = median_of_three(values[count / 4], values[count / 2], values[count * 3 / 4]);
        size_t below = partition(values, count, pivot);
        if (rank < below) {
            count = below;
            continue;
        }
        if (below == 0) {
            below = partition(values, count, nextafterf(pivot, INFINITY));
            if (rank < below || isinf(pivot))
                return pivot;
        }
        values += below;
        count -= below;
        rank -= below;
    }
}
