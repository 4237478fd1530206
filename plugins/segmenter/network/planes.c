/* A plane runs from black at its darkest half percent to white at its brightest, so the image's
 * unit does not matter, and nor does whether a slice came alone or in a volume. */
#include "planes.h"
#include "common/sample.h"

#include <foschia/vector.h>

static const double MARGIN = 0.02, CLIPPED_SHARE = 0.005, NEIGHBOUR_MM = 4;

/* Odd, so that the sample of a plane visits every column. */
enum { SAMPLED_ONE_IN = 5 };

typedef struct extent {
    double low[2], high[2];
} extent;

static size_t area_of(const camera *self)
{
    return (size_t)self->grid.width * (size_t)self->grid.height;
}

int camera_open(camera *self, size_t side, fos_arena *arena, fos_error *error)
{
    self->grid.width = self->grid.height = (int)side;
    self->cells = FOS_TAKE(arena, float, area_of(self));
    self->sample = FOS_TAKE(arena, float, area_of(self) / SAMPLED_ONE_IN + 2);
    return arena->failed ? fos_fail_memory(error) : 0;
}

static fos_image slice_of(const fos_image *slices, size_t z)
{
    fos_image slice = *slices;
    slice.size[2] = 1;
    slice.pixels = (char *)slices->pixels + z * fos_image_bytes(&slice);
    return slice;
}

static void include(extent *all, double x, double y)
{
    const double point[] = {x, y};
    for (size_t a = 0; a < 2; a++) {
        all->low[a] = fmin(all->low[a], point[a]);
        all->high[a] = fmax(all->high[a], point[a]);
    }
}

void camera_aim(camera *self, const fos_series *series)
{
    const fos_image *slices = series->slices;
    const double *spacing = slices->spacing, *down = slices->direction[1];
    self->series = series;
    self->is_upside_down = slices->has_place && down[1] - down[2] < 0;
    self->stride =
        slices->has_depth && slices->has_spacing
            ? (size_t)fmin(fmax(round(NEIGHBOUR_MM / spacing[2]), 1), (double)slices->size[2])
            : 1;
    extent all = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t z = self->stride / 2; z < slices->size[2]; z += self->stride) {
        fos_image slice = slice_of(slices, z);
        if (ctx_find_head(&self->head, &slice)) {
            include(&all, self->head.left, self->head.top);
            include(&all, self->head.right, self->head.bottom);
        }
    }
    if (all.low[0] > all.high[0])
        all = (extent){
            {0, 0}, {(double)slices->size[0] * spacing[0], (double)slices->size[1] * spacing[1]}};
    for (const fos_hint *hint = series->hints; hint < series->hints + series->hint_count; hint++) {
        include(&all, (double)hint->low[0] * spacing[0], (double)hint->low[1] * spacing[1]);
        include(&all, (double)(hint->high[0] + 1) * spacing[0],
                (double)(hint->high[1] + 1) * spacing[1]);
    }
    double side = (1 + 2 * MARGIN) * fmax(all.high[0] - all.low[0], all.high[1] - all.low[1]);
    self->grid.corner =
        (ctx_point){(all.low[0] + all.high[0] - side) / 2, (all.low[1] + all.high[1] - side) / 2};
    self->grid.step = side / self->grid.width;
}

/* NaN, which is off the image or undefined, is black. */
static void write_bytes(const camera *self, float black, float white, uint8_t *plane)
{
    size_t side = (size_t)self->grid.width;
    float scale = UINT8_MAX / (white - black);
    for (size_t y = 0; y < side; y++) {
        const float *row = self->cells + (self->is_upside_down ? side - 1 - y : y) * side;
        for (size_t x = 0; x < side; x++) {
            float grey = (row[x] - black) * scale;
            *plane++ = grey > 0 ? (uint8_t)lrintf(fos_min(grey, UINT8_MAX)) : 0;
        }
    }
}

bool camera_draw(camera *self, size_t sequence, size_t z, uint8_t *plane)
{
    fos_image slice = slice_of(&self->series->slices[sequence], z);
    ctx_resample(&slice, &self->grid, self->cells, self->head.line);
    ctx_sample sample = {self->sample, 0};
    for (size_t i = 0; i < area_of(self); i += SAMPLED_ONE_IN)
        if (isfinite(self->cells[i]))
            ctx_sample_add(&sample, self->cells[i]);
    float black = (float)ctx_quantile(sample, CLIPPED_SHARE);
    float white = (float)ctx_quantile(sample, 1 - CLIPPED_SHARE);
    bool has_signal = ctx_above(black, white) > 0;
    write_bytes(self, black, has_signal ? white : INFINITY, plane);
    return has_signal;
}

void camera_draw_mask(camera *self, const uint8_t *marks, size_t z, uint8_t *plane)
{
    fos_image mask = *self->series->slices;
    mask.type = FOS_UINT8;
    mask.pixels = (void *)marks;
    mask = slice_of(&mask, z);
    ctx_resample(&mask, &self->grid, self->cells, self->head.line);
    write_bytes(self, 0, 1, plane);
}

float camera_place(const camera *self, size_t axis, double position)
{
    double corner = axis ? self->grid.corner.y : self->grid.corner.x;
    double place = (position * self->series->slices->spacing[axis] - corner) /
                   (self->grid.step * self->grid.width);
    return (float)(axis && self->is_upside_down ? 1 - place : place);
}
