/* Grey levels of a fixed width w. With m the region's least intensity, the edges are
 *
 *     e(k) = m - (m mod w) + k w,
 *
 * and level k holds e(k - 1) <= x < e(k). So with w = 5, the intensities -3, 0 and 14 have the
 * levels 1, 2 and 4. */
#include "radiomics.h"

#include <string.h>

typedef struct edges {
    double first, width;
} edges;

static edges place_edges(double least, double width)
{
    double remainder = fmod(least, width);
    double first = least - (remainder < 0 ? remainder + width : remainder);
    /* NumPy steps by the distance between its first two edges, which is rounded. */
    return (edges){first, first + width - first};
}

/* A quotient can round across an edge, so it only proposes a level, and the edges decide. */
FOS_INLINE uint16_t level_of(edges bins, double x)
{
    double k = (int32_t)((x - bins.first) * (1 / bins.width));
    double level = x < bins.first + k * bins.width ? k : k + 1;
    return (uint16_t)(int32_t)(x < bins.first + (k + 1) * bins.width ? level : k + 2);
}

FOS_VECTORISED static void find_levels(rad_intensities map, size_t pixels, edges bins,
                                       uint16_t *restrict levels)
{
    for (size_t i = 0; i < pixels; i++)
        levels[i] = level_of(bins, rad_intensity(&map, map.stored[i]));
}

int rad_bin(rad_case *roi, rad_scratch *scratch, fos_error *error)
{
    const rad_intensities *map = &roi->intensities;
    double least = rad_intensity(map, map->least), most = rad_intensity(map, map->most);
    edges bins = place_edges(least, roi->settings->bin_width);
    if (!(most < bins.first + RAD_MAX_LEVELS * bins.width))
        return fos_fail(error,
                        "the region's intensities run from %g to %g, and a bin_width of %g cannot "
                        "cover them in the limit of %d grey levels; raise bin_width%s",
                        least, most, roi->settings->bin_width, RAD_MAX_LEVELS,
                        roi->settings->normalize ? ", or lower normalize_scale"
                                                 : ", or set normalize = true");

    const size_t *box = roi->outline.region->inside.size;
    size_t row = box[0] + 2, cells = row * (box[1] + 2), levels = level_of(bins, most) + 1U;
    uint16_t *level = RAD_ZEROS(scratch, uint16_t, cells);
    uint32_t *cell = RAD_TAKE(scratch, uint32_t, roi->pixels);
    uint32_t *histogram = RAD_ZEROS(scratch, uint32_t, levels);
    uint16_t *binned = RAD_TAKE(scratch, uint16_t, roi->pixels);
    if (scratch->failed)
        return fos_fail_memory(error);
    roi->grid = (rad_grid){.level = level,
                           .cells = cells,
                           .row_length = row,
                           .step = {1, row - 1, row, row + 1},
                           .cell = cell,
                           .levels = levels,
                           .histogram = histogram};

    find_levels(*map, roi->pixels, bins, binned);
    for (size_t s = 0; s < roi->outline.span_count; s++) {
        rad_span span = roi->outline.spans[s];
        uint32_t first = (span.y + 1) * (uint32_t)row + span.x + 1;
        memcpy(level + first, binned, span.length * sizeof *level);
        for (uint32_t i = 0; i < span.length; i++) {
            *cell++ = first + i;
            histogram[*binned++]++;
        }
    }
    return 0;
}

int rad_link(rad_case *roi, rad_scratch *scratch, fos_error *error)
{
    const rad_grid *grid = &roi->grid;
    for (size_t d = 0; d < RAD_DIRECTIONS; d++) {
        uint32_t *from = RAD_TAKE(scratch, uint32_t, roi->pixels);
        if (!from)
            return fos_fail_memory(error);
        const uint16_t *next = grid->level + grid->step[d];
        size_t count = 0;
        /* Always write and sometimes keep: a branch here could not be predicted. */
        for (size_t i = 0; i < roi->pixels; i++) {
            uint32_t cell = grid->cell[i];
            from[count] = cell;
            count += grid->level[cell] == next[cell];
        }
        roi->links[d] = (rad_links){from, count};
    }
    return 0;
}
