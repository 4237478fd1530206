/* The lesion and its surroundings, on cells of one millimetre, in a slice or in a volume. */
#ifndef CONTEXT_PATCH_H
#define CONTEXT_PATCH_H

#include "common/sample.h"
#include "hull.h"

enum {
    CTX_REACH_MM = 16,
    CTX_MAX_PATCH_SIDE = CTX_MAX_LATTICE_SIDE,
    CTX_MAX_PATCH_CELLS = 1 << 24,
    CTX_SCRATCH_SLICES = 5
};

/* The values in [from, to). */
typedef struct ctx_range {
    float from, to;
} ctx_range;

static inline bool ctx_within(ctx_range range, float value)
{
    return (value >= range.from) & (value < range.to);
}

/* Start from {0}. Large; keep it off the stack. Each array has a value for every cell. */
typedef struct ctx_patch {
    ctx_lattice lattice; /* of one slice, for a slice */
    int cells;
    bool is_crop;      /* set by the caller: the brain need not outweigh the lesion */
    float brain;       /* the unit of brightness, in the thumbnail's values */
    float *brightness; /* NaN outside the head or the image */
    float *gradient;   /* of brightness, per millimetre */
    float *distance;   /* from the lesion's margin; negative inside */
    uint8_t *inside;
    uint8_t in_brain[CTX_HULL_CELLS]; /* of the thumbnail's cells instead: 1 on those of `brain` */

    float *scratch; /* for two values a cell, or in a slice CTX_SCRATCH_SLICES */
    size_t scratch_count;
    size_t capacity, scratch_capacity;
    fos_arena arena;
} ctx_patch;

/* False if the lesion fills no cell, is larger than any head, or leaves no brain to compare; and
 * when memory runs out, which `arena.failed` tells. */
bool ctx_cut_patch(ctx_patch *patch, ctx_head *head, const fos_image *image,
                   const fos_region *region);
bool ctx_cut_volume_patch(ctx_patch *patch, ctx_hull *hull, const fos_image *image,
                          const fos_region *region);

/* What skull stripping erased is black, and would pass for bone. */
void ctx_leave_out_void(ctx_patch *patch);

/* The values of `slice` at some distances from the margin. Valid until `scratch` is next used. */
ctx_sample ctx_zone(ctx_patch *patch, const float *slice, ctx_range band);

static inline bool ctx_is_volume(const ctx_patch *patch)
{
    return patch->lattice.size[2] > 1;
}

/* Whether the cell is in the lesion, and shares a side with one that is not. */
static inline bool ctx_on_margin(const ctx_patch *patch, int cell)
{
    return patch->distance[cell] == -0.5F;
}

/* A cell's index along each axis. */
static inline void ctx_cell_at(const ctx_patch *patch, int cell, double at[3])
{
    for (int axis = 0; axis < 3; cell /= patch->lattice.size[axis++])
        at[axis] = cell % patch->lattice.size[axis];
}

#endif
