/* Fills the contours of one plane on a grid, at any angle to it. */
#ifndef DICOM_SLAB_H
#define DICOM_SLAB_H

#include "sketch.h"

/* Points are in millimetres along the grid's axes, from its first voxel's centre. */
typedef struct ring {
    double (*points)[3];
    size_t count;
    double height, area; /* along the normal, and across it */
    bool is_xor;
} ring;

/* The rows of the grid, along its first axis, must not run along the normal. */
typedef struct slab {
    size_t size[3];
    double spacing[3], normal[3];
    double low, high; /* the heights that the plane stands for */
    uint32_t segment;
    double *allowance; /* of work, which this uses up */
} slab;

/* Adds a run for the voxels in the slab whose centres lie over the region. The rings come in order
 * of falling area. */
int slab_fill(sketch *onto, const slab *within, const ring *rings, size_t count, fos_error *error);

#endif
