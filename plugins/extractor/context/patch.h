/* The lesion and its surroundings, on cells of one millimetre. */
#ifndef CONTEXT_PATCH_H
#define CONTEXT_PATCH_H

#include "common/head.h"
#include "common/sample.h"

enum {
    CTX_REACH_MM = 16,
    CTX_MAX_PATCH_SIDE = 320,
    CTX_PATCH_CELLS = CTX_MAX_PATCH_SIDE * CTX_MAX_PATCH_SIDE,
    CTX_SCRATCH_PLANES = 5
};

/* Large; keep it off the stack. */
typedef struct ctx_patch {
    ctx_grid grid;
    float brain;                       /* the unit of brightness, in the thumbnail's values */
    float brightness[CTX_PATCH_CELLS]; /* NaN outside the head or the image */
    float gradient[CTX_PATCH_CELLS];   /* of brightness, per millimetre */
    float distance[CTX_PATCH_CELLS];   /* from the lesion's margin; negative inside */
    uint8_t inside[CTX_PATCH_CELLS];
    float scratch[CTX_SCRATCH_PLANES * CTX_PATCH_CELLS];
} ctx_patch;

/* False if the lesion fills no cell, is larger than any head, or leaves no brain to compare. */
bool ctx_cut_patch(ctx_patch *patch, ctx_head *head, const fos_image *image,
                   const fos_region *region);

/* The values of `plane` at distances in [from, to). Valid until `scratch` is next used. */
ctx_sample ctx_zone(ctx_patch *patch, const float *plane, float from, float to);

/* Whether the cell is in the lesion, and shares a side with one that is not. */
static inline bool ctx_on_margin(const ctx_patch *patch, int cell)
{
    return patch->distance[cell] == -0.5F;
}

#endif
