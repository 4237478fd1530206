/* Kind "perturbation": a case as it might have been measured on another day, by another scanner or
 * by another hand. A study tests models under them, and can teach models with them. */
#ifndef FOSCHIA_PERTURBATION_H
#define FOSCHIA_PERTURBATION_H

#include <foschia/image.h>
#include <foschia/plugin.h>
#include <foschia/random.h>

#include <math.h>

#define FOS_PERTURBATION_VERSION 2
#define FOS_PERTURBATION(table)                                                                    \
    .kind = "perturbation", .version = FOS_PERTURBATION_VERSION, .api = (table)

/* A plugin has either `feature`, or any of `image`, `regrid` and `mask`. Any thread may call it.
 * All chance comes from `random`, which starts alike for any parameters, so two strengths meet the
 * same draws. */
typedef struct fos_perturbation {
    /* Rewrites the pixels of a slice or a volume, which are FOS_FLOAT32 of one channel and finite.
     * They must stay so. After a failure they are undefined. The caller names the file. */
    int (*image)(const void *params, fos_image *image, fos_random *random, fos_error *error);

    /* Spreads fewer pixels over the same field of view: lowers `size`, and rewrites the pixels in
     * place. Foschia then sets the geometry, and takes the regions along. It comes after `image`
     * and `mask`, may meet pixels that are not finite, and is not shown to a segmenter. The
     * sequences of one case each meet the same draws, and equal grids must stay equal. */
    int (*regrid)(const void *params, fos_image *image, fos_random *random, fos_error *error);

    /* Changes `to`, which starts as a copy of the pixels of `from->inside`, into other 0s and 1s.
     * That box has room for `reach` and one more pixel on each side, as far as the image goes. The
     * regions of one case each meet the same draws. One that is left empty stays as it was. */
    int (*mask)(const void *params, const fos_region *from, uint8_t *to, fos_random *random,
                fos_error *error);
    /* With `mask`: the furthest that an outline moves along any axis, in the unit of a spacing. */
    double (*reach)(const void *params);

    /* Rewrites values of a numeric feature whose standard deviation on the training rows is
     * `deviation`. Missing values stay NaN, and the others finite. */
    void (*feature)(const void *params, double *values, size_t count, double deviation,
                    fos_random *random);
} fos_perturbation;

/* The pixels that a distance spans along an axis of `grid`, but no more than `most`. */
static inline size_t fos_pixels_within(double distance, const fos_image *grid, int axis,
                                       size_t most)
{
    return (size_t)fmin(ceil(distance / grid->spacing[axis]), (double)most);
}

#endif
