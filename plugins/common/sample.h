/* Summaries of a set of numbers. Each is NaN for an empty set. */
#ifndef COMMON_SAMPLE_H
#define COMMON_SAMPLE_H

#include <math.h>
#include <stddef.h>

/* The caller provides the room. */
typedef struct ctx_sample {
    float *values;
    size_t count;
} ctx_sample;

/* Leaves out NaN. Writes one place past the last value kept. */
static inline void ctx_sample_add(ctx_sample *sample, float value)
{
    sample->values[sample->count] = value;
    sample->count += !isnan(value);
}

double ctx_mean(ctx_sample sample);
double ctx_deviation(ctx_sample sample);

/* The share of the values in [low, high). */
double ctx_share(ctx_sample sample, float low, float high);

/* The value of the nearest rank. Reorders the sample. */
double ctx_quantile(ctx_sample sample, double share);

#endif
