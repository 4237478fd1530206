/* Where the lesion lies, and its shape. The slice of the slice is unknown, so depth does most of
 * the work: the sella is far from the skin in all three slices, and the convexity is close to it.
 */
#include "measures.h"

#include <string.h>

/* Of the lesion's cells, in cells. */
typedef struct moments {
    double count, centre[3];
    double spread[3][3]; /* central, and divided by `count` */
    double depth;        /* the mean distance from the margin */
} moments;

static moments moments_of(const ctx_patch *patch)
{
    moments sum = {0};
    const int *size = patch->lattice.size;
    for (int z = 0, i = 0; z < size[2]; z++)
        for (int y = 0; y < size[1]; y++)
            for (int x = 0; x < size[0]; x++, i++) {
                if (!patch->inside[i])
                    continue;
                const double at[] = {x, y, z};
                sum.count++;
                sum.depth -= patch->distance[i];
                for (int j = 0; j < 3; j++) {
                    sum.centre[j] += at[j];
                    for (int k = 0; k < 3; k++)
                        sum.spread[j][k] += at[j] * at[k];
                }
            }
    const double within_cell = 1.0 / 12;
    sum.depth /= sum.count;
    for (int j = 0; j < 3; j++)
        sum.centre[j] /= sum.count;
    for (int j = 0; j < 3; j++)
        for (int k = 0; k < 3; k++)
            sum.spread[j][k] = sum.spread[j][k] / sum.count - sum.centre[j] * sum.centre[k] +
                               (j == k) * within_cell;
    return sum;
}

static double radius_of_ball(double volume)
{
    return cbrt(3 * volume / (4 * M_PI));
}

/* Below the skin of a slice's head or of a volume's, whichever is not NULL. */
static double depth_at(const ctx_head *head, const ctx_hull *hull, const double point[3])
{
    return hull ? ctx_hull_depth(hull, point)
                : ctx_head_depth(head, (ctx_point){point[0], point[1]});
}

/* Depth is concave, so its least value over the lesion is on the margin. */
static double least_depth(const ctx_head *head, const ctx_hull *hull, const ctx_patch *patch,
                          double shallowest[3])
{
    double least = INFINITY, at[3], point[3];
    for (int i = 0; i < patch->cells; i++)
        if (ctx_on_margin(patch, i)) {
            ctx_cell_at(patch, i, at);
            ctx_lattice_point(&patch->lattice, at, point);
            double depth = depth_at(head, hull, point);
            if (depth < least) {
                least = depth;
                memcpy(shallowest, point, sizeof point);
            }
        }
    return fmax(least, 0);
}

void ctx_measure_place(const ctx_head *head, const ctx_patch *patch, double *values)
{
    moments lesion = moments_of(patch);
    double centre[3], shallowest[3], step = patch->lattice.step;
    ctx_lattice_point(&patch->lattice, lesion.centre, centre);
    double depth = depth_at(head, NULL, centre);
    if (depth < 0)
        return;
    double least = least_depth(head, NULL, patch, shallowest),
           head_radius = sqrt(head->area / M_PI);
    double across = centre[0] - head->centre.x, down = centre[1] - head->centre.y;
    values[F_depth_below_scalp] = depth / head->millimetre;
    values[F_least_depth_below_scalp] = least / head->millimetre;
    values[F_relative_depth] = least / head_radius;
    values[F_distance_from_head_centre] = hypot(across, down) / head_radius;
    values[F_distance_from_midline] = fabs(across) / head->millimetre;
    values[F_height_in_head] = (head->bottom - centre[1]) / (head->bottom - head->top);
    values[F_share_of_head] = lesion.count * step * step / head->area;
}

/* Public volumes are mostly stripped, so there the brain stands in for the head. */
void ctx_measure_volume_place(const ctx_hull *hull, const ctx_patch *patch, double to_skin,
                              double *values)
{
    moments lesion = moments_of(patch);
    double centre[3], shallowest[3], off[3];
    ctx_lattice_point(&patch->lattice, lesion.centre, centre);
    double depth = depth_at(NULL, hull, centre);
    if (depth < 0)
        return;
    double least = least_depth(NULL, hull, patch, shallowest),
           head_radius = radius_of_ball(hull->volume);
    for (int axis = 0; axis < 3; axis++)
        off[axis] = centre[axis] - hull->centre[axis];
    int up = hull->up;
    double height = (centre[up] - hull->low[up]) / (hull->high[up] - hull->low[up]);
    values[F_depth_below_scalp] = depth + to_skin;
    values[F_least_depth_below_scalp] = least + to_skin;
    values[F_relative_depth] = least / head_radius;
    values[F_distance_from_head_centre] = hypot(hypot(off[0], off[1]), off[2]) / head_radius;
    values[F_distance_from_midline] = fabs(off[hull->across]);
    values[F_height_in_head] = hull->head_first ? 1 - height : height;
    values[F_share_of_head] = lesion.count / hull->volume;
}

/* Down the slope of the depth, which is the normal of the nearest side. */
static void go_to_skin(const ctx_head *head, const ctx_hull *hull, const double from[3],
                       double to[3])
{
    const double nudge = 1e-6 * (hull ? 1 : head->millimetre);
    double depth = depth_at(head, hull, from);
    for (int axis = 0; axis < 3; axis++) {
        double near[3] = {from[0], from[1], from[2]};
        near[axis] += nudge;
        to[axis] = from[axis] - fmax(depth, 0) * (depth_at(head, hull, near) - depth) / nudge;
    }
}

void ctx_find_line(const ctx_head *head, const ctx_hull *hull, const ctx_patch *patch, int feature,
                   double ends[2][3])
{
    double *from = ends[0], *to = ends[1];
    ctx_lattice_point(&patch->lattice, moments_of(patch).centre, from);
    if (feature == F_least_depth_below_scalp || feature == F_relative_depth)
        least_depth(head, hull, patch, from);
    memcpy(to, from, sizeof ends[0]);
    const double *centre =
        hull ? hull->centre : (double[]){head->centre.x, head->centre.y, from[2]};
    int across = hull ? hull->across : 0, up = hull ? hull->up : 1;
    if (feature == F_distance_from_head_centre)
        memcpy(to, centre, sizeof ends[0]);
    else if (feature == F_distance_from_midline)
        to[across] = centre[across];
    else if (feature == F_height_in_head)
        to[up] = !hull ? head->bottom : hull->head_first ? hull->high[up] : hull->low[up];
    else
        go_to_skin(head, hull, from, to);
}

/* The largest eigenvalue of a symmetric matrix over its smallest, by the trigonometric solution of
 * its characteristic cubic. */
static double eigenvalue_ratio(double m[3][3])
{
    double mean = (m[0][0] + m[1][1] + m[2][2]) / 3;
    double a = m[0][0] - mean, b = m[1][1] - mean, c = m[2][2] - mean;
    double d = m[0][1], e = m[0][2], f = m[1][2];
    double scale = sqrt((a * a + b * b + c * c + 2 * (d * d + e * e + f * f)) / 6);
    if (scale == 0)
        return 1;
    double determinant = a * b * c + 2 * d * e * f - a * f * f - b * e * e - c * d * d;
    double angle = acos(fmax(-1, fmin(1, determinant / (2 * pow(scale, 3))))) / 3;
    return (mean + 2 * scale * cos(angle)) / (mean + 2 * scale * cos(angle + 2 * M_PI / 3));
}

/* The mean distance from the margin is a third of a disc's radius, and a quarter of a ball's. */
void ctx_measure_shape(const ctx_patch *patch, double *values)
{
    moments lesion = moments_of(patch);
    bool is_volume = ctx_is_volume(patch);
    double radius = is_volume ? radius_of_ball(lesion.count) : sqrt(lesion.count / M_PI);
    double xx = lesion.spread[0][0], yy = lesion.spread[1][1];
    double spread = xx + yy, gap = hypot(xx - yy, 2 * lesion.spread[0][1]);
    values[F_diameter] = 2 * radius;
    values[F_compactness] = (is_volume ? 4 : 3) * lesion.depth / radius;
    values[F_elongation] =
        sqrt(is_volume ? eigenvalue_ratio(lesion.spread) : (spread + gap) / (spread - gap));
}
