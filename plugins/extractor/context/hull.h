/* The head in a volume: a convex hull, and how much of the head it holds. */
#ifndef CONTEXT_HULL_H
#define CONTEXT_HULL_H

#include "view.h"

#include <foschia/vector.h>

enum {
    CTX_HULL_SIDE = 96,
    CTX_HULL_CELLS = CTX_HULL_SIDE * CTX_HULL_SIDE * CTX_HULL_SIDE,
    CTX_FACETS = 578
};

/* The head lies where point . normal <= offset. */
typedef struct ctx_facet {
    double normal[3], contact[3], offset;
    int cut; /* the axis of the image's face that it rests on, or -1 if it is skin */
} ctx_facet;

/* Millimetres along the image's own axes, from its corner. Large; keep it off the stack. */
typedef struct ctx_hull {
    ctx_facet facets[CTX_FACETS];
    double low[3], high[3], centre[3], volume;
    int across, up;  /* the axes nearest to left-right and to foot-head */
    bool head_first; /* `up` starts at the head's top */
    bool has_skull;
    ctx_view view;
    float black; /* the stored value for no signal, read from the air */

    ctx_lattice lattice;
    float thumbnail[CTX_HULL_CELLS + FOS_LANES]; /* less `black`, and finite */
    uint8_t tissue[CTX_HULL_CELLS];              /* 1 on the head, and 0 elsewhere */

    float values[CTX_HULL_CELLS + 1];
    uint32_t queue[CTX_HULL_CELLS];
    ctx_resampler resampler;
} ctx_hull;

/* Rounds up from just under a half, which formats that keep a spacing differently must agree on. */
static inline double ctx_whole_cells(double length)
{
    return floor(length + 0.501);
}

/* False if the volume shows no head, or has no spacing, so that its slices could be any distance
 * apart. That leaves `hull` undefined. */
bool ctx_find_hull(ctx_hull *hull, const fos_image *image);

/* Its two steps: the thumbnail, and the hull on it. */
bool ctx_draw_hull(ctx_hull *hull, const fos_image *image);
bool ctx_outline_hull(ctx_hull *hull, const fos_image *image);

/* To the nearest facet that is skin; negative outside the head. */
double ctx_hull_depth(const ctx_hull *hull, const double point[3]);

/* Of `count` points, from `start` in steps along the first axis, those at least `depth` inside. A
 * cut is no skin, so nothing is peeled from it. */
ctx_span ctx_hull_span(const ctx_hull *hull, const double start[3], double step, int count,
                       double depth);

/* The same for a row of a lattice. Rows run through every slice. */
ctx_span ctx_hull_row(const ctx_hull *hull, const ctx_lattice *lattice, int row, double depth);

#endif
