/* Measures the mesh without building it. Its area and volume follow from how many cubes there are
 * of each kind, and where. Its diameters join vertices of convex hulls, and so need only the first
 * and last vertex of each line of the half-voxel grid. A vertex of the solid's hull is one in each
 * plane through it too, which leaves so few that trying every pair costs little. */
#include "mesh.h"

#include <string.h>

/* The ends of parallel lines. One without vertices has its ends the wrong way round. */
typedef struct line_ends {
    int32_t end[2];
    uint8_t on_hull[2]; /* a bit for the normal of each plane in whose hull the end is a vertex */
} line_ends;

typedef struct cube_counts {
    double count[256], position[256][3]; /* sums over the cubes of each kind */
    size_t size[3];                      /* of the half-voxel grid */
    line_ends *along_x, *along_y;        /* [z][y] and [z][x] */
} cube_counts;

static line_ends *no_vertices(size_t lines, rad_scratch *scratch)
{
    line_ends *ends = RAD_TAKE(scratch, line_ends, lines);
    for (size_t i = 0; ends && i < lines; i++)
        ends[i] = (line_ends){.end = {INT32_MAX, -1}};
    return ends;
}

static void extend(line_ends *line, size_t to)
{
    line->end[0] = (int32_t)rad_least((size_t)line->end[0], to);
    line->end[1] = line->end[1] > (int32_t)to ? line->end[1] : (int32_t)to;
}

static void add_vertex(cube_counts *c, size_t x, size_t y, size_t z)
{
    extend(&c->along_x[z * c->size[1] + y], x);
    extend(&c->along_y[z * c->size[0] + x], y);
}

/* The cube's last corner is the voxel (x, y, z), and it owns the three edges that meet there. */
static void add_cube(cube_counts *c, unsigned corners, size_t x, size_t y, size_t z)
{
    c->count[corners]++;
    c->position[corners][0] += (double)x;
    c->position[corners][1] += (double)y;
    c->position[corners][2] += (double)z;
    unsigned unlike = corners >> 7 ? ~corners : corners;
    if (unlike >> 6 & 1)
        add_vertex(c, 2 * x, 2 * y + 1, 2 * z + 1);
    if (unlike >> 5 & 1)
        add_vertex(c, 2 * x + 1, 2 * y, 2 * z + 1);
    if (unlike >> 3 & 1)
        add_vertex(c, 2 * x + 1, 2 * y + 1, 2 * z);
}

/* The kind of each cube between four rows, or 0 for one that the surface misses. `faces` starts
 * and ends with a 0. */
FOS_VECTORISED static void classify(const uint8_t *const rows[4], size_t width,
                                    uint8_t *restrict faces, uint8_t *restrict kinds)
{
    const uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3];
    for (size_t x = 0; x < width; x++)
        faces[x + 1] = (uint8_t)(a[x] | b[x] << 2 | c[x] << 4 | d[x] << 6);
    for (size_t x = 0; x <= width; x++) {
        uint8_t kind = (uint8_t)(faces[x] | faces[x + 1] << 1);
        kinds[x] = kind == UINT8_MAX ? 0 : kind;
    }
}

static int march(const rad_outline *outline, rad_scratch *scratch, cube_counts *c)
{
    const size_t *box = outline->box, word = sizeof(uint64_t);
    const uint8_t *blank = RAD_ZEROS(scratch, uint8_t, box[0]);
    uint8_t *faces = RAD_ZEROS(scratch, uint8_t, box[0] + 2);
    uint8_t *kinds = RAD_ZEROS(scratch, uint8_t, box[0] + 1 + word);
    if (scratch->failed)
        return -1;
    for (size_t z = 0; z <= box[2]; z++)
        for (size_t y = 0; y <= box[1]; y++) {
            const uint8_t *rows[4];
            for (size_t i = 0; i < 4; i++) {
                size_t j = y + i % 2 - 1, k = z + i / 2 - 1; /* -1 wraps around */
                rows[i] =
                    j < box[1] && k < box[2] ? outline->inside + (k * box[1] + j) * box[0] : blank;
            }
            classify(rows, box[0], faces, kinds);
            for (size_t first = 0; first <= box[0]; first += word) {
                uint64_t any;
                memcpy(&any, kinds + first, word);
                for (size_t x = first; any && x < first + word; x++)
                    if (kinds[x])
                        add_cube(c, kinds[x], x, y, z);
            }
        }
    return 0;
}

/* The cones have their tip at the first corner of the first cube. That matters only where the
 * surface has holes, and is then PyRadiomics' choice. */
static void add_up_cubes(const cube_counts *c, const rad_cubes *cubes, const double spacing[3],
                         rad_mesh *mesh)
{
    double cones = 0;
    for (size_t kind = 0; kind < FOS_COUNT(c->count); kind++) {
        const rad_cube *cube = &cubes->of[kind];
        cones += c->count[kind] * cube->cones;
        for (size_t f = 0; c->count[kind] > 0 && f < cube->facet_count; f++) {
            mesh->area += c->count[kind] * rad_area(cube->facets[f], spacing);
            for (int axis = 0; axis < 3; axis++)
                cones += 2 * cube->facets[f][axis] * c->position[kind][axis];
        }
    }
    mesh->volume = rad_enclosed(cones, spacing);
}

/* Some parallel lines in one plane. */
typedef struct plane {
    line_ends *first;
    size_t count, stride;
    int normal;
    double along, across; /* millimetres in half a voxel */
} plane;

static int64_t end_of(const plane *p, int32_t line, int side)
{
    return p->first[(size_t)line * p->stride].end[side];
}

/* The lines whose ends on one side are vertices of the plane's hull (Andrew 1979). */
static size_t find_chain(const plane *p, int side, int32_t *chain)
{
    size_t count = 0;
    for (int32_t line = 0; line < (int32_t)p->count; line++) {
        if (end_of(p, line, 1) < 0)
            continue;
        for (; count >= 2; count--) {
            int32_t a = chain[count - 2], b = chain[count - 1];
            int64_t bulge = (end_of(p, b, side) - end_of(p, a, side)) * (line - a) -
                            (end_of(p, line, side) - end_of(p, a, side)) * (b - a);
            if (side ? bulge > 0 : bulge < 0)
                break;
        }
        chain[count++] = line;
    }
    for (size_t i = 0; i < count; i++)
        p->first[(size_t)chain[i] * p->stride].on_hull[side] |= (uint8_t)(1 << p->normal);
    return count;
}

/* Squared. It runs from the first vertex of some line to the last of another. */
static double longest_chord(const plane *p, int32_t *left, int32_t *right)
{
    size_t lefts = find_chain(p, 0, left), rights = find_chain(p, 1, right);
    double longest = 0;
    for (size_t i = 0; i < lefts; i++)
        for (size_t j = 0; j < rights; j++) {
            double u = (double)(end_of(p, right[j], 1) - end_of(p, left[i], 0)) * p->along;
            double v = (right[j] - left[i]) * p->across, square = u * u + v * v;
            longest = square > longest ? square : longest;
        }
    return longest;
}

static int measure_planes(const cube_counts *c, const double spacing[3], rad_scratch *scratch,
                          rad_mesh *mesh)
{
    const size_t *size = c->size;
    int32_t *left = RAD_TAKE(scratch, int32_t, size[1] + size[2]);
    int32_t *right = RAD_TAKE(scratch, int32_t, size[1] + size[2]);
    if (scratch->failed)
        return -1;
    const plane planes[3] = {{c->along_y, size[2], size[0], 0, spacing[1] / 2, spacing[2] / 2},
                             {c->along_x, size[2], size[1], 1, spacing[0] / 2, spacing[2] / 2},
                             {c->along_x, size[1], 1, 2, spacing[0] / 2, spacing[1] / 2}};
    for (int normal = 0; normal < 3; normal++) {
        double longest = 0;
        for (size_t i = 0; i < size[normal]; i++) {
            plane p = planes[normal];
            p.first += normal == 2 ? i * size[1] : i;
            longest = fmax(longest, longest_chord(&p, left, right));
        }
        mesh->diameter_within[normal] = sqrt(longest);
    }
    return 0;
}

/* The normals of the planes in whose hull a position on a line is a vertex. */
static unsigned hulls_at(const line_ends *line, size_t at)
{
    return (line->end[0] == (int32_t)at ? line->on_hull[0] : 0U) |
           (line->end[1] == (int32_t)at ? line->on_hull[1] : 0U);
}

/* Counts them, and lists them if there is room. */
static size_t list_outermost(const cube_counts *c, rad_point *points)
{
    size_t count = 0;
    for (size_t z = 0; z < c->size[2]; z++)
        for (size_t y = 0; y < c->size[1]; y++) {
            const line_ends *line = &c->along_x[z * c->size[1] + y];
            for (int side = line->end[0] == line->end[1]; side < 2 && line->end[1] >= 0; side++) {
                size_t x = (size_t)line->end[side];
                if ((hulls_at(line, x) | hulls_at(&c->along_y[z * c->size[0] + x], y)) != 7)
                    continue;
                if (points)
                    points[count] = (rad_point){{(int32_t)x, (int32_t)y, (int32_t)z}};
                count++;
            }
        }
    return count;
}

/* `workspace` holds four numbers for each point, and starts as zeros. */
FOS_VECTORISED static double farthest_pair(const rad_point *points, size_t count,
                                           const double spacing[3], double *workspace)
{
    double *x = workspace, *y = x + count, *z = y + count, *restrict reach = z + count, longest = 0;
    for (size_t i = 0; i < count; i++) {
        double u = x[i] = points[i].at[0] * spacing[0], v = y[i] = points[i].at[1] * spacing[1];
        double w = z[i] = points[i].at[2] * spacing[2];
        for (size_t j = 0; j < i; j++) {
            double square =
                (x[j] - u) * (x[j] - u) + (y[j] - v) * (y[j] - v) + (z[j] - w) * (z[j] - w);
            reach[j] = square > reach[j] ? square : reach[j];
        }
    }
    for (size_t i = 0; i < count; i++)
        longest = reach[i] > longest ? reach[i] : longest;
    return sqrt(longest) / 2;
}

int rad_measure_mesh(const rad_outline *outline, const double spacing[3], const rad_cubes *cubes,
                     rad_scratch *scratch, rad_mesh *mesh)
{
    *mesh = (rad_mesh){0};
    cube_counts *c = RAD_ZEROS(scratch, cube_counts, 1);
    if (!c)
        return -1;
    for (int axis = 0; axis < 3; axis++)
        c->size[axis] = 2 * outline->box[axis] + 1;
    c->along_x = no_vertices(c->size[2] * c->size[1], scratch);
    c->along_y = no_vertices(c->size[2] * c->size[0], scratch);
    if (march(outline, scratch, c) || measure_planes(c, spacing, scratch, mesh))
        return -1;
    add_up_cubes(c, cubes, spacing, mesh);

    size_t count = list_outermost(c, NULL);
    rad_point *points = RAD_TAKE(scratch, rad_point, count);
    double *workspace = RAD_ZEROS(scratch, double, 4 * count);
    if (scratch->failed)
        return -1;
    mesh->outermost = points;
    mesh->outermost_count = list_outermost(c, points);
    mesh->diameter = farthest_pair(points, count, spacing, workspace);
    return 0;
}
