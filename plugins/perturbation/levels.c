#include "levels.h"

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
