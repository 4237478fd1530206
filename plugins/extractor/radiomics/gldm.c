/* Grey-level dependence (Sun and Wee 1983). Each pixel is a group, whose size is 1 plus the number
 * of its neighbours that have its level. So every pixel of a flat 2 by 2 block has the size 4.
 * The formulas are in sizes.c. */
#include "sizes.h"

static const rad_feature features[] = {
    {"DependenceEntropy", RAD_SIZE_ENTROPY},
    {"DependenceNonUniformity", RAD_SIZE_NON_UNIFORMITY},
    {"DependenceNonUniformityNormalized", RAD_SIZE_NON_UNIFORMITY_NORMALISED},
    {"DependenceVariance", RAD_SIZE_VARIANCE},
    {"GrayLevelNonUniformity", RAD_LEVEL_NON_UNIFORMITY},
    {"GrayLevelVariance", RAD_LEVEL_VARIANCE},
    {"HighGrayLevelEmphasis", RAD_HIGH},
    {"LargeDependenceEmphasis", RAD_LARGE},
    {"LargeDependenceHighGrayLevelEmphasis", RAD_LARGE_HIGH},
    {"LargeDependenceLowGrayLevelEmphasis", RAD_LARGE_LOW},
    {"LowGrayLevelEmphasis", RAD_LOW},
    {"SmallDependenceEmphasis", RAD_SMALL},
    {"SmallDependenceHighGrayLevelEmphasis", RAD_SMALL_HIGH},
    {"SmallDependenceLowGrayLevelEmphasis", RAD_SMALL_LOW},
};

_Static_assert(1 + RAD_NEIGHBOURS < RAD_DENSE_SIZES, "dependences overlap, so none may be large");

static int count_dependences(const rad_case *roi, rad_scratch *scratch, rad_size_matrix *matrix)
{
    const rad_grid *grid = &roi->grid;
    uint16_t *alike = RAD_ZEROS(scratch, uint16_t, grid->cells);
    if (!alike || rad_size_matrix_start(matrix, roi, scratch))
        return -1;
    for (size_t d = 0; d < RAD_DIRECTIONS; d++)
        for (size_t i = 0; i < roi->links[d].count; i++) {
            alike[roi->links[d].from[i]]++;
            alike[roi->links[d].from[i] + grid->step[d]]++;
        }
    for (size_t i = 0; i < roi->pixels; i++)
        rad_count_group(matrix, grid->level[grid->cell[i]], 1U + alike[grid->cell[i]]);
    return 0;
}

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    rad_size_matrix matrix;
    if (count_dependences(roi, scratch, &matrix))
        return -1;
    return rad_add_size_measures(roi, &matrix, scratch, measures);
}

const rad_family rad_gldm = {
    .name = "gldm", RAD_FEATURES(features), .needs = RAD_LINKS, .measure = measure};
