/* Derives the table of marching cubes (Lorensen and Cline 1987).
 *
 * On each face of the cube, every stretch of inside corners is cut off by one segment. The segments
 * join into loops, and each loop is filled with the triangles that have the greatest area and no
 * new edge on a face. Where several fillings tie, their mean counts, so that the table favours no
 * direction. One corner alone gives a triangle of area sqrt(3) / 8.
 *
 * Where a face has two opposite corners inside, this keeps them apart in both of its cubes, and the
 * surface is closed. PyRadiomics keeps the outside corners apart instead in the cubes whose corner
 * (0, 1, 1) is inside, which leaves a few holes; so does the table that is not `watertight`. */
#include "mesh.h"

#include <pthread.h>

enum { EDGES = 12, PYRADIOMICS_CORNER = 1 << 6, CORNER_PAIRS = 64 };

typedef struct loop {
    rad_point points[EDGES];
    int count;
    bool inverted; /* it runs the other way round */
    /* Of the best fillings of points i to j, and how many there are. */
    double area[EDGES][EDGES], ways[EDGES][EDGES];
} loop;

static const double UNIT[3] = {1, 1, 1};

static int edge_between(int a, int b)
{
    return (a & b) * 8 + (a | b);
}

static rad_point middle_of(int edge)
{
    rad_point middle;
    for (int axis = 0; axis < 3; axis++)
        middle.at[axis] = (edge / 8 >> axis & 1) + (edge % 8 >> axis & 1);
    return middle;
}

/* No edge is numbered 0, which stands for none. */
static void link_edges(int inside, int next[CORNER_PAIRS])
{
    for (int face = 0; face < 6; face++) {
        int axis = face / 2, side = face % 2, base = side << axis;
        int u = 1 << (axis + 2 - side) % 3, v = 1 << (axis + 1 + side) % 3;
        const int ring[4] = {base, base | u, base | u | v,
                             base | v}; /* anticlockwise from outside */
        for (int first = 0; first < 4; first++) {
            int before = ring[(first + 3) % 4], last = first;
            if (!(inside >> ring[first] & 1) || inside >> before & 1)
                continue;
            while (inside >> ring[(last + 1) % 4] & 1)
                last = (last + 1) % 4;
            next[edge_between(before, ring[first])] =
                edge_between(ring[last], ring[(last + 1) % 4]);
        }
    }
}

static bool share_a_face(rad_point a, rad_point b)
{
    for (int axis = 0; axis < 3; axis++)
        if (a.at[axis] == b.at[axis] && a.at[axis] != 1)
            return true;
    return false;
}

/* Of filling i to j with the triangle (i, k, j), and each side of it in the best way. */
static double area_through(const loop *l, int i, int k, int j)
{
    double normal[3];
    rad_normal(l->points[i], l->points[k], l->points[j], normal);
    return l->area[i][k] + l->area[k][j] + rad_area(normal, UNIT);
}

static double best_ways_through(const loop *l, int i, int k, int j)
{
    return area_through(l, i, k, j) > l->area[i][j] - 1e-9 ? l->ways[i][k] * l->ways[k][j] : 0;
}

static void find_fillings(loop *l)
{
    for (int gap = 1; gap < l->count; gap++)
        for (int i = 0, j = gap; j < l->count; i++, j++) {
            l->area[i][j] = gap == 1 ? 0 : -INFINITY;
            l->ways[i][j] = gap == 1;
            if (gap < l->count - 1 && share_a_face(l->points[i], l->points[j]))
                continue;
            for (int k = i + 1; k < j; k++)
                l->area[i][j] = fmax(l->area[i][j], area_through(l, i, k, j));
            for (int k = i + 1; k < j; k++)
                l->ways[i][j] += best_ways_through(l, i, k, j);
        }
}

static void add_facet(rad_cube *cube, const double normal[3], double weight)
{
    size_t f = 0;
    for (; f < cube->facet_count; f++) {
        const double *known = cube->facets[f];
        double dot = known[0] * normal[0] + known[1] * normal[1] + known[2] * normal[2];
        if (dot / 64 > rad_area(known, UNIT) * rad_area(normal, UNIT) * (1 - 1e-9))
            break;
    }
    cube->facet_count += f == cube->facet_count;
    for (int axis = 0; axis < 3; axis++)
        cube->facets[f][axis] += weight * normal[axis];
}

static void fill(const loop *l, int i, int j, double weight, rad_cube *cube)
{
    for (int k = i + 1; k < j; k++) {
        double share = weight * best_ways_through(l, i, k, j) / l->ways[i][j], normal[3];
        if (share == 0)
            continue;
        rad_normal(l->points[l->inverted ? j : i], l->points[k], l->points[l->inverted ? i : j],
                   normal);
        add_facet(cube, normal, share);
        cube->cones += share * rad_along(normal, l->points[i]);
        fill(l, i, k, share, cube);
        fill(l, k, j, share, cube);
    }
}

static void derive(rad_cubes *cubes, bool watertight)
{
    for (int corners = 0; corners < 256; corners++) {
        bool inverted = !watertight && corners & PYRADIOMICS_CORNER;
        int next[CORNER_PAIRS] = {0};
        link_edges(inverted ? ~corners & 255 : corners, next);
        cubes->of[corners] = (rad_cube){0};
        for (int start = 0; start < CORNER_PAIRS; start++) {
            if (!next[start])
                continue;
            loop l = {.inverted = inverted};
            for (int edge = start, after; (after = next[edge]); edge = after) {
                l.points[l.count++] = middle_of(edge);
                next[edge] = 0;
            }
            find_fillings(&l);
            fill(&l, 0, l.count - 1, 1, &cubes->of[corners]);
        }
    }
}

static rad_cubes derived[2];

static void derive_pyradiomics(void)
{
    derive(&derived[false], false);
}

static void derive_watertight(void)
{
    derive(&derived[true], true);
}

const rad_cubes *rad_cubes_of(bool watertight)
{
    static pthread_once_t once[] = {PTHREAD_ONCE_INIT, PTHREAD_ONCE_INIT};
    pthread_once(&once[watertight], watertight ? derive_watertight : derive_pyradiomics);
    return &derived[watertight];
}
