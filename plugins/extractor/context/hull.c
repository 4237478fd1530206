/* Finds the head as common/head.c does in a slice: large pieces of tissue on a thumbnail, wrapped
 * in a convex hull. The facets face along every direction with whole coordinates up to STEEPEST, a
 * set that flipping or permuting the axes leaves as it is. So the order of storage does not matter.
 */
#include "hull.h"

#include "anatomy.h"
#include "common/sample.h"

#include <string.h>

enum { STEEPEST = 4, LEAST_CELLS = 4, LEAST_SKIN_FACETS = CTX_FACETS / 16 };
static const double LEAST_SHARE_OF_IMAGE = 0.003;

/* A face cuts the head if the tissue on it is this much of the fullest slice's. A ball has then
 * lost a tenth of its width. */
static const double CUT_BY_FACE = 0.36;

enum { AIR, HEAD, UNVISITED, VISITED };

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

bool ctx_draw_hull(ctx_hull *hull, const fos_image *image)
{
    if (!ctx_has_spacing(image))
        return false;
    ctx_lattice *lattice = &hull->lattice;
    double extent[3];
    for (int axis = 0; axis < 3; axis++)
        extent[axis] = (double)image->size[axis] * image->spacing[axis];
    lattice->step = fmax(extent[0], fmax(extent[1], extent[2])) / CTX_HULL_SIDE;
    for (int axis = 0; axis < 3; axis++) {
        double cells = ctx_whole_cells(extent[axis] / lattice->step);
        if (!(cells >= LEAST_CELLS && isnormal(pow(lattice->step, 3))))
            return false;
        lattice->size[axis] = (int)cells;
        lattice->corner[axis] = (extent[axis] - cells * lattice->step) / 2;
    }
    ctx_resample_volume(image, NULL, lattice, hull->thumbnail, &hull->resampler);
    hull->black = ctx_subtract_air(hull->thumbnail, ctx_lattice_cells(lattice), hull->values);
    return true;
}

/* Turns the piece around `seed` from one mark to another, and returns the volume of its box. */
static int flood(ctx_hull *hull, int seed, uint8_t from, uint8_t to)
{
    const int *size = hull->lattice.size, strides[] = {1, size[0], size[0] * size[1]};
    int low[] = {size[0], size[1], size[2]}, high[3] = {0}, queued = 0;
    hull->queue[queued++] = (uint32_t)seed;
    hull->tissue[seed] = to;
    for (int next = 0; next < queued; next++) {
        int cell = (int)hull->queue[next], row = cell / size[0];
        const int at[] = {cell % size[0], row % size[1], row / size[1]};
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = at[axis] < low[axis] ? at[axis] : low[axis];
            high[axis] = at[axis] > high[axis] ? at[axis] : high[axis];
            const int neighbours[] = {cell - (at[axis] > 0) * strides[axis],
                                      cell + (at[axis] < size[axis] - 1) * strides[axis]};
            for (int i = 0; i < 2; i++)
                if (hull->tissue[neighbours[i]] == from) {
                    hull->tissue[neighbours[i]] = to;
                    hull->queue[queued++] = (uint32_t)neighbours[i];
                }
        }
    }
    return (high[0] - low[0] + 1) * (high[1] - low[1] + 1) * (high[2] - low[2] + 1);
}

/* Keeps the pieces whose box is an eighth of the largest, or half of it along each side. */
static bool keep_large_pieces(ctx_hull *hull, float threshold)
{
    int count = ctx_lattice_cells(&hull->lattice), pieces = 0;
    float largest = 0, *boxes = hull->values;
    for (int i = 0; i < count; i++)
        hull->tissue[i] = hull->thumbnail[i] > threshold ? UNVISITED : AIR;
    for (int i = 0; i < count; i++)
        if (hull->tissue[i] == UNVISITED) {
            boxes[pieces] = (float)flood(hull, i, UNVISITED, VISITED);
            largest = fos_max(largest, boxes[pieces++]);
        }
    for (int i = 0; i < count; i++)
        if (hull->tissue[i] == VISITED)
            flood(hull, i, VISITED, 8 * *boxes++ >= largest ? HEAD : AIR);
    return pieces > 0;
}

static void aim_facets(ctx_hull *hull)
{
    ctx_facet *facet = hull->facets;
    for (int x = -STEEPEST; x <= STEEPEST; x++)
        for (int y = -STEEPEST; y <= STEEPEST; y++)
            for (int z = -STEEPEST; z <= STEEPEST; z++) {
                double length = sqrt(x * x + y * y + z * z);
                bool is_multiple = !(x % 2 || y % 2 || z % 2) || !(x % 3 || y % 3 || z % 3);
                if (!is_multiple)
                    *facet++ = (ctx_facet){.normal = {x / length, y / length, z / length},
                                           .offset = -INFINITY};
            }
}

/* Walks from a face along an axis, and pushes the facets out to where it meets the head, which it
 * finds to a fraction of a cell. */
static void probe(ctx_hull *hull, float threshold, const int from[3], int axis, int sign)
{
    const int *size = hull->lattice.size, strides[] = {1, size[0], size[0] * size[1]};
    int cell = from[0] + from[1] * strides[1] + from[2] * strides[2], steps = 0;
    for (; steps < size[axis] && hull->tissue[cell] == AIR; steps++)
        cell += sign * strides[axis];
    if (steps == size[axis])
        return;
    double along = -0.5, at[] = {from[0], from[1], from[2]}, point[3];
    if (steps > 0) {
        float inner = hull->thumbnail[cell], outer = hull->thumbnail[cell - sign * strides[axis]];
        along = steps - (double)((inner - threshold) / (inner - outer));
    }
    at[axis] += sign * along;
    ctx_lattice_point(&hull->lattice, at, point);
    hull->low[axis] = fmin(hull->low[axis], point[axis]);
    hull->high[axis] = fmax(hull->high[axis], point[axis]);
    for (ctx_facet *facet = hull->facets; facet < hull->facets + CTX_FACETS; facet++)
        if (dot(point, facet->normal) > facet->offset) {
            facet->offset = dot(point, facet->normal);
            memcpy(facet->contact, point, sizeof point);
        }
}

static int face_under(const ctx_lattice *lattice, const ctx_facet *facet)
{
    int found = -1;
    for (int axis = 0; axis < 3; axis++) {
        double at = (facet->contact[axis] - lattice->corner[axis]) / lattice->step;
        if (fmin(at, lattice->size[axis] - at) < 0.75 &&
            (found < 0 || fabs(facet->normal[axis]) > fabs(facet->normal[found])))
            found = axis;
    }
    return found;
}

static void wrap(ctx_hull *hull, float threshold)
{
    const int *size = hull->lattice.size;
    aim_facets(hull);
    for (int axis = 0; axis < 3; axis++) {
        hull->low[axis] = INFINITY;
        hull->high[axis] = -INFINITY;
        int u = (axis + 1) % 3, v = (axis + 2) % 3, from[3];
        for (from[u] = 0; from[u] < size[u]; from[u]++)
            for (from[v] = 0; from[v] < size[v]; from[v]++)
                for (int sign = -1; sign <= 1; sign += 2) {
                    from[axis] = sign > 0 ? 0 : size[axis] - 1;
                    probe(hull, threshold, from, axis, sign);
                }
    }
    for (ctx_facet *facet = hull->facets; facet < hull->facets + CTX_FACETS; facet++)
        facet->cut = face_under(&hull->lattice, facet);
}

/* From the cells whose centres are inside. */
static void measure(ctx_hull *hull)
{
    const ctx_lattice *lattice = &hull->lattice;
    double count = 0, sums[3] = {0};
    for (int z = 0, row = 0; z < lattice->size[2]; z++)
        for (int y = 0; y < lattice->size[1]; y++, row++) {
            ctx_span span = ctx_hull_row(hull, lattice, row, 0);
            double cells = span.end - span.first;
            count += cells;
            sums[0] += cells * (span.first + span.end - 1) / 2;
            sums[1] += cells * y;
            sums[2] += cells * z;
        }
    hull->volume = count * pow(lattice->step, 3);
    ctx_lattice_point(lattice, (double[]){sums[0] / count, sums[1] / count, sums[2] / count},
                      hull->centre);
}

static float signal_below(const ctx_hull *hull, const ctx_facet *facet, int depth_mm)
{
    const ctx_lattice *lattice = &hull->lattice;
    float at[3];
    for (int k = 0; k < 3; k++)
        at[k] = (float)((facet->contact[k] - depth_mm * facet->normal[k] - lattice->corner[k]) /
                            lattice->step -
                        0.5);
    return ctx_lattice_interpolate(lattice, hull->thumbnail, at);
}

/* The skin votes. Where the frame cuts off all of it, as on a slab through the vertex, every facet
 * that faces along the cut does. */
static bool has_skull(const ctx_hull *hull, bool only_skin)
{
    ctx_skull_vote vote = {0};
    for (const ctx_facet *facet = hull->facets; facet < hull->facets + CTX_FACETS; facet++) {
        if (facet->cut >= 0 && (only_skin || facet->normal[facet->cut] != 0))
            continue;
        float below[CTX_SKULL_REACH_MM + 1];
        for (int depth_mm = 0; depth_mm <= CTX_SKULL_REACH_MM; depth_mm++)
            below[depth_mm] = signal_below(hull, facet, depth_mm);
        ctx_skull_count(&vote, signal_below(hull, facet, -CTX_AIR_MM), below);
    }
    return ctx_skull_found(vote);
}

static double median_signal(ctx_hull *hull, uint8_t of)
{
    ctx_sample sample = {hull->values, 0};
    for (int i = 0, count = ctx_lattice_cells(&hull->lattice); i < count; i++)
        if (hull->tissue[i] == of)
            ctx_sample_add(&sample, hull->thumbnail[i]);
    return ctx_quantile(sample, 0.5);
}

/* As in view.c, the lower face may rest on a neck, unless the head is squat. */
static ctx_view judge_view(ctx_hull *hull)
{
    if (!hull->has_skull &&
        !(median_signal(hull, AIR) <= CTX_BRIGHTEST_ERASED_AIR * median_signal(hull, HEAD)))
        return CTX_FRAGMENT;
    const int *size = hull->lattice.size;
    int areas[3][CTX_HULL_SIDE] = {{0}}, axes_cut = 0;
    const uint8_t *tissue = hull->tissue;
    for (int z = 0; z < size[2]; z++)
        for (int y = 0; y < size[1]; y++)
            for (int x = 0; x < size[0]; x++, tissue++) {
                areas[0][x] += *tissue;
                areas[1][y] += *tissue;
                areas[2][z] += *tissue;
            }
    bool enough = true;
    for (int axis = 0; axis < 3; axis++) {
        int fullest = 0;
        for (int i = 0; i < size[axis]; i++)
            fullest = areas[axis][i] > fullest ? areas[axis][i] : fullest;
        bool cuts[] = {areas[axis][0] > CUT_BY_FACE * fullest,
                       areas[axis][size[axis] - 1] > CUT_BY_FACE * fullest};
        double width = hull->high[hull->across] - hull->low[hull->across];
        if (axis == hull->up && hull->high[axis] - hull->low[axis] >= CTX_SQUAT * width)
            cuts[hull->head_first] = false;
        if (cuts[0] || cuts[1]) {
            axes_cut++;
            enough = fullest * hull->lattice.step * hull->lattice.step >= CTX_LEAST_PART_MM2;
        }
    }
    return axes_cut == 0             ? CTX_WHOLE_HEAD
           : axes_cut == 1 && enough ? CTX_PART_OF_HEAD
                                     : CTX_FRAGMENT;
}

bool ctx_outline_hull(ctx_hull *hull, const fos_image *image)
{
    int count = ctx_lattice_cells(&hull->lattice), skin = 0;
    float threshold = ctx_tissue_threshold(hull->thumbnail, count);
    if (!keep_large_pieces(hull, threshold))
        return false;
    wrap(hull, threshold);
    measure(hull);
    if (!(hull->volume >= LEAST_SHARE_OF_IMAGE * count * pow(hull->lattice.step, 3)))
        return false;
    ctx_anatomy anatomy = ctx_anatomy_of(image);
    hull->across = anatomy.axis[CTX_LEFT];
    hull->up = anatomy.axis[CTX_SUPERIOR];
    hull->head_first = anatomy.reversed[CTX_SUPERIOR];
    for (int i = 0; i < CTX_FACETS; i++)
        skin += hull->facets[i].cut < 0;
    hull->has_skull = has_skull(hull, skin >= LEAST_SKIN_FACETS);
    hull->view = judge_view(hull);
    return skin >= LEAST_SKIN_FACETS || hull->view == CTX_PART_OF_HEAD;
}

bool ctx_find_hull(ctx_hull *hull, const fos_image *image)
{
    return ctx_draw_hull(hull, image) && ctx_outline_hull(hull, image);
}

double ctx_hull_depth(const ctx_hull *hull, const double point[3])
{
    double least = INFINITY;
    for (const ctx_facet *facet = hull->facets; facet < hull->facets + CTX_FACETS; facet++) {
        double depth = facet->offset - dot(point, facet->normal);
        least = facet->cut < 0 && depth < least ? depth : least;
    }
    return least;
}

ctx_span ctx_hull_span(const ctx_hull *hull, const double start[3], double step, int count,
                       double depth)
{
    double low = 0, high = count - 1;
    for (const ctx_facet *facet = hull->facets; facet < hull->facets + CTX_FACETS && low <= high;
         facet++) {
        double facing_cut = facet->cut < 0 ? 0 : facet->normal[facet->cut];
        double clearance =
            facet->offset - depth * (1 - facing_cut * facing_cut) - dot(start, facet->normal);
        double rate = facet->normal[0] * step;
        if (rate > 0 && clearance < high * rate)
            high = clearance / rate;
        else if (rate < 0 && clearance < low * rate)
            low = clearance / rate;
        else if (rate == 0 && clearance < 0)
            high = -1;
    }
    return low <= high ? (ctx_span){(int)ceil(low), (int)high + 1} : (ctx_span){0, 0};
}

ctx_span ctx_hull_row(const ctx_hull *hull, const ctx_lattice *lattice, int row, double depth)
{
    int y = row % lattice->size[1], z = row / lattice->size[1];
    double start[3];
    ctx_lattice_point(lattice, (double[]){0, y, z}, start);
    return ctx_hull_span(hull, start, lattice->step, lattice->size[0], depth);
}
