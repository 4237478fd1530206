/* Filters that act along one axis at a time, computed only where a region needs them. */
#ifndef RADIOMICS_SEPARABLE_H
#define RADIOMICS_SEPARABLE_H

#include "volume.h"

/* One position on each of FOS_LANES parallel lines. */
typedef struct rad_lanes {
    double of[FOS_LANES];
} rad_lanes;

/* What lies beyond the volume. */
typedef enum rad_edge {
    RAD_NOTHING,  /* 0 */
    RAD_NEAREST,  /* the last pixel, for ever */
    RAD_MIRRORED, /* the line, reflected about the last pixel's centre */
    RAD_PERIODIC, /* the line again; one of odd length first gains a copy of its first pixel */
} rad_edge;

typedef struct rad_pass {
    int axis;
    ptrdiff_t first; /* of the pixels that it reads, which may lie beyond the volume */
    size_t inputs, outputs;
    rad_edge edge;
    /* May spoil `in`. `out` has room for the longer of the two. NULL copies. */
    void (*run)(const struct rad_pass *pass, rad_lanes *in, rad_lanes *out);
    const void *how;
} rad_pass;

/* Copies the region's box along one axis. */
FOS_INLINE rad_pass rad_plain_pass(const rad_outline *outline, int axis)
{
    return (rad_pass){.axis = axis,
                      .first = (ptrdiff_t)outline->corner[axis],
                      .inputs = outline->box[axis],
                      .outputs = outline->box[axis]};
}

/* The same with a margin, which is 0 beyond the volume. */
FOS_INLINE rad_pass rad_padded_pass(const rad_outline *outline, int axis, size_t margin)
{
    rad_pass pass = rad_plain_pass(outline, axis);
    pass.first -= (ptrdiff_t)margin;
    pass.inputs = pass.outputs += 2 * margin;
    return pass;
}

/* Runs a pass for each axis, in order; the last is not along x. The first two go slice by slice,
 * so the memory is that of the result stretched along the last axis. `result` holds the outputs, in
 * one block taken from `scratch`. Fails only for lack of memory. */
int rad_run_passes(const rad_volume *volume, const rad_pass passes[3], rad_scratch *scratch,
                   rad_volume *result);

/* The same where the outputs cover the region's box, and gives those of the region's pixels. */
int rad_filter_region(const rad_volume *volume, const rad_outline *outline,
                      const rad_pass passes[3], rad_scratch *scratch, double *values);

#endif
