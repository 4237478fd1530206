/* Grey-level dependence (Sun and Wee 1983). Each pixel is a group, whose size is 1 plus the number
 * of its neighbours whose level is within gldm_alpha of its own. So every pixel of a flat 2 by 2
 * block has the size 4. The formulas are in sizes.c. */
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

static const rad_feature tags[] = {
    {"lde", RAD_SMALL},
    {"hde", RAD_LARGE},
    {"lgce", RAD_LOW},
    {"hgce", RAD_HIGH},
    {"ldlge", RAD_SMALL_LOW},
    {"ldhge", RAD_SMALL_HIGH},
    {"hdlge", RAD_LARGE_LOW},
    {"hdhge", RAD_LARGE_HIGH},
    {"glnu", RAD_LEVEL_NON_UNIFORMITY},
    {"glnu_norm", RAD_LEVEL_NON_UNIFORMITY_NORMALISED},
    {"dcnu", RAD_SIZE_NON_UNIFORMITY},
    {"dcnu_norm", RAD_SIZE_NON_UNIFORMITY_NORMALISED},
    {"dc_perc", RAD_GROUPS_PER_PIXEL},
    {"gl_var", RAD_LEVEL_VARIANCE},
    {"dc_var", RAD_SIZE_VARIANCE},
    {"dc_entr", RAD_SIZE_ENTROPY},
    {"dc_energy", RAD_SIZE_ENERGY},
};

FOS_VECTORISED static void count_dependences(const rad_case *roi, uint32_t *restrict by_size)
{
    size_t levels = roi->grid.levels;
    int32_t alpha = roi->settings->gldm_alpha;
    RAD_EACH_SPAN (span, &roi->outline)
        for (size_t i = 0; i < span->length; i += FOS_LANES) {
            const uint16_t *own = roi->grid.level + rad_cell(&roi->grid, span) + i;
            /* The levels that count are those from `low` to `low + range`, and never 0. */
            uint16_t low[FOS_LANES], range[FOS_LANES], size[FOS_LANES];
            FOS_EACH_LANE (lane) {
                low[lane] = (uint16_t)(own[lane] > alpha ? own[lane] - alpha : 1);
                range[lane] = (uint16_t)(own[lane] + alpha - low[lane]);
                size[lane] = 1;
            }
            for (size_t d = 0; d < roi->distant.count; d++) {
                size_t step = roi->distant.items[d].step;
                const uint16_t *before = own - step, *after = own + step;
                FOS_EACH_LANE (lane)
                    size[lane] = (uint16_t)(size[lane] +
                                            ((uint16_t)(before[lane] - low[lane]) <= range[lane]) +
                                            ((uint16_t)(after[lane] - low[lane]) <= range[lane]));
            }
            for (size_t lane = 0, end = rad_least(span->length - i, FOS_LANES); lane < end; lane++)
                by_size[size[lane] * levels + own[lane]]++;
        }
}

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    /* Dependences overlap, so none may be large. */
    rad_groups groups;
    if (rad_groups_start(&groups, roi, 2 * roi->distant.count + 2, scratch))
        return -1;
    count_dependences(roi, groups.small);
    return rad_measure_groups(&groups, roi, scratch, measures);
}

const rad_family rad_gldm = {.names = {RAD_NAMING("gldm", features, 0), RAD_NAMING("ngl", tags, 0)},
                             .needs = RAD_TEXTURE,
                             .measure = measure};
