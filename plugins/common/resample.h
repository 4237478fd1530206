/* Images on a grid of square cells, whatever their pixel type, resolution and spacing. */
#ifndef COMMON_RESAMPLE_H
#define COMMON_RESAMPLE_H

#include <foschia/image.h>

/* From the image's top left corner, in the unit of its spacing. */
typedef struct ctx_point {
    double x, y;
} ctx_point;

typedef struct ctx_grid {
    ctx_point corner;
    double step;
    int width, height;
} ctx_grid;

enum { CTX_MAX_GRID_SIDE = 1024 };

/* Writes each cell's mean, and NaN where its centre is off the image. `line` holds one row of the
 * image. */
void ctx_resample(const fos_image *image, const ctx_grid *grid, float *cells, float *line);

/* Writes the share of each cell that the region covers. `image` gives the spacing. */
void ctx_resample_region(const fos_region *region, const fos_image *image, const ctx_grid *grid,
                         float *cells, float *line);

/* Bilinear, with cell centres at whole coordinates. NaN off the grid. */
float ctx_interpolate(const ctx_grid *grid, const float *cells, float x, float y);

static inline ctx_point ctx_grid_point(const ctx_grid *grid, double x, double y)
{
    return (ctx_point){grid->corner.x + (x + 0.5) * grid->step,
                       grid->corner.y + (y + 0.5) * grid->step};
}

#endif
