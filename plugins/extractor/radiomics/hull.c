/* The convex hull, grown one point at a time: the faces that a point sees give way to a cone from
 * their rim. The coordinates are small whole numbers, so every test is exact and points in one
 * plane need no care. A shuffled order keeps the rims short. */
#include "mesh.h"

#include <foschia/random.h>

typedef struct face {
    rad_point corners[3]; /* anticlockwise from outside */
    double normal[3], offset;
} face;

typedef struct hull {
    face *faces, *seen;
    size_t count;
} hull;

static face face_of(rad_point a, rad_point b, rad_point c)
{
    face f = {.corners = {a, b, c}};
    rad_normal(a, b, c, f.normal);
    f.offset = rad_along(f.normal, a);
    return f;
}

static double height_above(const face *f, rad_point point)
{
    return rad_along(f->normal, point) - f->offset;
}

static bool same(rad_point a, rad_point b)
{
    return a.at[0] == b.at[0] && a.at[1] == b.at[1] && a.at[2] == b.at[2];
}

static bool has_edge(const face *faces, size_t count, rad_point from, rad_point to)
{
    for (size_t f = 0; f < count; f++)
        for (int k = 0; k < 3; k++)
            if (same(faces[f].corners[k], from) && same(faces[f].corners[(k + 1) % 3], to))
                return true;
    return false;
}

static void add_point(hull *h, rad_point point)
{
    size_t seen = 0;
    for (size_t f = h->count; f-- > 0;)
        if (height_above(&h->faces[f], point) > 0) {
            h->seen[seen++] = h->faces[f];
            h->faces[f] = h->faces[--h->count];
        }
    for (size_t f = 0; f < seen; f++)
        for (int k = 0; k < 3; k++) {
            rad_point a = h->seen[f].corners[k], b = h->seen[f].corners[(k + 1) % 3];
            if (!has_edge(h->seen, seen, b, a))
                h->faces[h->count++] = face_of(a, b, point);
        }
}

/* A triangle with two sides, and then a tetrahedron. Even one voxel's mesh is solid. */
static void start(hull *h, const rad_point *points, size_t count)
{
    face base = {0};
    for (size_t i = 2; i < count; i++) {
        base = face_of(points[0], points[1], points[i]);
        if (base.normal[0] != 0 || base.normal[1] != 0 || base.normal[2] != 0)
            break;
    }
    h->faces[0] = base;
    h->faces[1] = face_of(base.corners[2], base.corners[1], base.corners[0]);
    h->count = 2;
    for (size_t i = 2; i < count && h->count == 2; i++)
        add_point(h, points[i]);
}

int rad_measure_hull(const rad_mesh *mesh, const double spacing[3], rad_scratch *scratch,
                     double *area, double *volume)
{
    size_t count = mesh->outermost_count;
    rad_point *points = RAD_ZEROS(scratch, rad_point, count);
    hull h = {.faces = RAD_TAKE(scratch, face, 2 * count)};
    h.seen = RAD_TAKE(scratch, face, 2 * count);
    if (scratch->failed)
        return -1;
    fos_random random = fos_random_start(0);
    for (size_t i = 0; i < count; i++) {
        size_t place = fos_random_below(&random, i + 1);
        points[i] = points[place];
        points[place] = mesh->outermost[i];
    }
    start(&h, points, count);
    for (size_t i = 0; i < count; i++)
        add_point(&h, points[i]);

    double cones = 0;
    *area = 0;
    for (size_t f = 0; f < h.count; f++) {
        *area += rad_area(h.faces[f].normal, spacing);
        cones += h.faces[f].offset;
    }
    *volume = rad_enclosed(cones, spacing);
    return 0;
}
