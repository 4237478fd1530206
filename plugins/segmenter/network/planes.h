/* A series as the network sees it: each slice is a plane, a square of bytes around the head. Places
 * on a plane are shares of its side, from the top left. */
#ifndef SEGMENTER_PLANES_H
#define SEGMENTER_PLANES_H

#include "common/head.h"

#include <foschia/segmenter.h>

/* A plane has this many pixels along each of the network's input, for the close views. */
enum { FINENESS = 2 };

/* Large; keep it off the stack. Start from {0}. */
typedef struct camera {
    const fos_series *series;
    ctx_grid grid;
    bool is_upside_down; /* stored with the face or the crown last */
    size_t stride;       /* slices from a plane to its neighbour */
    ctx_head head;
    float *cells, *sample;
} camera;

int camera_open(camera *self, size_t side, fos_arena *arena, fos_error *error);

/* Frames the heads of all the slices, and the hints. With no head, it frames the whole image. */
void camera_aim(camera *self, const fos_series *series);

/* False if the plane is blank. */
bool camera_draw(camera *self, size_t sequence, size_t z, uint8_t *plane);

/* 255 for a pixel that the mask covers whole. `marks` has a byte for each pixel of the series. */
void camera_draw_mask(camera *self, const uint8_t *marks, size_t z, uint8_t *plane);

/* Where a position along an axis of the image lies on the planes. Pixel i spans i to i + 1. */
float camera_place(const camera *self, size_t axis, double position);

#endif
