/* The marching-cubes surface of a region. Its vertices lie midway between the centres of voxels
 * inside and outside, so twice their coordinates are whole numbers. */
#ifndef RADIOMICS_MESH_H
#define RADIOMICS_MESH_H

#include "volume.h"

/* In half voxels. */
typedef struct rad_point {
    int32_t at[3];
} rad_point;

/* Twice the area of the triangle, as a vector along its normal. */
FOS_INLINE void rad_normal(rad_point a, rad_point b, rad_point c, double normal[3])
{
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        normal[i] = (double)(b.at[j] - a.at[j]) * (c.at[k] - a.at[k]) -
                    (double)(b.at[k] - a.at[k]) * (c.at[j] - a.at[j]);
    }
}

FOS_INLINE double rad_along(const double normal[3], rad_point point)
{
    return normal[0] * point.at[0] + normal[1] * point.at[1] + normal[2] * point.at[2];
}

/* In square millimetres, from such a normal. */
FOS_INLINE double rad_area(const double normal[3], const double spacing[3])
{
    double x = normal[0] * spacing[1] * spacing[2], y = normal[1] * spacing[2] * spacing[0];
    double z = normal[2] * spacing[0] * spacing[1];
    return sqrt(x * x + y * y + z * z) / 8;
}

/* In cubic millimetres, from the sum of rad_along over a surface's triangles. */
FOS_INLINE double rad_enclosed(double cones, const double spacing[3])
{
    return cones / 48 * spacing[0] * spacing[1] * spacing[2];
}

enum { RAD_MAX_FACETS = 20 };

/* The surface within one cube of eight voxel centres. */
typedef struct rad_cube {
    double facets[RAD_MAX_FACETS][3]; /* outward normals, with parallel ones added up */
    size_t facet_count;
    double cones; /* the sum of rad_along, with the cube's first corner as the origin */
} rad_cube;

/* By which corners are inside: bit x + 2 y + 4 z stands for the corner (x, y, z). */
typedef struct rad_cubes {
    rad_cube of[256];
} rad_cubes;

/* Derived at the first call, which takes longer than a small region does. */
const rad_cubes *rad_cubes_of(bool watertight);

typedef struct rad_mesh {
    double area, volume;
    double diameter, diameter_within[3]; /* the latter between vertices that share x, y or z */
    const rad_point *outermost; /* some vertices, among them all those of the convex hull */
    size_t outermost_count;
} rad_mesh;

/* This and the next fail only for lack of memory. */
int rad_measure_mesh(const rad_outline *outline, const double spacing[3], const rad_cubes *cubes,
                     rad_scratch *scratch, rad_mesh *mesh);

int rad_measure_hull(const rad_mesh *mesh, const double spacing[3], rad_scratch *scratch,
                     double *area, double *volume);

#endif
