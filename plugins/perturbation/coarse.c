#include "coarse.h"

#include <foschia/vector.h>

#include <math.h>
#include <string.h>

/* Cell j covers the pixels from j width - offset on, where pixel i reaches from i to i + 1. */
typedef struct cells {
    double width, offset;
    size_t count;
} cells;

/* Each of the `length` places along the axis holds `run` values, which are treated alike. */
FOS_INLINE void average(const float *restrict fine, size_t length, size_t run, cells of,
                        float *restrict coarse)
{
    for (size_t j = 0; j < of.count; j++, coarse += run) {
        double start = (double)j * of.width - of.offset, end = start + of.width;
        start = start > 0 ? start : 0;
        end = end < (double)length ? end : (double)length;
        for (size_t k = 0; k < run; k++)
            coarse[k] = 0;
        for (size_t i = (size_t)start; (double)i < end; i++) {
            double left = (double)i, right = left + 1;
            float share = (float)(((right < end ? right : end) - (left > start ? left : start)) /
                                  (end - start));
            for (size_t k = 0; k < run; k++)
                coarse[k] += share * fine[i * run + k];
        }
    }
}

FOS_INLINE void interpolate(const float *restrict coarse, size_t length, size_t run, cells of,
                            float *restrict fine)
{
    for (size_t i = 0; i < length; i++, fine += run) {
        double at = ((double)i + 0.5 + of.offset) / of.width - 0.5;
        at = at > 0 ? at : 0;
        size_t j = (size_t)at, next = j + 1 < of.count ? j + 1 : j;
        float share = (float)(at - (double)j);
        for (size_t k = 0; k < run; k++)
            fine[k] = (1 - share) * coarse[j * run + k] + share * coarse[next * run + k];
    }
}

FOS_VECTORISED static void blur(float *values, size_t length, size_t run, cells of, float *coarse)
{
    if (run == 1) { /* so that the compiler drops the innermost loops */
        average(values, length, 1, of, coarse);
        interpolate(coarse, length, 1, of, values);
    } else {
        average(values, length, run, of, coarse);
        interpolate(coarse, length, run, of, values);
    }
}

/* Of a cell along an axis, in pixels. */
static double width_along(const fos_image *image, int axis, double factor)
{
    double finest = INFINITY;
    for (int a = 0; a < 3; a++)
        finest = image->size[a] > 1 ? fmin(finest, image->spacing[a]) : finest;
    return image->size[axis] > 1 ? factor * (finest / image->spacing[axis]) : 1;
}

int coarse_blur(fos_image *image, double factor, fos_random *random, fos_error *error)
{
    fos_arena arena = {0};
    size_t run = 1, pixels = fos_image_pixels(image);
    for (int a = 0; a < 3; run *= image->size[a++]) {
        size_t length = image->size[a];
        cells of = {.width = width_along(image, a, factor)};
        if (of.width <= 1)
            continue;
        /* The last cell holds the centre of the last pixel, so none is empty. */
        of.offset = floor(fos_random_unit(random) * of.width);
        of.count = (size_t)(((double)length - 0.5 + of.offset) / of.width) + 1;
        float *coarse = FOS_TAKE(&arena, float, of.count *run);
        for (size_t first = 0; coarse && first < pixels; first += length * run)
            blur((float *)image->pixels + first, length, run, of, coarse);
    }
    int status = arena.failed ? fos_fail_memory(error) : 0;
    fos_arena_free(&arena);
    return status;
}

FOS_VECTORISED static void pool(const float *fine, size_t length, size_t run, cells of,
                                float *coarse)
{
    if (run == 1)
        average(fine, length, 1, of, coarse);
    else
        average(fine, length, run, of, coarse);
}

/* The first axis is the slowest to average, so it comes last, when least is left. */
int coarse_regrid(fos_image *image, double factor, fos_error *error)
{
    fos_arena arena = {0};
    float *pixels = image->pixels;
    for (int a = 2; a >= 0; a--) {
        size_t length = image->size[a];
        size_t run = (a > 0 ? image->size[0] : 1) * (a > 1 ? image->size[1] : 1);
        double count = fmax(2, rint((double)length / width_along(image, a, factor)));
        if (count >= (double)length)
            continue;
        cells of = {.width = (double)length / count, .count = (size_t)count};
        float *coarse = FOS_TAKE(&arena, float, of.count *run);
        size_t lines = (a < 1 ? image->size[1] : 1) * (a < 2 ? image->size[2] : 1);
        for (size_t line = 0; coarse && line < lines; line++) {
            pool(pixels + line * length * run, length, run, of, coarse);
            memcpy(pixels + line * of.count * run, coarse, of.count * run * sizeof *coarse);
        }
        image->size[a] = of.count;
    }
    int status = arena.failed ? fos_fail_memory(error) : 0;
    fos_arena_free(&arena);
    return status;
}
