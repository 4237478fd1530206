/* A box gives the ellipse within it. A seed gives the closed path around it that crosses the most
 * contrast: rays are cast from the seed, and dynamic programming picks a radius on each, close to
 * that on the ray before. The path goes round twice, and its middle lap is kept, so that it closes.
 * A lesion may be brighter or darker than its surroundings, but darker ones count for half, since
 * most dark things in a head are not lesions. */
#include "series.h"

#include <stdlib.h>

enum { STEPS = 60, WINDOW = 3, MOST_JUMP = 2, LAPS = 2 * RAYS };
static const double MOST_CONTRAST = 0.3, JUMP_COST = 0.01, STEP_COST = 0.002, DARK_SHARE = 0.5;

/* How far past the rays' path the lesion may reach. */
static const double LEEWAY = 1.15;

void guide_by_box(series *all, size_t z)
{
    slice *self = &all->slices[z];
    const fos_hint *box = self->hint;
    double half[3];
    for (int axis = 0; axis < 3; axis++)
        half[axis] = (double)(box->high[axis] - box->low[axis] + 1) / 2;
    double off_middle = ((double)(z - box->low[2]) + 0.5 - half[2]) / half[2];
    const double *spacing = all->sketch.image->spacing, step = all->sketch.grid.step;
    const double half_a_cell = 0.501; /* so that even the smallest box holds one */
    self->guide = (guide){.kind = BY_BOX,
                          .centre = centre_of(all, box),
                          .half = {fmax(half[0] * spacing[0] / step, half_a_cell),
                                   fmax(half[1] * spacing[1] / step, half_a_cell)},
                          .section = sqrt(1 - off_middle * off_middle)};
}

bearing bearing_of(const guide *from, size_t cell, int width)
{
    ctx_point at = point_of(cell, width);
    double x = at.x - from->centre.x, y = at.y - from->centre.y;
    if (from->kind == BY_BOX) {
        x = fabs(x) / from->half.x;
        y = fabs(y) / from->half.y;
        return (bearing){sqrt(x * x + y * y) / from->section, x > y ? x : y};
    }
    double turn = RAYS + atan2(y, x) * RAYS / (2 * M_PI);
    double before = from->radii[(int)turn % RAYS], after = from->radii[((int)turn + 1) % RAYS];
    double share = sqrt(x * x + y * y) / (before + (turn - floor(turn)) * (after - before));
    return (bearing){GUIDE_EDGE * share, share / LEEWAY};
}

typedef struct fan {
    double at[RAYS][STEPS];
} fan;

/* How much brighter each ray is just before each step than from there on. */
static void measure_falls(const series *all, const slice *self, ctx_point seed, double step,
                          fan *falls)
{
    for (int ray = 0; ray < RAYS; ray++) {
        double dx = step * cos(2 * M_PI * ray / RAYS), dy = step * sin(2 * M_PI * ray / RAYS);
        double values[STEPS];
        for (int s = 0; s < STEPS; s++) {
            ctx_point at = {seed.x + s * dx, seed.y + s * dy};
            float value =
                ctx_interpolate(&all->sketch.grid, self->values, (float)at.x, (float)at.y);
            values[s] = isnan(value) ? self->values[nearest_cell(all->canvas, at)] : value;
        }
        for (int s = WINDOW; s <= STEPS - WINDOW; s++) {
            double fall = 0;
            for (int w = 0; w < WINDOW; w++)
                fall += (values[s - 1 - w] - values[s + w]) / WINDOW;
            falls->at[ray][s] = fmax(fmin(fall, MOST_CONTRAST), -MOST_CONTRAST);
        }
    }
}

static double reward(const fan *falls, int ray, int step, double sign)
{
    double gain = sign * falls->at[ray][step] - STEP_COST * step;
    return sign < 0 && gain > 0 ? DARK_SHARE * gain : gain;
}

/* Writes a step for each ray, and returns their mean reward. */
static double best_path(const fan *falls, double sign, int *path)
{
    enum { FIRST = WINDOW, LAST = STEPS - WINDOW };
    double totals[2][STEPS] = {{0}}, sum = 0;
    uint8_t came_from[LAPS][STEPS];
    for (int turn = 0; turn < LAPS; turn++)
        for (int s = FIRST; s <= LAST; s++) {
            double best = -INFINITY;
            came_from[turn][s] = (uint8_t)s;
            for (int from = s - MOST_JUMP; from <= s + MOST_JUMP; from++) {
                if (from < FIRST || from > LAST)
                    continue;
                double total = totals[turn % 2][from] - JUMP_COST * abs(from - s);
                came_from[turn][s] = total > best ? (uint8_t)from : came_from[turn][s];
                best = total > best ? total : best;
            }
            totals[1 - turn % 2][s] = best + reward(falls, turn % RAYS, s, sign);
        }
    int step = FIRST;
    for (int s = FIRST; s <= LAST; s++)
        step = totals[LAPS % 2][s] > totals[LAPS % 2][step] ? s : step;
    for (int turn = LAPS - 1; turn >= RAYS / 2; step = came_from[turn--][step])
        path[turn % RAYS] = step;
    for (int ray = 0; ray < RAYS; ray++)
        sum += reward(falls, ray, path[ray], sign);
    return sum / RAYS;
}

double guide_by_rays(const series *all, slice *self, ctx_point seed)
{
    /* A lesion that is cropped closely passes for the head, which makes the millimetre too short.
     */
    double step = fmax(self->millimetre, (double)all->canvas->width / FOS_SKETCH_SIDE);
    fan falls;
    int bright[RAYS] = {0}, dark[RAYS] = {0};
    measure_falls(all, self, seed, step, &falls);
    double if_bright = best_path(&falls, 1, bright), if_dark = best_path(&falls, -1, dark);
    self->guide = (guide){.kind = BY_RAYS, .centre = seed};
    for (int ray = 0; ray < RAYS; ray++)
        self->guide.radii[ray] =
            fmax(((if_bright >= if_dark ? bright : dark)[ray] - 0.5) * step, 1);
    return fmax(if_bright, if_dark);
}
