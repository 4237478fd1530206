/* An image's own scale of intensity, so that a strength means the same on any scanner. */
#ifndef PERTURBATION_LEVELS_H
#define PERTURBATION_LEVELS_H

#include <foschia/image.h>
#include <foschia/random.h>

typedef struct levels {
    float least, most;
    float zero;      /* no signal: 0, or the least value if that is below 0, as after z-scoring */
    float threshold; /* the mean; pixels that reach it are tissue, and the others mostly air */
    float tissue;    /* the mean of those pixels, above `zero` */
} levels;

/* Of FOS_FLOAT32 pixels. */
levels levels_of(const fos_image *image);

/* Rician noise, whose deviation is `level` times the tissue's mean. */
void levels_add_noise(fos_image *image, levels of, double level, fos_random *random);

/* Raises each value's share of the range to a power. */
void levels_bend(fos_image *image, double power);

#endif
