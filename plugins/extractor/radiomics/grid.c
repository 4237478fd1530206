/* Grey levels. With m and M the region's least and greatest intensities, PyRadiomics' edges are
 *
 *     e(k) = m - (m mod w) + k w    for a width w,        e(k) = m + k (M - m) / n    for a count
 * n,
 *
 * and level k holds e(k - 1) <= x < e(k), except that M joins level n. So with w = 5, the
 * intensities -3, 0 and 14 have the levels 1, 2 and 4. The IBSI's levels are
 *
 *     floor((x - m) / w) + 1,        floor(n (x - m) / (M - m)) + 1,
 *
 * where for a width the floor of an absolute resegmentation replaces m. */
#include "radiomics.h"

typedef struct bins {
    double first, width;
    double per_width; /* the IBSI's n, or 1; 0 where edges decide */
    double highest;
} bins;

static bins place_by_count(const rad_case *roi)
{
    double least = roi->intensities.least, most = roi->intensities.most;
    double count = roi->binning.bin_count;
    if (rad_is_ibsi(roi))
        return (bins){least, most > least ? most - least : 1, count, count};
    if (most == least) /* NumPy widens the range by a half each way */
        return (bins){least - 0.5, 1 / count, 0, count};
    return (bins){least, (most - least) / count, 0, count};
}

static bins place_by_width(const rad_case *roi)
{
    double least = roi->intensities.least, width = roi->binning.bin_width;
    if (rad_is_ibsi(roi)) {
        bool has_floor = rad_has_absolute_range(roi->settings);
        return (bins){has_floor ? rad_number(roi->settings->resegment, 0) : least, width, 1,
                      RAD_MAX_LEVELS};
    }
    double remainder = fmod(least, width);
    double first = least - (remainder < 0 ? remainder + width : remainder);
    /* NumPy steps by the distance between its first two edges, which is rounded. */
    return (bins){first, first + width - first, 0, RAD_MAX_LEVELS};
}

FOS_INLINE uint16_t level_of(bins b, double x, bool by_edges)
{
    double level;
    if (by_edges) {
        /* A quotient can round across an edge, so it only proposes a level. */
        double k = (int32_t)((x - b.first) * (1 / b.width));
        level = x < b.first + k * b.width ? k : k + 1;
        level = x < b.first + (k + 1) * b.width ? level : k + 2;
    } else {
        level = b.per_width * (x - b.first) / b.width + 1;
    }
    return (uint16_t)(int32_t)(level < b.highest ? level : b.highest);
}

FOS_VECTORISED static void find_levels(bins b, const double *intensities, size_t count,
                                       uint16_t *restrict levels)
{
    if (b.per_width > 0)
        for (size_t i = 0; i < count; i++)
            levels[i] = level_of(b, intensities[i], false);
    else
        for (size_t i = 0; i < count; i++)
            levels[i] = level_of(b, intensities[i], true);
}

static int check_bins(const rad_case *roi, bins b, fos_error *error)
{
    double least = roi->intensities.least, most = roi->intensities.most;
    if (roi->binning.bin_count > 0 && !(isnormal(b.width) && isfinite(b.highest * b.width)))
        return fos_fail(error, "the region's intensities run from %g to %g, which cannot be binned",
                        least, most);
    if (roi->binning.bin_count == 0 && !(most < b.first + RAD_MAX_LEVELS * b.width))
        return fos_fail(error,
                        "the region's intensities run from %g to %g, and a bin_width of %g cannot "
                        "cover them in the limit of %d grey levels; raise bin_width%s",
                        least, most, roi->binning.bin_width, RAD_MAX_LEVELS,
                        roi->settings->normalize ? ", or lower normalize_scale"
                                                 : ", or set normalize = true");
    return 0;
}

rad_grid rad_lay_out(const rad_case *roi)
{
    size_t reach = rad_reach(roi->settings);
    rad_grid grid = {.cells = 1};
    for (int axis = 0; axis < 3; axis++) {
        size_t border = axis == roi->flat_axis ? 0 : reach;
        grid.stride[axis] = grid.cells;
        grid.origin += border * grid.cells;
        grid.cells *= roi->outline.box[axis] + 2 * border;
    }
    return grid;
}

int rad_bin(rad_case *roi, rad_scratch *scratch, fos_error *error)
{
    bins b = roi->binning.bin_count > 0 ? place_by_count(roi) : place_by_width(roi);
    if (check_bins(roi, b, error))
        return -1;
    rad_grid grid = rad_lay_out(roi);
    if (grid.cells > UINT32_MAX)
        return fos_fail(error, "the region's box is too large for these distances");
    grid.end = grid.levels = level_of(b, roi->intensities.most, b.per_width == 0) + 1U;
    uint16_t *level = RAD_ZEROS(scratch, uint16_t, grid.cells + FOS_LANES);
    double *histogram = RAD_TAKE(scratch, double, grid.levels);
    uint32_t *counts = RAD_ZEROS(scratch, uint32_t, grid.levels);
    if (scratch->failed)
        return fos_fail_memory(error);

    const double *intensities = roi->intensities.of;
    RAD_EACH_SPAN (span, &roi->outline) {
        uint16_t *row = level + rad_cell(&grid, span);
        find_levels(b, intensities, span->length, row);
        intensities += span->length;
        for (size_t i = 0; i < span->length; i++)
            counts[row[i]]++;
    }
    for (size_t i = 0; i < grid.levels; i++)
        histogram[i] = counts[i];
    grid.level = level;
    grid.histogram = histogram;
    grid.is_flat = counts[grid.levels - 1] == roi->outline.pixels;
    roi->grid = grid;
    return 0;
}

/* For each four bits, the places of those that are set, and how many. */
static const uint32_t SET_BITS[16][4] = {
    {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
    {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
static const uint8_t SET_COUNT[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};

FOS_VECTORISED static size_t list_links(const rad_case *roi, size_t step, const rad_span **next,
                                        uint32_t *restrict from)
{
    static const uint16_t BIT[FOS_LANES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                            256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    const rad_span *span = *next, *end = roi->outline.spans + roi->outline.span_count;
    size_t count = 0;
    for (; span < end && count < RAD_BATCH; span++)
        for (size_t cell = rad_cell(&roi->grid, span), last = cell + span->length; cell < last;
             cell += FOS_LANES) {
            const uint16_t *level = roi->grid.level + cell;
            uint16_t alike = 0;
            FOS_EACH_LANE (lane)
                alike |= (uint16_t)(-(level[lane] == level[lane + step]) & BIT[lane]);
            uint32_t bits = alike & ((1U << rad_least(last - cell, FOS_LANES)) - 1);
            /* Always write and sometimes keep: a branch here could not be predicted. */
            for (uint32_t lane = 0; lane < FOS_LANES; lane += 4, bits >>= 4) {
                for (size_t k = 0; k < 4; k++)
                    from[count + k] = (uint32_t)cell + lane + SET_BITS[bits & 15][k];
                count += SET_COUNT[bits & 15];
            }
        }
    *next = span < end ? span : NULL;
    return count;
}

size_t rad_list_links(const rad_case *roi, size_t step, const rad_span **next, uint32_t *from)
{
    return list_links(roi, step, next, from);
}
