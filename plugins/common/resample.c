/* A cell is the mean of the pixels under a box, each weighed by the area that the box covers. The
 * box is never narrower than a pixel, which makes enlarging bilinear. Rows are summed first, with
 * vector instructions, so the scalar pass along x runs once for each row of cells. */
#include "resample.h"

#include <foschia/vector.h>

#include <math.h>
#include <string.h>

/* The pixels under one box along one axis. Those between `first` and `last` weigh 1. */
typedef struct window {
    int first, last;
    float first_weight, last_weight;
    float scale; /* turns the weighted sum into the cell's value */
} window;

typedef struct source {
    const fos_image *image;
    const double *spacing;
    ctx_point corner;
    size_t slice;
    bool zero_beyond; /* otherwise nothing is known beyond its frame */
} source;

/* `centre` and `width` are in pixels. */
static window place_window(double centre, double width, size_t pixels, bool zero_beyond)
{
    double half = fmax(width, 1) / 2;
    double low = fmax(centre - half, 0), high = fmin(centre + half, (double)pixels);
    bool on_image = centre >= 0 && centre <= (double)pixels;
    if (!(low < high) || !(on_image || zero_beyond))
        return (window){.scale = zero_beyond ? 0 : NAN};
    int first = (int)low, last = (int)ceil(high) - 1;
    return (window){.first = first,
                    .last = last,
                    .first_weight = (float)(fmin(first + 1, high) - low),
                    .last_weight = last > first ? (float)(high - last) : 0,
                    .scale = (float)(1 / (zero_beyond ? 2 * half : high - low))};
}

static float weight_of(const window *box, int pixel)
{
    if (pixel == box->first)
        return box->first_weight;
    return pixel == box->last ? box->last_weight : 1;
}

FOS_VECTORISED static void add_pixels(float *restrict sums, const fos_image *image, size_t start,
                                      size_t count, float weight)
{
    enum { RUN = 1024 };
    for (size_t done = 0; done < count; done += RUN) {
        float values[RUN];
        size_t length = count - done < RUN ? count - done : RUN;
        fos_image_floats(image, start + done, length, values);
        for (size_t i = 0; i < length; i++)
            sums[done + i] += weight * values[i];
    }
}

static float mean_under(const window *box, const float *line)
{
    float sum = box->first_weight * line[box->first] + box->last_weight * line[box->last];
    for (int i = box->first + 1; i < box->last; i++)
        sum += line[i];
    return sum * box->scale;
}

static void resample(const source *from, const ctx_grid *grid, float *cells, float *line)
{
    const size_t *size = from->image->size;
    window columns[CTX_MAX_GRID_SIDE];
    size_t left = size[0], right = 0;
    for (int x = 0; x < grid->width; x++) {
        double centre = (ctx_grid_point(grid, x, 0).x - from->corner.x) / from->spacing[0];
        window box =
            place_window(centre, grid->step / from->spacing[0], size[0], from->zero_beyond);
        left = (size_t)box.first < left ? (size_t)box.first : left;
        right = (size_t)box.last > right ? (size_t)box.last : right;
        columns[x] = box;
    }
    for (int y = 0; y < grid->height; y++) {
        double centre = (ctx_grid_point(grid, 0, y).y - from->corner.y) / from->spacing[1];
        window rows =
            place_window(centre, grid->step / from->spacing[1], size[1], from->zero_beyond);
        memset(line + left, 0, (right + 1 - left) * sizeof *line);
        for (int row = rows.first; row <= rows.last; row++)
            add_pixels(line + left, from->image,
                       (from->slice * size[1] + (size_t)row) * size[0] + left, right + 1 - left,
                       weight_of(&rows, row));
        for (int x = 0; x < grid->width; x++)
            *cells++ = mean_under(&columns[x], line) * rows.scale;
    }
}

void ctx_resample(const fos_image *image, const ctx_grid *grid, float *cells, float *line)
{
    resample(&(source){.image = image, .spacing = image->spacing}, grid, cells, line);
}

static source region_source(const fos_region *region, const fos_image *image)
{
    return (source){.image = &region->inside,
                    .spacing = image->spacing,
                    .corner = {(double)region->corner[0] * image->spacing[0],
                               (double)region->corner[1] * image->spacing[1]},
                    .zero_beyond = true};
}

void ctx_resample_region(const fos_region *region, const fos_image *image, const ctx_grid *grid,
                         float *cells, float *line)
{
    source box = region_source(region, image);
    resample(&box, grid, cells, line);
}

/* Windows move forwards, so keeping the last slice that was resampled spares most repeats. */
void ctx_resample_volume(const fos_image *image, const fos_region *region,
                         const ctx_lattice *lattice, float *cells, ctx_resampler *resampler)
{
    source from =
        region ? region_source(region, image) : (source){.image = image, .spacing = image->spacing};
    ctx_grid grid = ctx_lattice_slice(lattice);
    size_t area = (size_t)grid.width * (size_t)grid.height;
    fos_image kept = {.type = FOS_FLOAT32, .pixels = resampler->slice};
    from.slice = SIZE_MAX;
    for (int z = 0; z < lattice->size[2]; z++, cells += area) {
        double centre = (lattice->corner[2] + (z + 0.5) * lattice->step) / image->spacing[2];
        window slices =
            place_window(centre - (region ? (double)region->corner[2] : 0),
                         lattice->step / image->spacing[2], from.image->size[2], from.zero_beyond);
        for (size_t i = 0; i < area; i++)
            cells[i] = isnan(slices.scale) ? NAN : 0;
        for (int slice = slices.first; slices.scale > 0 && slice <= slices.last; slice++) {
            if (from.slice != (size_t)slice) {
                from.slice = (size_t)slice;
                resample(&from, &grid, resampler->slice, resampler->line);
            }
            add_pixels(cells, &kept, 0, area, weight_of(&slices, slice) * slices.scale);
        }
    }
}

float ctx_interpolate(const ctx_grid *grid, const float *cells, float x, float y)
{
    if (!(x >= 0 && y >= 0 && x < (float)(grid->width - 1) && y < (float)(grid->height - 1)))
        return NAN;
    int column = (int)x, row = (int)y;
    float across = x - (float)column, down = y - (float)row;
    const float *upper = &cells[row * grid->width + column], *lower = upper + grid->width;
    float above = upper[0] + across * (upper[1] - upper[0]);
    float below = lower[0] + across * (lower[1] - lower[0]);
    return above + down * (below - above);
}

float ctx_lattice_interpolate(const ctx_lattice *lattice, const float *cells, const float at[3])
{
    ctx_grid grid = ctx_lattice_slice(lattice);
    if (lattice->size[2] == 1)
        return ctx_interpolate(&grid, cells, at[0], at[1]);
    if (!(at[2] >= 0 && at[2] < (float)(lattice->size[2] - 1)))
        return NAN;
    ptrdiff_t slice = (ptrdiff_t)at[2], area = (ptrdiff_t)grid.width * grid.height;
    float near = ctx_interpolate(&grid, cells + slice * area, at[0], at[1]);
    float far = ctx_interpolate(&grid, cells + (slice + 1) * area, at[0], at[1]);
    return near + (at[2] - (float)slice) * (far - near);
}
