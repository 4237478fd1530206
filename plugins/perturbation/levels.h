/* An image's own scale of intensity, so that a strength means the same on any scanner. */
#ifndef PERTURBATION_LEVELS_H
#define PERTURBATION_LEVELS_H

#include <foschia/image.h>

typedef struct levels {
    float least, most;
    float zero;      /* no signal: 0, or the least value if that is below 0, as after z-scoring */
    float threshold; /* the mean; pixels that reach it are tissue, and the others mostly air */
    float tissue;    /* the mean of those pixels, above `zero` */
} levels;

/* Of FOS_FLOAT32 pixels. */
levels levels_of(const fos_image *image);

#endif
