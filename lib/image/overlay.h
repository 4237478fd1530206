/* How a mask lies on its image. */
#ifndef LIB_IMAGE_OVERLAY_H
#define LIB_IMAGE_OVERLAY_H

#include <foschia/mask.h>

/* From `low` up to, but without, `high`. */
typedef struct box {
    size_t low[3], high[3];
} box;

/* The index in the image of the first pixel in a row of the box. Rows run through every slice. */
static inline size_t fos_box_row_start(const fos_image *image, box within, size_t row)
{
    size_t height = within.high[1] - within.low[1];
    size_t y = within.low[1] + row % height, z = within.low[2] + row / height;
    return (z * image->size[1] + y) * image->size[0] + within.low[0];
}

/* A byte of 0 for each pixel of the box. */
int fos_box_shape(fos_image *bytes, box within, fos_error *error);

/* The mask's index i along its axis a is the image's index start[a] + sign[a] i along axis[a]. */
typedef struct overlay {
    int axis[3], sign[3];
    int64_t start[3];
} overlay;

#define NO_MOVE ((overlay){.axis = {0, 1, 2}, .sign = {1, 1, 1}})

/* Returns 0, or OFF_GRID for a mask that lies on the image and has to be resampled, or -1. */
enum { OFF_GRID = 1 };
int fos_overlay_find(overlay *found, const fos_image *mask, const fos_image *image,
                     fos_error *error);

/* Refuses a mask that would have to be resampled. */
int fos_overlay_require_grid(const fos_image *mask, const fos_image *image, fos_error *error);

/* The image's box under a box of the mask. Refuses one that leaves the image. */
int fos_overlay_box(const overlay *lie, const fos_image *mask, const fos_image *image, box marked,
                    box *under, fos_error *error);
int fos_overlay_refuse_outside(const fos_image *mask, const fos_image *image, fos_error *error);

/* One grid's first pixel, and its step along each axis, in the indices of another. */
typedef struct index_map {
    double first[3], steps[3][3];
} index_map;

index_map fos_index_map(const fos_image *from, const fos_image *to);

#endif
