/* Grey-level dependence (Sun and Wee 1983). Each pixel is a group, whose size is 1 plus the number
 * of its neighbours whose level is within gldm_alpha of its own. So every pixel of a flat 2 by 2
 * block has the size 4. The formulas are in sizes.c. */
#include "sizes.h"
#include "strip.h"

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

static const rad_label labels[] = {RAD_SIZE_LABELS(0, "spots", "grainy", "even", "evenness")};

/* Where each pixel of a batch falls in the table of sizes and levels. */
FOS_VECTORISED static size_t locate(const rad_case *roi, const rad_span **next,
                                    uint32_t *restrict place)
{
    const rad_span *span = *next, *end = roi->outline.spans + roi->outline.span_count;
    int alpha = roi->settings->gldm_alpha;
    uint32_t levels = (uint32_t)roi->grid.levels;
    size_t count = 0;
    for (; span < end && count < RAD_BATCH; count += span++->length)
        for (size_t i = 0; i < span->length; i += FOS_LANES) {
            const uint16_t *own = roi->grid.level + rad_cell(&roi->grid, span) + i;
            rad_levels level = *(const rad_levels *)own, size = {0};
            rad_levels too_low = level - (int16_t)(alpha + 1),
                       too_high = level + (int16_t)(alpha + 1);
            too_low &= too_low > 0; /* a cell outside the region never counts */
            for (size_t d = 0; d < roi->distant.count; d++) {
                size_t step = roi->distant.items[d].step;
                rad_levels before = *(const rad_levels *)(own - step);
                rad_levels after = *(const rad_levels *)(own + step);
                size -= ((before > too_low) & (before < too_high)) +
                        ((after > too_low) & (after < too_high));
            }
            FOS_EACH_LANE (lane)
                place[count + i + lane] = (uint32_t)(size[lane] + 1) * levels + own[lane];
        }
    *next = span < end ? span : NULL;
    return count;
}

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    uint32_t *place = RAD_TAKE(scratch, uint32_t, rad_batch_capacity(roi));
    /* Dependences overlap, so none may be large. */
    rad_groups groups;
    if (rad_groups_start(&groups, roi, 2 * roi->distant.count + 2, scratch))
        return -1;
    for (const rad_span *next = roi->outline.spans; next;)
        for (size_t i = 0, count = locate(roi, &next, place); i < count; i++)
            groups.small[place[i]]++;
    return rad_measure_groups(&groups, roi, scratch, measures);
}

static void tally(void *table, const rad_neighbours *pixels, size_t count, int change)
{
    rad_groups *groups = table;
    for (const rad_neighbours *pixel = pixels; pixel < pixels + count; pixel++)
        groups->small[(pixel->count + 1U) * groups->levels + pixel->level] += (uint32_t)change;
}

static int slide(rad_case *window, const rad_strip *strip, rad_scratch *scratch)
{
    rad_groups groups;
    rad_surroundings around;
    if (rad_survey_strip(window, strip, window->settings->gldm_alpha, scratch, &around) ||
        rad_groups_start(&groups, window, 2 * window->distant.count + 2, scratch))
        return -1;
    for (size_t w = 0; w < strip->windows; w++) {
        rad_slide_neighbours(strip, &around, w, tally, &groups);
        if (rad_measure_groups(&groups, window, scratch, rad_look(window, strip, w)))
            return -1;
    }
    return 0;
}

const rad_family rad_gldm = {.names = {RAD_NAMING("gldm", features, 0), RAD_NAMING("ngl", tags, 0)},
                             .labels = labels,
                             .needs = RAD_TEXTURE,
                             .measure = measure,
                             .is_local = true,
                             .slide = slide};
