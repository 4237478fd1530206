/* Grey-level run lengths (Galloway 1975). A group is a longest line of pixels with one level along
 * one direction; a gap in the region ends it. So the row 1 1 2 1 has runs of lengths 2, 1 and 1.
 * The formulas are in sizes.c. Features are averaged over the directions in which some line holds
 * two pixels of the region, adjacent or not. */
#include "sizes.h"

#include <string.h>

static const rad_feature features[] = {
    {"GrayLevelNonUniformity", RAD_LEVEL_NON_UNIFORMITY},
    {"GrayLevelNonUniformityNormalized", RAD_LEVEL_NON_UNIFORMITY_NORMALISED},
    {"GrayLevelVariance", RAD_LEVEL_VARIANCE},
    {"HighGrayLevelRunEmphasis", RAD_HIGH},
    {"LongRunEmphasis", RAD_LARGE},
    {"LongRunHighGrayLevelEmphasis", RAD_LARGE_HIGH},
    {"LongRunLowGrayLevelEmphasis", RAD_LARGE_LOW},
    {"LowGrayLevelRunEmphasis", RAD_LOW},
    {"RunEntropy", RAD_SIZE_ENTROPY},
    {"RunLengthNonUniformity", RAD_SIZE_NON_UNIFORMITY},
    {"RunLengthNonUniformityNormalized", RAD_SIZE_NON_UNIFORMITY_NORMALISED},
    {"RunPercentage", RAD_GROUPS_PER_PIXEL},
    {"RunVariance", RAD_SIZE_VARIANCE},
    {"ShortRunEmphasis", RAD_SMALL},
    {"ShortRunHighGrayLevelEmphasis", RAD_SMALL_HIGH},
    {"ShortRunLowGrayLevelEmphasis", RAD_SMALL_LOW},
};

static bool on_border(const rad_grid *grid, size_t cell)
{
    return cell >= grid->cells - grid->row_length || (cell + 1) % grid->row_length < 2;
}

/* Walks on from each pixel. It stops at the first success, so it never crosses a cell twice. */
static bool some_line_holds_two(const rad_case *roi, size_t step)
{
    const rad_grid *grid = &roi->grid;
    for (size_t i = 0; i < roi->pixels; i++)
        for (size_t cell = grid->cell[i] + step; !on_border(grid, cell); cell += step)
            if (grid->level[cell])
                return true;
    return false;
}

static int count_runs(const rad_case *roi, size_t direction, rad_scratch *scratch,
                      rad_size_matrix *matrix)
{
    const rad_grid *grid = &roi->grid;
    uint16_t *behind = RAD_ZEROS(scratch, uint16_t, grid->cells); /* pixels of a cell's run */
    if (!behind || rad_size_matrix_start(matrix, roi, scratch))
        return -1;

    /* Every pixel is a run of 1 until a longer run claims it. */
    uint32_t *alone = matrix->small + matrix->levels;
    memcpy(alone, grid->histogram, grid->levels * sizeof *alone);
    size_t step = grid->step[direction];
    rad_links links = roi->links[direction];
    for (size_t i = 0; i < links.count; i++) {
        size_t to = links.from[i] + step;
        behind[to] = (uint16_t)(behind[links.from[i]] + 1);
        uint32_t level = grid->level[to];
        uint32_t finished = (behind[to] + 1U) * (grid->level[to + step] != level);
        rad_count_group(matrix, level, finished);
        alone[level] -= finished;
    }
    return 0;
}

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    size_t directions = 0, taken = scratch->taken;
    for (size_t d = 0; d < RAD_DIRECTIONS; d++, scratch->taken = taken) {
        if (!roi->links[d].count && !some_line_holds_two(roi, roi->grid.step[d]))
            continue;
        rad_size_matrix matrix;
        if (count_runs(roi, d, scratch, &matrix) ||
            rad_add_size_measures(roi, &matrix, scratch, measures))
            return -1;
        directions++;
    }
    rad_average(measures, directions);
    return 0;
}

const rad_family rad_glrlm = {
    .name = "glrlm", RAD_FEATURES(features), .needs = RAD_LINKS, .measure = measure};
