/* Grey-level size zones (Thibault et al. 2009). A group is a largest set of pixels with one level
 * that touch at sides or corners. So a chessboard has two zones. The formulas are in sizes.c. */
#include "sizes.h"

static const rad_feature features[] = {
    {"GrayLevelNonUniformity", RAD_LEVEL_NON_UNIFORMITY},
    {"GrayLevelNonUniformityNormalized", RAD_LEVEL_NON_UNIFORMITY_NORMALISED},
    {"GrayLevelVariance", RAD_LEVEL_VARIANCE},
    {"HighGrayLevelZoneEmphasis", RAD_HIGH},
    {"LargeAreaEmphasis", RAD_LARGE},
    {"LargeAreaHighGrayLevelEmphasis", RAD_LARGE_HIGH},
    {"LargeAreaLowGrayLevelEmphasis", RAD_LARGE_LOW},
    {"LowGrayLevelZoneEmphasis", RAD_LOW},
    {"SizeZoneNonUniformity", RAD_SIZE_NON_UNIFORMITY},
    {"SizeZoneNonUniformityNormalized", RAD_SIZE_NON_UNIFORMITY_NORMALISED},
    {"SmallAreaEmphasis", RAD_SMALL},
    {"SmallAreaHighGrayLevelEmphasis", RAD_SMALL_HIGH},
    {"SmallAreaLowGrayLevelEmphasis", RAD_SMALL_LOW},
    {"ZoneEntropy", RAD_SIZE_ENTROPY},
    {"ZonePercentage", RAD_GROUPS_PER_PIXEL},
    {"ZoneVariance", RAD_SIZE_VARIANCE},
};

/* Disjoint sets of cells. Only a root has a size. */
typedef struct forest {
    uint32_t *parent, *size;
} forest;

static uint32_t find_root(forest zones, uint32_t cell)
{
    /* Nearly every root is within two steps, and taking them blindly saves a misprediction. */
    uint32_t root = zones.parent[zones.parent[cell]];
    while (zones.parent[root] != root)
        root = zones.parent[root] = zones.parent[zones.parent[root]];
    return zones.parent[cell] = root;
}

static void unite(forest zones, uint32_t first, uint32_t second)
{
    uint32_t a = find_root(zones, first), b = find_root(zones, second);
    uint32_t kept = zones.size[a] >= zones.size[b] ? a : b, merged = a + b - kept;
    /* In this order, it also holds when the two are already one. */
    uint32_t moved = zones.size[merged];
    zones.size[merged] = 0;
    zones.size[kept] += moved;
    zones.parent[merged] = kept;
}

static int count_zones(const rad_case *roi, rad_scratch *scratch, rad_size_matrix *matrix)
{
    const rad_grid *grid = &roi->grid;
    forest zones = {RAD_TAKE(scratch, uint32_t, grid->cells),
                    RAD_TAKE(scratch, uint32_t, grid->cells)};
    if (scratch->failed || rad_size_matrix_start(matrix, roi, scratch))
        return -1;
    for (size_t cell = 0; cell < grid->cells; cell++) {
        zones.parent[cell] = (uint32_t)cell;
        zones.size[cell] = 1;
    }
    for (size_t d = 0; d < RAD_DIRECTIONS; d++)
        for (size_t i = 0; i < roi->links[d].count; i++)
            unite(zones, roi->links[d].from[i], roi->links[d].from[i] + (uint32_t)grid->step[d]);
    for (size_t i = 0; i < roi->pixels; i++)
        rad_count_group(matrix, grid->level[grid->cell[i]], zones.size[grid->cell[i]]);
    return 0;
}

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    rad_size_matrix matrix;
    if (count_zones(roi, scratch, &matrix))
        return -1;
    return rad_add_size_measures(roi, &matrix, scratch, measures);
}

const rad_family rad_glszm = {
    .name = "glszm", RAD_FEATURES(features), .needs = RAD_LINKS, .measure = measure};
