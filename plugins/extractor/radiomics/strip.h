/* The windows around the pixels of one span. They lie in a strip of planes across x, and each is
 * the one before with a plane less and a plane more. So a family slides its matrix along: it counts
 * what enters, takes back what leaves, and describes the matrix as it would a whole region's. */
#ifndef RADIOMICS_STRIP_H
#define RADIOMICS_STRIP_H

#include "radiomics.h"

typedef struct rad_window {
    double sums[RAD_MAX_MEASURES];
    size_t matrices;   /* how many those hold */
    uint16_t low, end; /* of its levels, as in rad_grid */
} rad_window;

/* Its grid has a border, and runs through y and z before x. So what lies in a window is consecutive
 * in any list by cell, and every direction has a step above 0 and does not go back along x. */
typedef struct rad_strip {
    size_t box[3], border[3]; /* of one window: window w is the box[0] planes from w on */
    size_t windows, planes, plane_cells;
    const uint16_t *level; /* of each cell, as in rad_grid */
    uint16_t low, end;     /* of those levels */

    const uint32_t *first;   /* pixel of each plane, and one past the last */
    const uint32_t *cell;    /* of each pixel */
    const double *intensity; /* of each pixel, if the family reads them */
    rad_window *window;
} rad_strip;

/* Cuts the strip around `centres`, a span in the case's box, and makes `window` the case that
 * families slide along it. `intensities` may be NULL, or has one for each cell of the case's grid.
 * Fails only for lack of memory, as the others here do. */
int rad_cut_strip(const rad_case *roi, const double *intensities, const size_t radius[3],
                  rad_span centres, rad_scratch *scratch, rad_strip *strip, rad_case *window);

/* Makes `window` stand for window w, and returns the sums to which one matrix is then added. */
FOS_INLINE double *rad_look(rad_case *window, const rad_strip *strip, size_t w)
{
    rad_window *own = &strip->window[w];
    window->grid.low = own->low;
    window->grid.end = own->end;
    window->outline.pixels = strip->first[w + strip->box[0]] - strip->first[w];
    own->matrices++;
    return own->sums;
}

void rad_place_in_window(const rad_strip *strip, size_t w, size_t cell, size_t at[3]);

/* From the histogram of window w - 1, or from zeros for the first. */
void rad_slide_histogram(const rad_strip *strip, size_t w, double *histogram);

/* The pixels that have a neighbour one step on. */
typedef struct rad_links {
    const uint32_t *first; /* of each plane, and one past the last */
    const uint32_t *from;  /* the cell of each */
} rad_links;

/* With `alike`, only those whose neighbour has the same level. */
int rad_link(const rad_strip *strip, size_t step, bool alike, rad_scratch *scratch,
             rad_links *links);

/* A pixel's level, with the number of its neighbours in a window and the sum of their levels. */
typedef struct rad_neighbours {
    uint16_t level, count;
    int32_t sum;
} rad_neighbours;

/* The same for each cell, summed over the planes up to each distance along x. */
typedef struct rad_surroundings {
    const uint16_t *counts;
    const int32_t *sums;
    size_t cells, reach;
    rad_neighbours *pixels; /* room for a plane's */
} rad_surroundings;

/* Counts the `distant` neighbours whose level is within `tolerance` of a pixel's own. */
int rad_survey_strip(const rad_case *window, const rad_strip *strip, int tolerance,
                     rad_scratch *scratch, rad_surroundings *around);

/* `change` is 1 or -1. */
typedef void rad_tally(void *table, const rad_neighbours *pixels, size_t count, int change);

/* From the table of window w - 1, or from an empty one for the first. Pixels that only gain or lose
 * neighbours leave, and enter again. */
void rad_slide_neighbours(const rad_strip *strip, const rad_surroundings *around, size_t w,
                          rad_tally *tally, void *table);

#endif
