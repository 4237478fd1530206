/* An image as a coarser scan would have given it. Along each axis, it is averaged over cells of
 * `factor` times the finest spacing, so slices that are that thick already stay. */
#ifndef PERTURBATION_COARSE_H
#define PERTURBATION_COARSE_H

#include <foschia/image.h>
#include <foschia/random.h>

/* The cells start at a random place, and the pixels are interpolated between their centres. */
int coarse_blur(fos_image *image, double factor, fos_random *random, fos_error *error);

/* The cells become the pixels, as a perturbation's `regrid` has it. An axis keeps at least two. */
int coarse_regrid(fos_image *image, double factor, fos_error *error);

#endif
