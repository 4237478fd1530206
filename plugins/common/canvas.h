/* Morphology and smoothing on a slice. A mask has a byte for each cell, 0 or 1. Lengths are in
 * cells, and a result may replace its source. */
#ifndef COMMON_CANVAS_H
#define COMMON_CANVAS_H

#include <foschia/base.h>

typedef struct fos_canvas {
    int width, height;
    size_t cells;
    uint32_t *labels; /* of the last call of fos_label */
    uint32_t *queue;
    uint8_t *gaps;
    float *rows, *line;
} fos_canvas;

/* The caller tests the arena. */
void fos_canvas_open(fos_canvas *canvas, int width, int height, fos_arena *arena);

/* By a disc, whose radius is below 250. Nothing comes in from beyond the frame. */
void fos_dilate(const fos_canvas *canvas, const uint8_t *from, double radius, uint8_t *to);
void fos_erode(const fos_canvas *canvas, const uint8_t *from, double radius, uint8_t *to);

/* Bridges gaps that the disc cannot enter, and fills whatever that encloses. */
void fos_close_and_fill(const fos_canvas *canvas, uint8_t *mask, double radius);

/* Spoils the labels. */
void fos_fill_holes(const fos_canvas *canvas, uint8_t *mask);

/* Numbers the pieces that are joined along rows and columns from 1, and counts them. */
size_t fos_label(const fos_canvas *canvas, const uint8_t *mask);

/* Gaussian, with the frame's values repeated beyond it. */
void fos_blur(const fos_canvas *canvas, const float *from, double sigma, float *to);

#endif
