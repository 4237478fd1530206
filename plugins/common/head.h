/* The head in a slice: a convex outline, a scale, and the brightness of its brain. */
#ifndef COMMON_HEAD_H
#define COMMON_HEAD_H

#include "resample.h"

#include <float.h>
#include <math.h>

enum {
    CTX_THUMBNAIL_SIDE = 128,
    CTX_THUMBNAIL_CELLS = CTX_THUMBNAIL_SIDE * CTX_THUMBNAIL_SIDE,
    CTX_SIDES = 64,
    CTX_NOT_HEAD = 0,
    CTX_HEAD_WIDTH_MM = 160 /* where there is no spacing */
};

/* The head lies where point . normal <= offset. */
typedef struct ctx_side {
    ctx_point normal, contact;
    double offset;
    bool cut; /* it rests on the image's frame, as at the neck, so it is not the skin */
} ctx_side;

/* Lengths are in the unit of the image's spacing. Large; keep it off the stack. */
typedef struct ctx_head {
    ctx_side sides[CTX_SIDES];
    double left, right, top, bottom;
    double millimetre; /* true, or taken from the head's width where there is no spacing */
    double area, eccentricity;
    ctx_point centre;
    float black; /* the stored value for no signal, read from the air */

    ctx_grid grid;
    float thumbnail[CTX_THUMBNAIL_CELLS]; /* less `black`, and finite */
    uint16_t pieces[CTX_THUMBNAIL_CELLS]; /* CTX_NOT_HEAD, or a piece of the head's tissue */

    float values[CTX_THUMBNAIL_CELLS + 1], line[FOS_MAX_IMAGE_SIDE];
    uint16_t queue[CTX_THUMBNAIL_CELLS], boxes[CTX_THUMBNAIL_CELLS];
} ctx_head;

static inline bool ctx_has_spacing(const fos_image *image)
{
    return image->has_spacing || image->spacing[0] != 1 || image->spacing[1] != 1 ||
           image->spacing[2] != 1;
}

/* A resampled value less `black`. Resampling rounds, and erased air must still come out as 0. */
static inline float ctx_above(float black, float value)
{
    float signal = value - black;
    return fabsf(signal) <= 8 * FLT_EPSILON * fabsf(black) ? 0 : signal;
}

/* False if the image shows no head, which leaves `head` undefined. */
bool ctx_find_head(ctx_head *head, const fos_image *image);

/* Its two steps: the thumbnail, and the outline on it. */
bool ctx_draw_head(ctx_head *head, const fos_image *image);
bool ctx_outline_head(ctx_head *head, const fos_image *image);

/* The box and the moments, after the sides have been moved. */
void ctx_measure_head(ctx_head *head);

/* To the nearest side that is not cut; negative outside the head. */
double ctx_head_depth(const ctx_head *head, ctx_point point);

/* The cells [first, end) of a row of `grid` that lie at least `depth` inside every side. */
typedef struct ctx_span {
    int first, end;
} ctx_span;
ctx_span ctx_head_span(const ctx_head *head, const ctx_grid *grid, int row, double depth);

/* The same for FOS_LANES depths at once. */
void ctx_head_spans(const ctx_head *head, const ctx_grid *grid, int row, const double *depths,
                    ctx_span *spans);

/* False for a skull-stripped image, whose outline is the brain's. */
bool ctx_head_has_skull(const ctx_head *head);

/* The steps that a volume's head shares with a slice's. */

/* Finds `black` and takes it from a thumbnail, which leaves that finite. `scratch` holds count + 1.
 */
float ctx_subtract_air(float *cells, int count, float *scratch);

/* Reads on to a whole number of lanes. */
float ctx_tissue_threshold(const float *cells, int count);

enum { CTX_SKULL_REACH_MM = 32, CTX_AIR_MM = 6 };

typedef struct ctx_skull_vote {
    int skin, dips, erased;
} ctx_skull_vote;

/* Counts a point of the skin, from the signal CTX_AIR_MM above it and each millimetre below. */
void ctx_skull_count(ctx_skull_vote *vote, float above, const float below[CTX_SKULL_REACH_MM + 1]);
bool ctx_skull_found(ctx_skull_vote vote);

#endif
