/* Tries tilts through the head's centre, and then refines the tilt and the offset together. The
 * cost is the absolute difference from the mirror image, on every few cells. A head that is wider
 * than it is long may lie on its side, as slices cut from a NIfTI array do, so a level midline is
 * then tried too. */
#include "midline.h"

enum { MOST_DEGREES = 24, COARSE_DEGREES = 3, REFINEMENTS = 3, SAMPLES_ACROSS = 64 };

typedef struct pose {
    double degrees, offset_mm, cost;
} pose;

static midline line_of(const fos_sketch *sketch, pose at)
{
    double angle = at.degrees * M_PI / 180;
    midline line = {sketch->centre, {cos(angle), sin(angle)}};
    double *across = fabs(line.normal.x) > fabs(line.normal.y) ? &line.through.x : &line.through.y;
    *across += at.offset_mm * sketch->millimetre;
    return line;
}

static void try_pose(const fos_sketch *sketch, const float *shape, pose tried, pose *best)
{
    const ctx_grid *grid = &sketch->grid;
    midline line = line_of(sketch, tried);
    int stride = (grid->width + SAMPLES_ACROSS - 1) / SAMPLES_ACROSS;
    for (int y = 0; y < grid->height && tried.cost < best->cost; y += stride)
        for (int x = 0; x < grid->width; x += stride)
            if (sketch->depth[y * grid->width + x])
                tried.cost +=
                    fabsf(shape[y * grid->width + x] - mirrored(grid, shape, &line, x, y));
    if (tried.cost < best->cost)
        *best = tried;
}

static void try_tilts(const fos_sketch *sketch, const float *shape, int around, pose *best)
{
    for (int tilt = 0; tilt <= MOST_DEGREES; tilt += COARSE_DEGREES)
        for (int sign = tilt ? -1 : 1; sign <= 1; sign += 2)
            try_pose(sketch, shape, (pose){.degrees = around + sign * tilt}, best);
}

midline find_midline(const fos_sketch *sketch, const float *shape)
{
    const ctx_head *head = sketch->head;
    pose best = {.cost = INFINITY};
    try_tilts(sketch, shape, 0, &best);
    if (head->right - head->left > head->bottom - head->top)
        try_tilts(sketch, shape, 90, &best);
    for (int round = 0; round < REFINEMENTS; round++) {
        double step = 2.0 / (1 << round);
        pose from = best;
        for (int i = -1; i <= 1; i++)
            for (int j = -1; j <= 1; j++)
                try_pose(sketch, shape,
                         (pose){from.degrees + i * step, from.offset_mm + j * step, 0}, &best);
    }
    return line_of(sketch, best);
}
