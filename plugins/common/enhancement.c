/* Let z be the 3x3 median of x, and s = 1.4826 median |x - z| the noise, but at least a thousandth
 * of the median intensity. Each rule has a narrow and a wide form, whose mean is taken.
 *
 * 1. If x is far from z, it is an impulse: x moves to z as |x - z| / s rises from 3 to 5, or 4
 * to 6.
 * 2. If a neighbour n is like z, it is the same tissue: x becomes the mean of its 5x5 neighbours,
 *    weighed by exp(-(n - z)^2 / 2 k^2 s^2) for k = 1.5 and 3.
 *
 * Zarinbal et al. 2015 enhance by fuzzy rules too, but their rules were not available. */
#include "enhancement.h"

#include "sample.h"

#include <foschia/elementary.h>

#include <string.h>

enum { REACH = 2, SIDE = 2 * REACH + 1 };
static const float NORMAL_SPREAD = 1.4826F, LEAST_NOISE = 0.001F, WIDE = 3, LEAST_WEIGHT = 1e-12F;

void fos_enhancer_open(fos_enhancer *enhancer, size_t width, size_t height, fos_arena *arena)
{
    *enhancer =
        (fos_enhancer){.width = width,
                       .height = height,
                       .padded = FOS_TAKE(arena, float, (width + SIDE - 1) * (height + SIDE - 1)),
                       .medians = FOS_TAKE(arena, float, width *height),
                       .sums = FOS_TAKE(arena, float, width),
                       .weights = FOS_TAKE(arena, float, width)};
}

/* Copies the slice, with its frame repeated REACH times. */
static void pad(const fos_enhancer *enhancer, const float *values)
{
    size_t width = enhancer->width;
    for (size_t y = 0; y < enhancer->height + SIDE - 1; y++) {
        size_t source = y < REACH                      ? 0
                        : y - REACH < enhancer->height ? y - REACH
                                                       : enhancer->height - 1;
        float *row = enhancer->padded + y * (width + SIDE - 1) + REACH;
        memcpy(row, values + source * width, width * sizeof *row);
        for (size_t step = 1; step <= REACH; step++) {
            *(row - step) = row[0];
            row[width - 1 + step] = row[width - 1];
        }
    }
}

FOS_INLINE float least_of(float a, float b, float c)
{
    return fos_min(a, fos_min(b, c));
}

FOS_INLINE float most_of(float a, float b, float c)
{
    return fos_max(a, fos_max(b, c));
}

FOS_INLINE float middle_of(float a, float b, float c)
{
    return fos_max(fos_min(a, b), fos_min(fos_max(a, b), c));
}

/* The median of nine is the middle of the rows' greatest least, middle middle and least greatest.
 */
FOS_VECTORISED static void find_medians(const fos_enhancer *enhancer)
{
    size_t width = enhancer->width, stride = width + SIDE - 1;
    for (size_t y = 0; y < enhancer->height; y++) {
        const float *restrict a = enhancer->padded + (y + 1) * stride + 1;
        const float *restrict b = a + stride, *restrict c = b + stride;
        float *restrict medians = enhancer->medians + y * width;
        for (size_t x = 0; x < width; x++) {
#define OF_ROWS(pick)                                                                              \
    pick(a[x], a[x + 1], a[x + 2]), pick(b[x], b[x + 1], b[x + 2]), pick(c[x], c[x + 1], c[x + 2])
            medians[x] = middle_of(most_of(OF_ROWS(least_of)), middle_of(OF_ROWS(middle_of)),
                                   least_of(OF_ROWS(most_of)));
        }
    }
}

/* The median of |values - from|. Spoils the padded slice. */
static float typical(const fos_enhancer *enhancer, const float *values, const float *from,
                     const uint8_t *brain)
{
    size_t pixels = enhancer->width * enhancer->height;
    uint8_t everywhere = memchr(brain, 1, pixels) == NULL;
    ctx_sample gaps = {enhancer->padded, 0};
    for (size_t i = 0; i < pixels; i++) {
        gaps.values[gaps.count] = fabsf(values[i] - (from ? from[i] : 0));
        gaps.count += brain[i] | everywhere;
    }
    return (float)ctx_quantile(gaps, 0.5);
}

FOS_INLINE float ramp(float value, float start)
{
    return fos_min(fos_max((value - start) / 2, 0), 1);
}

FOS_VECTORISED static void remove_impulses(const fos_enhancer *enhancer, float *restrict values,
                                           float noise)
{
    const float *restrict medians = enhancer->medians;
    for (size_t i = 0, pixels = enhancer->width * enhancer->height; i < pixels; i++) {
        float gap = medians[i] - values[i], oddness = fabsf(gap) / noise;
        values[i] += 0.5F * (ramp(oddness, 3) + ramp(oddness, 4)) * gap;
    }
}

FOS_INLINE void weigh_neighbours(const float *restrict neighbours, const float *restrict medians,
                                 size_t width, float scale, float *restrict sums,
                                 float *restrict weights)
{
    for (size_t x = 0; x < width; x++) {
        float gap = neighbours[x] - medians[x], odd = gap * scale;
        float wide = plain_exp(-0.5F * odd * odd);
        /* Halving k raises the weight to the fourth power, which must not be subnormal. */
        float raised = wide + 1e-8F, narrow = (raised * raised) * (raised * raised);
        weights[x] += wide + narrow + LEAST_WEIGHT;
        sums[x] += (wide + narrow + LEAST_WEIGHT) * gap;
    }
}

FOS_VECTORISED static void average_alike(const fos_enhancer *enhancer, float *values, float noise)
{
    size_t width = enhancer->width, stride = width + SIDE - 1;
    for (size_t y = 0; y < enhancer->height; y++) {
        const float *medians = enhancer->medians + y * width;
        memset(enhancer->sums, 0, width * sizeof(float));
        memset(enhancer->weights, 0, width * sizeof(float));
        for (size_t n = 0; n < (size_t)SIDE * SIDE; n++)
            weigh_neighbours(enhancer->padded + (y + n / SIDE) * stride + n % SIDE, medians, width,
                             1 / (WIDE * noise), enhancer->sums, enhancer->weights);
        for (size_t x = 0; x < width; x++)
            values[y * width + x] = medians[x] + enhancer->sums[x] / enhancer->weights[x];
    }
}

void fos_enhance(const fos_enhancer *enhancer, float *values, const uint8_t *brain)
{
    pad(enhancer, values);
    find_medians(enhancer);
    float noise = fos_max(NORMAL_SPREAD * typical(enhancer, values, enhancer->medians, brain),
                          LEAST_NOISE * typical(enhancer, values, NULL, brain));
    if (!isnormal(noise)) /* mostly 0, so there is no scale to judge by */
        return;
    remove_impulses(enhancer, values, noise);
    pad(enhancer, values);
    average_alike(enhancer, values, noise);
}
