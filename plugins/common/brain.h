/* The head and the brain in each slice of an image, found on a sketch of bounded size. */
#ifndef COMMON_BRAIN_H
#define COMMON_BRAIN_H

#include "canvas.h"
#include "head.h"

/* Each writes 0 or 1 for every pixel of a slice or volume of one channel. A slice that shows no
 * head gets only 0. */
int fos_find_brain(const fos_image *image, uint8_t *mask, fos_error *error);
int fos_find_head(const fos_image *image, uint8_t *mask, fos_error *error);

enum { FOS_SKETCH_SIDE = 256 };

/* One slice at a time, on square cells that are no finer than its pixels. */
typedef struct fos_sketch {
    const fos_image *image;
    ctx_grid grid;
    fos_canvas canvas;

    float *values;     /* finite, with 0 for no signal */
    uint8_t *depth;    /* 0 outside the head; then 1 + the whole millimetres below the skin */
    uint8_t *brain;    /* a mask */
    double millimetre; /* in cells; from the head's width, since files misstate their spacing */
    ctx_point centre;  /* of the head, in cells */

    ctx_head *head;
    float *spare, *refilled;
    uint8_t *tissue;
    uint32_t *sums;
} fos_sketch;

/* The caller tests the arena. */
void fos_sketch_open(fos_sketch *sketch, const fos_image *image, fos_arena *arena);
void fos_sketch_slice(fos_sketch *sketch, size_t slice);

/* Where a position along an axis of the image lies. Centres are at whole numbers in both. */
double fos_sketch_cell(const fos_sketch *sketch, int axis, double pixel);

/* From a mask of the cells to one of a slice's pixels. */
void fos_sketch_enlarge(const fos_sketch *sketch, const uint8_t *cells, uint8_t *pixels);

/* Of the values under a mask; NaN if it is empty. */
float fos_sketch_median(const fos_sketch *sketch, const float *values, const uint8_t *mask);

#endif
