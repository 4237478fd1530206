/* Keeps the connected pieces of a map of probabilities that make up the lesion. */
#ifndef SEGMENTER_PIECES_H
#define SEGMENTER_PIECES_H

#include "views.h"

/* Square layers of cells. A cell is in a piece if it is above the threshold. */
typedef struct map {
    float *cells;
    size_t side, depth;
    float threshold;
} map;

/* The cells of a layer whose centres lie in a box, or the nearest one if it holds none. */
typedef struct window {
    size_t low[2], high[2]; /* both ends count */
} window;

window window_of(box within, size_t side);
float window_peak(window within, const float *layer, size_t side);

/* Sets to 0 the cells of every piece but those that are not far weaker than the strongest. A
 * piece's strength is its largest sum over one layer. With `anchors`, a box for each layer, only
 * the cells in those count towards it. */
int keep_strongest(const map *of, const box *anchors, fos_error *error);

#endif
