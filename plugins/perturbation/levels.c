#include "levels.h"

#include <foschia/elementary.h>
#include <foschia/vector.h>

#include <math.h>

typedef struct lanes {
    double sum[FOS_LANES];
    float least[FOS_LANES], most[FOS_LANES];
    uint32_t count[FOS_LANES];
} lanes;

FOS_INLINE void add(lanes *restrict to, size_t l, float value, float threshold)
{
    to->sum[l] += value >= threshold ? value : 0;
    to->count[l] += value >= threshold;
    to->least[l] = fos_min(to->least[l], value);
    to->most[l] = fos_max(to->most[l], value);
}

/* Gives the range of all the values, and returns the mean of those that reach `threshold`. */
FOS_VECTORISED static float mean_from(const float *values, size_t count, float threshold,
                                      levels *range)
{
    lanes all = {.sum = {0}};
    FOS_EACH_LANE (l)
        all.least[l] = all.most[l] = values[0];
    size_t i = 0;
    for (; i + FOS_LANES <= count; i += FOS_LANES)
        FOS_EACH_LANE (l)
            add(&all, l, values[i + l], threshold);
    for (; i < count; i++)
        add(&all, 0, values[i], threshold);
    double sum = 0, counted = 0;
    range->least = range->most = values[0];
    FOS_EACH_LANE (l) {
        sum += all.sum[l];
        counted += all.count[l];
        range->least = fos_min(range->least, all.least[l]);
        range->most = fos_max(range->most, all.most[l]);
    }
    return fos_min((float)(sum / counted), range->most);
}

levels levels_of(const fos_image *image)
{
    levels found;
    size_t count = fos_image_pixels(image);
    found.threshold = mean_from(image->pixels, count, -INFINITY, &found);
    found.zero = fos_min(found.least, 0);
    found.tissue = mean_from(image->pixels, count, found.threshold, &found) - found.zero;
    return found;
}

enum { RUN = 1024, BITS = 24 };

/* Taylor's series, within 4e-6 for |x| <= pi / 2. */
FOS_INLINE float sine(float x)
{
    float square = x * x;
    return x * (1 - square * (1.0F / 6 -
                              square * (1.0F / 120 - square * (1.0F / 5040 - square / 362880))));
}

/* The noise has Rayleigh's length r and a uniform angle, and only its part along the signal needs
 * that angle. Values are in units of the tissue's, so that no square overflows. */
FOS_VECTORISED static void add_noise(float *restrict pixels, const uint64_t *restrict draws,
                                     size_t count, levels of, float level)
{
    for (size_t i = 0; i < count; i++) {
        float first = (float)(int32_t)(draws[i] >> (64 - BITS));
        float second = (float)(int32_t)(draws[i] & ((1 << BITS) - 1));
        float r = level * sqrtf(2 * plain_log((1 << BITS) / (first + 1)));
        float along = r * sine((second / (1 << BITS) - 0.5F) * (float)M_PI);
        float signal = (pixels[i] - of.zero) / of.tissue;
        pixels[i] = of.zero + of.tissue * sqrtf(fos_max(signal * (signal + 2 * along) + r * r, 0));
    }
}

void levels_add_noise(fos_image *image, levels of, double level, fos_random *random)
{
    size_t pixels = level > 0 && of.tissue > 0 ? fos_image_pixels(image) : 0;
    for (size_t first = 0; first < pixels; first += RUN) {
        uint64_t draws[RUN];
        size_t count = pixels - first < RUN ? pixels - first : RUN;
        for (size_t i = 0; i < count; i++)
            draws[i] = fos_random_bits(random);
        add_noise((float *)image->pixels + first, draws, count, of, (float)level);
    }
}

/* Keeps the inverse of a share finite, and 0 at 0, with no branch to stop the vectoriser. */
#define LEAST_SHARE 1e-30F

FOS_VECTORISED static void bend(float *pixels, size_t count, float least, float range, float power)
{
    /* Short loops keep more pixels under way at once than one long chain does. */
    for (size_t first = 0; first < count; first += RUN, pixels += RUN) {
        float powers[RUN];
        size_t length = count - first < RUN ? count - first : RUN;
        for (size_t i = 0; i < length; i++) {
            pixels[i] = (pixels[i] - least) / range;
            powers[i] = 1 / (pixels[i] + LEAST_SHARE);
        }
        for (size_t i = 0; i < length; i++)
            powers[i] = -power * plain_log(powers[i]);
        for (size_t i = 0; i < length; i++)
            powers[i] = plain_exp(powers[i]);
        for (size_t i = 0; i < length; i++)
            pixels[i] = least + range * powers[i] * (pixels[i] / (pixels[i] + LEAST_SHARE));
    }
}

void levels_bend(fos_image *image, double power)
{
    levels of;
    mean_from(image->pixels, fos_image_pixels(image), -INFINITY, &of);
    if (power != 1 && of.most > of.least)
        bend(image->pixels, fos_image_pixels(image), of.least, of.most - of.least, (float)power);
}
