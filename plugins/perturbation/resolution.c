/* A coarser scan, brought back to the image's grid. Along each axis, the image is averaged over
 * cells that start at a random place, and is then interpolated linearly between their centres. The
 * cells are `factor` times the finest spacing, so slices that are that thick already stay. */
#include <foschia/perturbation.h>
#include <foschia/vector.h>

typedef struct settings {
    double factor;
} settings;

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

FOS_VECTORISED static void coarsen(float *values, size_t length, size_t run, cells of,
                                   float *coarse)
{
    if (run == 1) { /* so that the compiler drops the innermost loops */
        average(values, length, 1, of, coarse);
        interpolate(coarse, length, 1, of, values);
    } else {
        average(values, length, run, of, coarse);
        interpolate(coarse, length, run, of, values);
    }
}

static int perturb(const void *params, fos_image *image, fos_random *random, fos_error *error)
{
    double finest = INFINITY;
    for (int a = 0; a < 3; a++)
        finest = image->size[a] > 1 ? fmin(finest, image->spacing[a]) : finest;
    fos_arena arena = {0};
    size_t run = 1, pixels = fos_image_pixels(image);
    for (int a = 0; a < 3; run *= image->size[a++]) {
        size_t length = image->size[a];
        cells of = {.width = ((const settings *)params)->factor * (finest / image->spacing[a])};
        if (length == 1 || of.width <= 1)
            continue;
        /* The last cell holds the centre of the last pixel, so none is empty. */
        of.offset = floor(fos_random_unit(random) * of.width);
        of.count = (size_t)(((double)length - 0.5 + of.offset) / of.width) + 1;
        float *coarse = FOS_TAKE(&arena, float, of.count *run);
        for (size_t first = 0; coarse && first < pixels; first += length * run)
            coarsen((float *)image->pixels + first, length, run, of, coarse);
    }
    int status = arena.failed ? fos_fail_memory(error) : 0;
    fos_arena_free(&arena);
    return status;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, factor, 2, 1, 32, "how many times as wide the coarser pixels are"),
};

static const fos_perturbation api = {.image = perturb};

static const fos_plugin plugin = {
    FOS_PERTURBATION(&api),
    .name = "resolution",
    .summary = "Averages an image over coarser pixels, and interpolates it back",
    .methods = "averaging over pixels {factor} times as wide, and linear interpolation back",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
