/* The line about which a head is most nearly symmetric. Lengths are in cells. */
#ifndef SEGMENTER_MIDLINE_H
#define SEGMENTER_MIDLINE_H

#include "common/brain.h"

typedef struct midline {
    ctx_point through, normal;
} midline;

/* `shape` is a smooth slice that shows the anatomy and not the lesion. */
midline find_midline(const fos_sketch *sketch, const float *shape);

static inline double side_of(const midline *line, int x, int y)
{
    return (x - line->through.x) * line->normal.x + (y - line->through.y) * line->normal.y;
}

/* The value at a cell's mirror image; 0 off the slice. */
static inline float mirrored(const ctx_grid *grid, const float *values, const midline *line, int x,
                             int y)
{
    double across = 2 * side_of(line, x, y);
    float value = ctx_interpolate(grid, values, (float)(x - across * line->normal.x),
                                  (float)(y - across * line->normal.y));
    return isnan(value) ? 0 : value;
}

#endif
