/* Seen along the normal, the grid's rows are parallel lines in the plane. With s along them and t
 * across, each edge visits only the rows between its ends, and flips a bit where it crosses one.
 *
 * A ring is filled by the even-odd rule, which leaves a keyhole's inside out, and its path belongs
 * to the region (DICOM PS3.3, C.8.8.6.3). A ring within the region so far is a hole, and any other
 * adds to it, unless the file asks for exclusive or. */
#include "slab.h"

#include "stack.h"

#include <foschia/space.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double ON_PATH_MM = 1e-6;

enum { IN_RING = 1, ON_PATH = 2, IN_REGION = 4 };

/* The voxels of one row that are in the slab. */
typedef struct line {
    double s, t; /* of the first */
    dicom_run run;
    size_t start; /* of its cells */
} line;

typedef struct canvas {
    const slab *within;
    double along[3], across[3], pitch; /* the directions of s and t, and s from voxel to voxel */
    line *lines;                       /* in order of t */
    size_t count, cell_count;
    uint8_t *cells;
} canvas;

static int by_t(const void *first, const void *second)
{
    return dicom_by_value(&((const line *)first)->t, &((const line *)second)->t);
}

static int spend(const canvas *on, size_t work, fos_error *error)
{
    *on->within->allowance -= (double)work;
    return *on->within->allowance < 0
               ? fos_fail(error, "its contours are too many, or too tangled, to be outlines")
               : 0;
}

/* The indices from `low` up to, but without, `high` that the rings may reach. */
static void find_box(const slab *within, const ring *rings, size_t count, double low[3],
                     double high[3])
{
    for (int axis = 0; axis < 3; axis++) {
        double least = INFINITY, most = -INFINITY;
        for (const ring *own = rings; own < rings + count; own++)
            for (size_t p = 0; p < own->count; p++) {
                least = fmin(least, own->points[p][axis]);
                most = fmax(most, own->points[p][axis]);
            }
        double reach = (within->high - within->low) * fabs(within->normal[axis]);
        low[axis] = fmax(floor((least - reach) / within->spacing[axis]), 0);
        high[axis] =
            fmin(ceil((most + reach) / within->spacing[axis]) + 1, (double)within->size[axis]);
        high[axis] = fmax(high[axis], low[axis]);
    }
}

static void add_line(canvas *on, double first, double end, uint32_t y, uint32_t z)
{
    const slab *within = on->within;
    double point[] = {0, y * within->spacing[1], z * within->spacing[2]};
    double height = fos_dot(point, within->normal), rise = within->spacing[0] * within->normal[0];
    if (rise != 0) {
        double enters = (within->low - height) / rise, leaves = (within->high - height) / rise;
        first = fmax(first, ceil(fmin(enters, leaves)));
        end = fmin(end, ceil(fmax(enters, leaves)));
    }
    if (first >= end || (rise == 0 && (height < within->low || height >= within->high)))
        return;
    point[0] = first * within->spacing[0];
    on->lines[on->count++] =
        (line){.s = fos_dot(point, on->along),
               .t = fos_dot(point, on->across),
               .run = {within->segment, (uint32_t)first, y, z, (uint32_t)(end - first)},
               .start = on->cell_count};
    on->cell_count += (size_t)(end - first);
}

static int stretch_canvas(canvas *on, const ring *rings, size_t count, fos_error *error)
{
    const slab *within = on->within;
    fos_cross(within->normal, (double[]){1, 0, 0}, on->across);
    fos_normalise(on->across);
    fos_cross(on->across, within->normal, on->along);
    on->pitch = within->spacing[0] * on->along[0];

    double low[3], high[3];
    find_box(within, rings, count, low, high);
    size_t rows = (size_t)((high[1] - low[1]) * (high[2] - low[2]));
    if (spend(on, rows, error))
        return -1;
    on->lines = malloc((rows + 1) * sizeof(line));
    for (uint32_t z = (uint32_t)low[2]; on->lines && z < high[2]; z++)
        for (uint32_t y = (uint32_t)low[1]; y < high[1]; y++)
            add_line(on, low[0], high[0], y, z);
    on->cells = calloc(on->cell_count + 1, 1);
    if (!on->lines || !on->cells)
        return fos_fail_memory(error);
    qsort(on->lines, on->count, sizeof(line), by_t);
    return 0;
}

/* The first line at or past t. */
static line *line_from(const canvas *on, double t)
{
    size_t low = 0, high = on->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (on->lines[middle].t < t)
            low = middle + 1;
        else
            high = middle;
    }
    return on->lines + low;
}

/* The line's first cell at or past s. */
static size_t cell_from(const canvas *on, const line *row, double s)
{
    return row->start + (size_t)fmin(fmax(ceil((s - row->s) / on->pitch), 0), row->run.length);
}

/* The ends are (s, t), and the first has the lower t. Returns the work done. */
static size_t cross_lines(const canvas *on, const double from[2], const double to[2])
{
    size_t work = 0;
    bool is_level = to[1] - from[1] <= 2 * ON_PATH_MM;
    for (const line *row = line_from(on, from[1] - ON_PATH_MM);
         row < on->lines + on->count && row->t <= to[1] + ON_PATH_MM; row++, work++) {
        double part = fmin(fmax((row->t - from[1]) / (to[1] - from[1]), 0), 1);
        double s = from[0] + part * (to[0] - from[0]);
        size_t cell = cell_from(on, row, s);
        if (row->t >= from[1] && row->t < to[1] && cell < row->start + row->run.length)
            on->cells[cell] ^= IN_RING;
        size_t end = cell_from(on, row, (is_level ? fmax(from[0], to[0]) : s) + ON_PATH_MM);
        for (cell = cell_from(on, row, (is_level ? fmin(from[0], to[0]) : s) - ON_PATH_MM);
             cell < end; cell++, work++)
            on->cells[cell] |= ON_PATH;
    }
    return work;
}

/* Turns the crossings into the inside. Returns whether all of that is in the region already. */
static bool fill_ring(const canvas *on, const line *first, const line *end)
{
    bool is_within = true;
    for (const line *row = first; row < end; row++) {
        uint8_t inside = 0, *cells = on->cells + row->start;
        for (size_t x = 0; x < row->run.length; x++) {
            inside ^= cells[x] & IN_RING;
            cells[x] = (uint8_t)((cells[x] & ~IN_RING) | inside);
            is_within &= cells[x] != IN_RING;
        }
    }
    return is_within;
}

static int add_ring(const canvas *on, const ring *own, fos_error *error)
{
    double least = INFINITY, most = -INFINITY, before[2] = {0};
    for (size_t p = 0; p <= own->count; p++) {
        const double *point = own->points[p % own->count];
        const double at[] = {fos_dot(point, on->along), fos_dot(point, on->across)};
        bool rises = at[1] >= before[1];
        if (p > 0 && spend(on, cross_lines(on, rises ? before : at, rises ? at : before), error))
            return -1;
        memcpy(before, at, sizeof before);
        least = fmin(least, at[1]);
        most = fmax(most, at[1]);
    }
    const line *first = line_from(on, least - ON_PATH_MM),
               *end = line_from(on, most + 2 * ON_PATH_MM);
    bool takes_away = fill_ring(on, first, end) || own->is_xor;
    size_t work = 0;
    for (const line *row = first; row < end; work += row++->run.length) {
        uint8_t *cells = on->cells + row->start;
        for (size_t x = 0; x < row->run.length; x++) {
            bool is_cut = takes_away && cells[x] == (IN_RING | IN_REGION);
            cells[x] = cells[x] && !is_cut ? IN_REGION : 0;
        }
    }
    return spend(on, work, error);
}

/* Some programs write a contour twice, and the copy is no hole. */
static bool repeats(const ring *own, const ring *before)
{
    return !own->is_xor && own->count == before->count &&
           memcmp(own->points, before->points, own->count * sizeof *own->points) == 0;
}

static int take_runs(sketch *onto, const canvas *on, const line *row, fos_error *error)
{
    const uint8_t *start = on->cells + row->start, *end = start + row->run.length;
    for (const uint8_t *at = start; (at = memchr(at, IN_REGION, (size_t)(end - at)));) {
        const uint8_t *past = memchr(at, 0, (size_t)(end - at));
        dicom_run run = row->run;
        run.x += (uint32_t)(at - start);
        run.length = (uint32_t)((past ? past : end) - at);
        if (sketch_add(onto, run, error))
            return -1;
        at += run.length;
    }
    return 0;
}

int slab_fill(sketch *onto, const slab *within, const ring *rings, size_t count, fos_error *error)
{
    canvas on = {.within = within};
    int status = stretch_canvas(&on, rings, count, error);
    for (size_t r = 0; status == 0 && r < count; r++)
        if (r == 0 || !repeats(&rings[r], &rings[r - 1]))
            status = add_ring(&on, &rings[r], error);
    for (size_t row = 0; status == 0 && row < on.count; row++)
        status = take_runs(onto, &on, &on.lines[row], error);
    free(on.lines);
    free(on.cells);
    return status;
}
