/* A squared distance is a sum over the axes, so the least one can be found an axis at a time, as
 * the lower envelope of parabolas (Felzenszwalb and Huttenlocher 2012). Their transform fills a
 * grid. Here it starts from one surface's pixels and is evaluated only at the other's, so that the
 * space around and between the masks costs neither time nor memory.
 *
 * Two single pixels, 3 columns and 4 rows apart, are at a distance of 5. */
#include "hausdorff.h"

#include "lib/table/statistics.h"

#include <math.h>
#include <string.h>

#define SHARE 0.95

typedef struct point {
    uint16_t at[3];
} point;

typedef struct surface {
    point *points; /* in order of z, then y, then x */
    size_t count;
} surface;

/* A point of the other surface, with its squared distance along the axes that are done. */
typedef struct site {
    point place;
    double cost;
} site;

/* Sites that differ only along one axis: the nearest so far, and the last. */
typedef struct line {
    const site *nearest, *last;
} line;

typedef struct search {
    const double *spacing;
    site *sites[4]; /* before each axis, and after the last */
    line *lines[3];
    double *squares; /* where the next answer goes */
} search;

/* Returns how many points there are, and lists them unless `points` is NULL. */
static size_t trace(const fos_image *box, const size_t corner[3], bool is_volume, point *points)
{
    const size_t width = box->size[0], height = box->size[1], depth = box->size[2];
    const size_t plane = width * height;
    const uint8_t *row = box->pixels;
    size_t count = 0;
    for (size_t z = 0; z < depth; z++)
        for (size_t y = 0; y < height; y++, row += width) {
            bool is_rim = y == 0 || y + 1 == height || (is_volume && (z == 0 || z + 1 == depth));
            const uint8_t *end = row + width, *at = row;
            while ((at = memchr(at, 1, (size_t)(end - at))))
                for (const uint8_t *first = at; at < end && *at; at++) {
                    if (!is_rim && at > first && at + 1 < end &&
                        (at[1] & *(at - width) & at[width]) &&
                        (!is_volume || (*(at - plane) & at[plane])))
                        continue;
                    if (points)
                        points[count] =
                            (point){{(uint16_t)(corner[0] + (size_t)(at - row)),
                                     (uint16_t)(corner[1] + y), (uint16_t)(corner[2] + z)}};
                    count++;
                }
        }
    return count;
}

static surface surface_of(const fos_image *box, const size_t corner[3], bool is_volume,
                          fos_arena *arena)
{
    surface found = {.count = trace(box, corner, is_volume, NULL)};
    found.points = FOS_TAKE(arena, point, found.count);
    if (found.points)
        trace(box, corner, is_volume, found.points);
    return found;
}

/* A stable counting sort. `starts` has room for one more than `side`. */
static void sort_along(int axis, size_t side, const point *from, size_t count, point *to,
                       size_t *starts)
{
    memset(starts, 0, (side + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[from[i].at[axis] + 1]++;
    for (size_t at = 1; at < side; at++)
        starts[at] += starts[at - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].at[axis]]++] = from[i];
}

static bool share_line(const site *a, const site *b, int axis)
{
    return (axis > 0 || a->place.at[1] == b->place.at[1]) &&
           (axis > 1 || a->place.at[2] == b->place.at[2]);
}

/* Whether one of its neighbours on the line is at least as near as `middle`, from everywhere. */
static bool is_hidden(const site *left, const site *middle, const site *right, int axis,
                      double weight)
{
    double before = middle->place.at[axis] - left->place.at[axis];
    double after = right->place.at[axis] - middle->place.at[axis];
    return after * (middle->cost - left->cost) + before * (middle->cost - right->cost) >=
           weight * before * after * (before + after);
}

/* Groups the sites into lines, and keeps each line's lower envelope. Returns the lines' number. */
static size_t envelop(site *sites, size_t count, int axis, double weight, line *lines)
{
    size_t found = 0;
    site *top = sites;
    for (size_t i = 0; i < count; found++) {
        const site *first = top;
        do {
            while (top - first >= 2 && is_hidden(top - 2, top - 1, &sites[i], axis, weight))
                top--;
            *top++ = sites[i++];
        } while (i < count && share_line(first, &sites[i], axis));
        lines[found] = (line){first, top - 1};
    }
    return found;
}

static double cost_from(double position, const site *to, int axis, double weight)
{
    double gap = position - to->place.at[axis];
    return to->cost + weight * gap * gap;
}

/* The points agree on the axes before `axis`, and are in order of it and then of the later ones.
 * For each of their positions along it, every line gives way to its nearest site. */
static void sweep(search *all, int axis, size_t sites, const point *points, size_t count)
{
    const double weight = all->spacing[axis] * all->spacing[axis];
    line *lines = all->lines[axis];
    site *next = all->sites[axis + 1];
    const size_t line_count = envelop(all->sites[axis], sites, axis, weight, lines);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const uint16_t position = points[first].at[axis];
        while (end < count && points[end].at[axis] == position)
            end++;
        for (size_t i = 0; i < line_count; i++) {
            const site *nearest = lines[i].nearest;
            double least = cost_from(position, nearest, axis, weight), other;
            for (; nearest < lines[i].last &&
                   (other = cost_from(position, nearest + 1, axis, weight)) <= least;
                 nearest++)
                least = other;
            lines[i].nearest = nearest;
            next[i] = (site){nearest->place, least};
        }
        if (axis < 2)
            sweep(all, axis + 1, line_count, points + first, end - first);
        else
            *all->squares++ = next->cost;
    }
}

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The squared distance from each point of `from` to the nearest of `to`, in no particular order. */
static int measure(surface from, surface to, const fos_image *grid, double *squares)
{
    const size_t *size = grid->size;
    const size_t most[4] = {to.count, lesser(to.count, size[1] * size[2]), size[2], 1};
    fos_arena arena = {0};
    search all = {.spacing = grid->spacing};
    all.squares = squares;
    for (int axis = 0; axis < 4; axis++)
        all.sites[axis] = FOS_TAKE(&arena, site, most[axis]);
    for (int axis = 0; axis < 3; axis++)
        all.lines[axis] = FOS_TAKE(&arena, line, most[axis + 1]);
    point *by_y = FOS_TAKE(&arena, point, from.count), *by_x = FOS_TAKE(&arena, point, from.count);
    size_t *starts = FOS_TAKE(&arena, size_t, size[0] + size[1]);
    const bool failed = arena.failed;
    if (!failed) {
        sort_along(1, size[1], from.points, from.count, by_y, starts);
        sort_along(0, size[0], by_y, from.count, by_x, starts);
        for (size_t i = 0; i < to.count; i++)
            all.sites[0][i] = (site){to.points[i], 0};
        sweep(&all, 0, to.count, by_x, from.count);
    }
    fos_arena_free(&arena);
    return failed ? -1 : 0;
}

/* Of their roots. There are at least two. */
static double percentile(double *squares, size_t count)
{
    const double position = SHARE * (double)(count - 1);
    const size_t rank = (size_t)position;
    fos_select_rank(squares, (ptrdiff_t)count, (ptrdiff_t)rank);
    double following = INFINITY;
    for (size_t i = rank + 1; i < count; i++)
        following = fmin(following, squares[i]);
    const double below = sqrt(squares[rank]);
    return below + (sqrt(following) - below) * (position - (double)rank);
}

int fos_hd95(const fos_image *found, const fos_region *truth, double *distance, fos_error *error)
{
    *distance = NAN;
    if (truth->count == 0 || !memchr(found->pixels, 1, fos_image_pixels(found)))
        return 0;
    const bool is_volume = found->size[2] > 1;
    fos_arena arena = {0};
    const surface a = surface_of(found, (const size_t[3]){0}, is_volume, &arena);
    const surface b = surface_of(&truth->inside, truth->corner, is_volume, &arena);
    double *squares = FOS_TAKE(&arena, double, a.count + b.count);
    const bool failed =
        arena.failed || measure(a, b, found, squares) || measure(b, a, found, squares + a.count);
    if (!failed)
        *distance = percentile(squares, a.count + b.count);
    fos_arena_free(&arena);
    return failed ? fos_fail_memory(error) : 0;
}
