/* Shape in 3D, from every voxel and every pair of the mesh's vertices. */
#include "plain.h"

#include <math.h>

static bool inside(const plain_levels *grid, int x, int y, int z)
{
    return x >= 0 && y >= 0 && z >= 0 && x < grid->width && y < grid->height && z < grid->depth &&
           grid->level[(z * grid->height + y) * grid->width + x];
}

typedef struct points {
    double *at; /* in millimetres, three numbers each */
    int count;
} points;

static void add_point(points *to, const plain_levels *grid, double x, double y, double z)
{
    double *at = to->at + 3 * (size_t)to->count++;
    at[0] = x * grid->spacing[0];
    at[1] = y * grid->spacing[1];
    at[2] = z * grid->spacing[2];
}

static void add_diameters(points vertices, plain_features *out)
{
    double longest = 0, within[3] = {0};
    const double *end = vertices.at + 3 * (size_t)vertices.count;
    for (const double *a = vertices.at; a < end; a += 3)
        for (const double *b = vertices.at; b < a; b += 3) {
            double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
            double square = x * x + y * y + z * z;
            longest = square > longest ? square : longest;
            for (int axis = 0; axis < 3; axis++)
                if (a[axis] == b[axis] && square > within[axis])
                    within[axis] = square;
        }
    plain_add(out, "shape", "Maximum3DDiameter", sqrt(longest));
    plain_add(out, "shape", "Maximum2DDiameterRow", sqrt(within[0]));
    plain_add(out, "shape", "Maximum2DDiameterColumn", sqrt(within[1]));
    plain_add(out, "shape", "Maximum2DDiameterSlice", sqrt(within[2]));
}

static void add_axes(points voxels, plain_features *out)
{
    double mean[3] = {0}, covariance[9] = {0}, n = voxels.count;
    for (int i = 0; i < 3 * voxels.count; i++)
        mean[i % 3] += voxels.at[i] / n;
    for (int v = 0; v < voxels.count; v++)
        for (int i = 0; i < 9; i++)
            covariance[i] += (voxels.at[3 * v + i / 3] - mean[i / 3]) *
                             (voxels.at[3 * v + i % 3] - mean[i % 3]) / n;
    plain_diagonalise(covariance, 3);
    double major = 0, least = INFINITY, sum = 0;
    for (size_t i = 0; i < 9; i += 4) {
        double length = covariance[i] > 1e-12 ? 4 * sqrt(covariance[i]) : 0;
        major = fmax(major, length);
        least = fmin(least, length);
        sum += length;
    }
    plain_add(out, "shape", "MajorAxisLength", major);
    plain_add(out, "shape", "MinorAxisLength", sum - major - least);
    plain_add(out, "shape", "LeastAxisLength", least);
    plain_add(out, "shape", "Elongation", (sum - major - least) / major);
    plain_add(out, "shape", "Flatness", least / major);
}

void plain_solid(const plain_levels *grid, plain_features *features)
{
    points voxels = {plain_zeros(3 * grid->pixels), 0},
           vertices = {plain_zeros(18 * grid->pixels), 0};
    for (int z = -1; z < grid->depth; z++)
        for (int y = -1; y < grid->height; y++)
            for (int x = -1; x < grid->width; x++) {
                bool own = inside(grid, x, y, z);
                if (own)
                    add_point(&voxels, grid, x, y, z);
                if (own != inside(grid, x + 1, y, z))
                    add_point(&vertices, grid, x + 0.5, y, z);
                if (own != inside(grid, x, y + 1, z))
                    add_point(&vertices, grid, x, y + 0.5, z);
                if (own != inside(grid, x, y, z + 1))
                    add_point(&vertices, grid, x, y, z + 0.5);
            }
    add_diameters(vertices, features);
    add_axes(voxels, features);
    plain_add(features, "shape", "VoxelVolume",
              grid->pixels * grid->spacing[0] * grid->spacing[1] * grid->spacing[2]);
}
