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

/* The same for volumes, on cubic cells. Axes and corner are the image's own. */
typedef struct ctx_lattice {
    double corner[3], step;
    int size[3];
} ctx_lattice;

enum { CTX_MAX_LATTICE_SIDE = 320 };

/* Large; keep it off the stack. */
typedef struct ctx_resampler {
    float slice[CTX_MAX_LATTICE_SIDE * CTX_MAX_LATTICE_SIDE], line[FOS_MAX_IMAGE_SIDE];
} ctx_resampler;

/* As ctx_resample_region, or as ctx_resample if `region` is NULL. */
void ctx_resample_volume(const fos_image *image, const fos_region *region,
                         const ctx_lattice *lattice, float *cells, ctx_resampler *resampler);

/* Trilinear, or bilinear on a lattice of one slice. */
float ctx_lattice_interpolate(const ctx_lattice *lattice, const float *cells, const float at[3]);

static inline int ctx_lattice_cells(const ctx_lattice *lattice)
{
    return lattice->size[0] * lattice->size[1] * lattice->size[2];
}

static inline ctx_grid ctx_lattice_slice(const ctx_lattice *lattice)
{
    return (ctx_grid){{lattice->corner[0], lattice->corner[1]},
                      lattice->step,
                      lattice->size[0],
                      lattice->size[1]};
}

static inline void ctx_lattice_point(const ctx_lattice *lattice, const double at[3],
                                     double point[3])
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = lattice->corner[axis] + (at[axis] + 0.5) * lattice->step;
}

#endif
