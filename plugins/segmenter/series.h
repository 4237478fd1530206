/* What is known of each slice of a series, as the steps of the segmenter add to it. */
#ifndef SEGMENTER_SERIES_H
#define SEGMENTER_SERIES_H

#include "common/brain.h"

#include <foschia/clusterer.h>
#include <foschia/segmenter.h>

enum { MOST_BLOBS = 5, RAYS = 48 };

/* A patch that is brighter than its mirror image. */
typedef struct blob {
    double evidence; /* its excess over normal brain's brightness, times square millimetres */
    double support;  /* the same, with its neighbours' */
    size_t area;
    bool chosen;
} blob;

/* A rough outline that a hint gives, in cells. */
typedef struct guide {
    enum { UNGUIDED, BY_BOX, BY_RAYS } kind;
    ctx_point centre;
    ctx_point half;     /* of the box */
    double section;     /* how much of the box's ellipse this slice cuts from its ellipsoid */
    double radii[RAYS]; /* from the seed */
} guide;

typedef struct slice {
    float *values;   /* smoothed; normal brain is 1 */
    uint8_t *brain;  /* a mask */
    uint8_t *owners; /* of each cell: its blob from 1, or 0 */
    uint8_t *lesion; /* a mask: the result */
    double millimetre;
    blob blobs[MOST_BLOBS];
    size_t blob_count;
    guide guide;
    const fos_hint *hint; /* or NULL */
} slice;

typedef struct series {
    fos_sketch sketch;
    const fos_canvas *canvas;
    slice *slices;
    size_t count;
    float *fields[3]; /* scratch, as are `masks` */
    uint8_t *masks[3];
    double *tallies; /* scratch: two numbers for each label */
    fos_arena arena;
} series;

/* blobs.c: rescales the slice that the sketch holds by its darker hemisphere, and finds its blobs.
 */
void find_blobs(series *all, slice *self);

/* choice.c: each marks blobs as chosen. */
void choose_strongest(series *all, double least_evidence);
void choose_at_hints(series *all, double least_evidence);
void choose_neighbours(series *all, double least_evidence);

/* guide.c */
void guide_by_box(series *all, size_t z);
/* Returns the mean contrast along the outline that it finds. */
double guide_by_rays(const series *all, slice *self, ctx_point seed);

/* Where a cell lies against a guide. */
typedef struct bearing {
    double radius; /* 0 at the centre, and GUIDE_EDGE where the lesion is expected to end */
    double reach;  /* the lesion lies below 1 */
} bearing;
#define GUIDE_EDGE 0.92
bearing bearing_of(const guide *from, size_t cell, int width);

/* outline.c: each writes `lesion`, on the slices with chosen blobs and on those with a guide. */
int outline_blobs(series *all, const fos_component *clusterer, fos_error *error);
int outline_guided(series *all, const fos_component *clusterer, fos_error *error);

/* The middle of a hint, in cells. */
static inline ctx_point centre_of(const series *all, const fos_hint *hint)
{
    return (ctx_point){
        fos_sketch_cell(&all->sketch, 0, (double)(hint->low[0] + hint->high[0]) / 2),
        fos_sketch_cell(&all->sketch, 1, (double)(hint->low[1] + hint->high[1]) / 2)};
}

static inline size_t nearest_cell(const fos_canvas *canvas, ctx_point point)
{
    double x = fmin(fmax(round(point.x), 0), canvas->width - 1);
    double y = fmin(fmax(round(point.y), 0), canvas->height - 1);
    return (size_t)(y * canvas->width + x);
}

static inline ctx_point point_of(size_t cell, int width)
{
    size_t row = cell / (size_t)width;
    return (ctx_point){(double)(cell - row * (size_t)width), (double)row};
}

static inline bool is_chosen(const slice *self, size_t cell)
{
    return self->owners[cell] && self->blobs[self->owners[cell] - 1].chosen;
}

#endif
