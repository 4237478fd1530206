/* Tries tilts through the head's centre, and then refines the tilt and the offset together. The
 * cost is the absolute difference from the mirror image, on every few cells. */
#include "midline.h"

enum { MOST_DEGREES = 24, COARSE_DEGREES = 3, REFINEMENTS = 3, SAMPLES_ACROSS = 64 };

typedef struct pose {
    double degrees, offset_mm, cost;
} pose;

static midline line_of(const fos_sketch *sketch, pose at)
{
    double angle = at.degrees * M_PI / 180;
    return (midline){{sketch->centre.x + at.offset_mm * sketch->millimetre, sketch->centre.y},
                     {cos(angle), sin(angle)}};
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

midline find_midline(const fos_sketch *sketch, const float *shape)
{
    pose best = {.cost = INFINITY};
    for (int tilt = 0; tilt <= MOST_DEGREES; tilt += COARSE_DEGREES)
        for (int sign = tilt ? -1 : 1; sign <= 1; sign += 2)
            try_pose(sketch, shape, (pose){.degrees = sign * tilt}, &best);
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
