/* A lesion is brighter than the same place in the other hemisphere, is not thin, and lies amid
 * normal brain. A cell's excess is its value less that of its smoothed mirror image, which counts
 * as at least normal. Near the midline, where a lesion is its own mirror image, that is also
 * capped. A blob is a piece of enough excess that survives an erosion. Its evidence is its summed
 * excess, times the square of the share of its surroundings that look like plain brain. That last
 * factor is what sets it apart from the fat of the orbits, the face and the skull. */
#include "midline.h"
#include "series.h"
#include "shading.h"

#include <foschia/vector.h>

#include <string.h>

/* Brightness, as a share of normal brain's. */
static const float BRIGHTEST_MIRROR = 1.4F, LEAST_EXCESS = 0.12F, MOST_EXCESS = 0.3F;
static const float PLAIN_LEVEL = 0.25F, PLAIN_DEVIATION = 0.15F;

static const double SHAPE_MM = 2, MIRROR_MM = 3, EXCESS_MM = 1, THINNEST_MM = 3, TEXTURE_MM = 2;
static const double MIDLINE_MM = 20, MARGIN_MM = 2, SURROUNDINGS_MM = 10;
enum { SCALP_MM = 10 };

static midline straighten(series *all, const slice *self)
{
    float *shape = all->fields[0];
    for (size_t i = 0; i < all->canvas->cells; i++)
        shape[i] = fos_min(self->values[i], 1);
    fos_blur(all->canvas, shape, SHAPE_MM * self->millimetre, shape);
    return find_midline(&all->sketch, shape);
}

/* A large lesion raises the median of the whole brain, but not that of the other hemisphere. */
FOS_VECTORISED static void rescale(series *all, slice *self, const midline *line)
{
    uint8_t *one = all->masks[0], *other = all->masks[1];
    const uint8_t *brain = self->brain;
    const midline across = *line;
    for (int y = 0, i = 0; y < all->canvas->height; y++)
        for (int x = 0, width = all->canvas->width; x < width; x++, i++) {
            one[i] = brain[i] & (side_of(&across, x, y) > 0);
            other[i] = brain[i] ^ one[i];
        }
    float normal = fminf(fos_sketch_median(&all->sketch, self->values, all->masks[0]),
                         fos_sketch_median(&all->sketch, self->values, all->masks[1]));
    /* Far darker than that, a hemisphere is not normal brain either. */
    float scale = 1 / fos_max(normal, 0.5F);
    for (size_t i = 0; i < all->canvas->cells; i++)
        self->values[i] *= scale;
}

static void measure_excess(series *all, const slice *self, const midline *line, float *excess)
{
    const fos_canvas *canvas = all->canvas;
    float *smooth = all->fields[1];
    for (size_t i = 0; i < canvas->cells; i++)
        smooth[i] = all->sketch.depth[i] > SCALP_MM ? fos_max(self->values[i], 1) : 1;
    fos_blur(canvas, smooth, MIRROR_MM * self->millimetre, smooth);
    memset(excess, 0, canvas->cells * sizeof *excess);
    for (int y = 0, i = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++, i++)
            if (self->brain[i] && self->values[i] > 1) {
                float other = fos_max(mirrored(&all->sketch.grid, smooth, line, x, y), 1);
                if (fabs(side_of(line, x, y)) < MIDLINE_MM * self->millimetre)
                    other = fos_min(other, BRIGHTEST_MIRROR);
                excess[i] = fos_min(fos_max(self->values[i] - other, 0), MOST_EXCESS);
            }
    fos_blur(canvas, excess, EXCESS_MM * self->millimetre, excess);
}

/* Numbers the strongest cores in `owners`. */
FOS_VECTORISED static void pick_cores(series *all, slice *self, const float *excess,
                                      const uint8_t *cores)
{
    const fos_canvas *canvas = all->canvas;
    size_t pieces = fos_label(canvas, cores);
    double *sums = memset(all->tallies, 0, (pieces + 1) * sizeof *sums);
    for (size_t i = 0; i < canvas->cells; i++)
        if (cores[i])
            sums[canvas->labels[i]] += excess[i];
    while (self->blob_count < MOST_BLOBS) {
        size_t best = 0;
        for (size_t piece = 1; piece <= pieces; piece++)
            best = sums[piece] > sums[best] ? piece : best;
        if (best == 0)
            return;
        self->blobs[self->blob_count++].evidence =
            sums[best] / (self->millimetre * self->millimetre);
        sums[best] = 0;
        const uint32_t *labels = canvas->labels, piece = (uint32_t)best;
        uint8_t *owners = self->owners, owner = (uint8_t)self->blob_count;
        for (size_t i = 0, cells = canvas->cells; i < cells; i++)
            owners[i] = labels[i] == piece ? owner : owners[i];
    }
}

/* Leaves 1 in `plain` on brain that is about normal and even, and 0 elsewhere. */
static void find_plain_brain(series *all, const slice *self, float *plain)
{
    float *means = all->fields[1];
    for (size_t i = 0; i < all->canvas->cells; i++)
        plain[i] = self->values[i] * self->values[i];
    fos_blur(all->canvas, plain, TEXTURE_MM * self->millimetre, plain);
    fos_blur(all->canvas, self->values, TEXTURE_MM * self->millimetre, means);
    for (size_t i = 0; i < all->canvas->cells; i++)
        plain[i] = (float)((fabsf(means[i] - 1) < PLAIN_LEVEL) &
                           (plain[i] - means[i] * means[i] < PLAIN_DEVIATION * PLAIN_DEVIATION));
}

/* Grows a core back to its blob, and weighs its evidence by its surroundings. */
FOS_VECTORISED static void weigh_blob(series *all, slice *self, size_t index, const uint8_t *bright,
                                      const float *plain)
{
    const fos_canvas *canvas = all->canvas;
    uint8_t *near = all->masks[1], *far = all->masks[2], owner = (uint8_t)(index + 1);
    uint8_t *owners = self->owners;
    const uint8_t *brain = self->brain;
    size_t cells = canvas->cells;
    uint32_t area = 0, around = 0, normal = 0;
    for (size_t i = 0; i < cells; i++)
        near[i] = owners[i] == owner;
    fos_dilate(canvas, near, THINNEST_MM * self->millimetre, near);
    for (size_t i = 0; i < cells; i++) {
        uint8_t joins = near[i] & (!owners[i] | (owners[i] == owner));
        owners[i] = joins ? owner : owners[i];
        area += joins;
    }
    self->blobs[index].area += area;
    fos_dilate(canvas, near, MARGIN_MM * self->millimetre, near);
    fos_dilate(canvas, near, SURROUNDINGS_MM * self->millimetre, far);
    for (size_t i = 0; i < cells; i++) {
        uint32_t counts = far[i] & !near[i] & !bright[i];
        around += counts;
        normal += counts & brain[i] & (plain[i] > 0);
    }
    double share = around ? (double)normal / (double)around : 0;
    self->blobs[index].evidence *= share * share;
}

void find_blobs(series *all, slice *self)
{
    const fos_canvas *canvas = all->canvas;
    if (!memchr(self->brain, 1, canvas->cells))
        return;
    midline line = straighten(all, self);
    rescale(all, self, &line);
    remove_shading(&all->sketch, self->values);
    float *excess = all->fields[0], *plain = all->fields[2];
    uint8_t *bright = all->masks[0], *cores = all->masks[1];
    measure_excess(all, self, &line, excess);
    for (size_t i = 0, cells = canvas->cells; i < cells; i++)
        bright[i] = excess[i] > LEAST_EXCESS;
    fos_fill_holes(canvas, bright); /* a ring counts as what it encloses */
    fos_erode(canvas, bright, THINNEST_MM * self->millimetre, cores);
    pick_cores(all, self, excess, cores);
    if (self->blob_count)
        find_plain_brain(all, self, plain);
    for (size_t b = 0; b < self->blob_count; b++)
        weigh_blob(all, self, b, bright, plain);
}
