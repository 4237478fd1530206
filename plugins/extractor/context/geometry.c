/* Where the lesion lies, and its shape. The plane of the slice is unknown, so depth does most of
 * the work: the sella is far from the skin in all three planes, and the convexity is close to it.
 */
#include "measures.h"

/* Of the lesion's cells, in cells. */
typedef struct moments {
    double count, x, y;
    double xx, yy, xy; /* central, and divided by `count` */
    double depth;      /* the mean distance from the margin */
} moments;

static moments moments_of(const ctx_patch *patch)
{
    moments sum = {0};
    for (int y = 0, i = 0; y < patch->grid.height; y++)
        for (int x = 0; x < patch->grid.width; x++, i++)
            if (patch->inside[i]) {
                sum.count++;
                sum.x += x;
                sum.y += y;
                sum.xx += x * x;
                sum.yy += y * y;
                sum.xy += x * y;
                sum.depth -= patch->distance[i];
            }
    double count = sum.count, x = sum.x / count, y = sum.y / count;
    const double within_cell = 1.0 / 12;
    return (moments){.count = count,
                     .x = x,
                     .y = y,
                     .xx = sum.xx / count - x * x + within_cell,
                     .yy = sum.yy / count - y * y + within_cell,
                     .xy = sum.xy / count - x * y,
                     .depth = sum.depth / count};
}

/* Depth is concave, so its least value over the lesion is on the margin. */
static double least_depth(const ctx_head *head, const ctx_patch *patch)
{
    double least = INFINITY;
    for (int y = 0, i = 0; y < patch->grid.height; y++)
        for (int x = 0; x < patch->grid.width; x++, i++)
            if (ctx_on_margin(patch, i))
                least = fmin(least, ctx_head_depth(head, ctx_grid_point(&patch->grid, x, y)));
    return fmax(least, 0);
}

void ctx_measure_place(const ctx_head *head, const ctx_patch *patch, double *values)
{
    moments lesion = moments_of(patch);
    ctx_point centre = ctx_grid_point(&patch->grid, lesion.x, lesion.y);
    double depth = ctx_head_depth(head, centre);
    if (depth < 0)
        return;
    double least = least_depth(head, patch), head_radius = sqrt(head->area / M_PI);
    double across = centre.x - head->centre.x, down = centre.y - head->centre.y;
    values[F_depth_below_scalp] = depth / head->millimetre;
    values[F_least_depth_below_scalp] = least / head->millimetre;
    values[F_relative_depth] = least / head_radius;
    values[F_distance_from_head_centre] = hypot(across, down) / head_radius;
    values[F_distance_from_midline] = fabs(across) / head->millimetre;
    values[F_height_in_head] = (head->bottom - centre.y) / (head->bottom - head->top);
    values[F_share_of_head] = lesion.count * patch->grid.step * patch->grid.step / head->area;
}

/* The mean distance from the margin of a disc is a third of its radius. */
void ctx_measure_shape(const ctx_patch *patch, double *values)
{
    moments lesion = moments_of(patch);
    double radius = sqrt(lesion.count / M_PI);
    double spread = lesion.xx + lesion.yy, gap = hypot(lesion.xx - lesion.yy, 2 * lesion.xy);
    values[F_diameter] = 2 * radius;
    values[F_compactness] = 3 * lesion.depth / radius;
    values[F_elongation] = sqrt((spread + gap) / (spread - gap));
}
