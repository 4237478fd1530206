/* Zones. A zone is a largest set of pixels with one level that touch at faces, sides or corners, so
 * a chessboard has two. The size zone matrix (Thibault et al. 2009) counts them by their pixels.
 * The distance zone matrix (Thibault et al. 2014) counts them by the fewest steps along the axes
 * that lead from the zone out of the region as it was before resegmentation, which is 1 at its
 * edge. The formulas are in sizes.c. */
#include "joining.h"
#include "sizes.h"
#include "strip.h"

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

static const rad_feature size_tags[] = {
    {"sze", RAD_SMALL},
    {"lze", RAD_LARGE},
    {"lgze", RAD_LOW},
    {"hgze", RAD_HIGH},
    {"szlge", RAD_SMALL_LOW},
    {"szhge", RAD_SMALL_HIGH},
    {"lzlge", RAD_LARGE_LOW},
    {"lzhge", RAD_LARGE_HIGH},
    {"glnu", RAD_LEVEL_NON_UNIFORMITY},
    {"glnu_norm", RAD_LEVEL_NON_UNIFORMITY_NORMALISED},
    {"zsnu", RAD_SIZE_NON_UNIFORMITY},
    {"zsnu_norm", RAD_SIZE_NON_UNIFORMITY_NORMALISED},
    {"z_perc", RAD_GROUPS_PER_PIXEL},
    {"gl_var", RAD_LEVEL_VARIANCE},
    {"zs_var", RAD_SIZE_VARIANCE},
    {"zs_entr", RAD_SIZE_ENTROPY},
};

/* The distances' measures follow the sizes', so that the zones are found once for both. */
enum { DISTANCES = RAD_SIZE_MEASURES };
_Static_assert(2 * DISTANCES <= RAD_MAX_MEASURES, "raise RAD_MAX_MEASURES");

static const rad_feature distance_tags[] = {
    {"sde", DISTANCES + RAD_SMALL},
    {"lde", DISTANCES + RAD_LARGE},
    {"lgze", DISTANCES + RAD_LOW},
    {"hgze", DISTANCES + RAD_HIGH},
    {"sdlge", DISTANCES + RAD_SMALL_LOW},
    {"sdhge", DISTANCES + RAD_SMALL_HIGH},
    {"ldlge", DISTANCES + RAD_LARGE_LOW},
    {"ldhge", DISTANCES + RAD_LARGE_HIGH},
    {"glnu", DISTANCES + RAD_LEVEL_NON_UNIFORMITY},
    {"glnu_norm", DISTANCES + RAD_LEVEL_NON_UNIFORMITY_NORMALISED},
    {"zdnu", DISTANCES + RAD_SIZE_NON_UNIFORMITY},
    {"zdnu_norm", DISTANCES + RAD_SIZE_NON_UNIFORMITY_NORMALISED},
    {"z_perc", DISTANCES + RAD_GROUPS_PER_PIXEL},
    {"gl_var", DISTANCES + RAD_LEVEL_VARIANCE},
    {"zd_var", DISTANCES + RAD_SIZE_VARIANCE},
    {"zd_entr", DISTANCES + RAD_SIZE_ENTROPY},
};

static const rad_label labels[] = {
    RAD_SIZE_LABELS(0, "patches of one grey", "small", "large", "size"),
    RAD_SIZE_LABELS(DISTANCES, "patches of one grey", "peripheral", "central", "depth")};

typedef struct zones {
    uint32_t *of_cell; /* numbered from 0 */
    uint16_t *level;   /* of each zone */
    size_t count;
} zones;

static int find_zones(const rad_case *roi, rad_scratch *scratch, zones *found)
{
    const rad_grid *grid = &roi->grid;
    uint32_t *parent = RAD_TAKE(scratch, uint32_t, grid->cells);
    uint32_t *from = RAD_TAKE(scratch, uint32_t, rad_batch_capacity(roi));
    uint16_t *level = RAD_TAKE(scratch, uint16_t, roi->outline.pixels);
    if (scratch->failed)
        return -1;
    /* The first direction is along x, if any is, and its links are made in passing. */
    bool along_x = !rad_is_barred(roi->barred, 0);
    RAD_EACH_SPAN (span, &roi->outline) {
        uint32_t first = (uint32_t)rad_cell(grid, span), root = first;
        parent[first] = first;
        for (uint32_t cell = first + 1, end = first + span->length; cell < end; cell++) {
            uint32_t starts = -(uint32_t)(!along_x | (grid->level[cell] != grid->level[cell - 1]));
            root += (cell - root) & starts;
            parent[cell] = root;
        }
    }
    for (size_t d = along_x; d < roi->adjacent.count; d++) {
        uint32_t step = (uint32_t)roi->adjacent.items[d].step;
        for (const rad_span *next = roi->outline.spans; next;)
            for (size_t i = 0, links = rad_list_links(roi, step, &next, from); i < links; i++)
                rad_unite(parent, from[i], from[i] + step);
    }

    /* Numbers replace the parents in reading order, so a cell's parent already has its own. */
    uint32_t count = 0;
    RAD_EACH_SPAN (span, &roi->outline)
        for (size_t cell = rad_cell(grid, span), end = cell + span->length; cell < end; cell++) {
            uint32_t above = parent[cell];
            parent[cell] = count;
            level[count] = grid->level[cell];
            parent[cell] = parent[above];
            count += above == cell;
        }
    *found = (zones){parent, level, count};
    return 0;
}

static int measure_zones(const rad_case *roi, zones all, const uint32_t *size, size_t small_sizes,
                         rad_scratch *scratch, double *measures)
{
    rad_groups groups;
    if (rad_groups_start(&groups, roi, small_sizes, scratch))
        return -1;
    for (size_t zone = 0; zone < all.count; zone++)
        rad_count_group(&groups, all.level[zone], size[zone]);
    return rad_measure_groups(&groups, roi, scratch, measures);
}

static int measure_sizes(const rad_case *roi, zones all, rad_scratch *scratch, double *measures)
{
    uint32_t *size = RAD_ZEROS(scratch, uint32_t, all.count);
    if (!size)
        return -1;
    RAD_EACH_SPAN (span, &roi->outline)
        for (size_t cell = rad_cell(&roi->grid, span), i = 0; i < span->length; i++)
            size[all.of_cell[cell + i]]++;
    return measure_zones(roi, all, size, RAD_SMALL_SIZES, scratch, measures);
}

FOS_INLINE void limit(uint16_t *restrict depth, const uint16_t *restrict beside, size_t count)
{
    for (size_t i = 0; i < count; i++)
        depth[i] = depth[i] > beside[i] ? (uint16_t)(beside[i] + 1) : depth[i];
}

/* Lowers each depth to 1 more than its neighbours' along one axis, with 0 beyond both ends. The
 * array is `layers` of `length` steps, each of `stride` depths. */
FOS_VECTORISED static void sweep(uint16_t *depth, size_t layers, size_t length, size_t stride)
{
    for (uint16_t *line = depth; layers > 0; layers--, line += length * stride) {
        size_t last = (length - 1) * stride;
        for (size_t i = 0; i < stride; i++) {
            line[i] = line[i] > 0;
            line[last + i] = line[last + i] > 0;
        }
        for (size_t at = 0; at < last; at += stride)
            limit(line + at + stride, line + at, stride);
        for (size_t at = last; at > 0; at -= stride)
            limit(line + at - stride, line + at, stride);
    }
}

/* For each pixel of `slices` slices of the shape's box, from the slice `first` on. */
static const uint16_t *find_depths(const rad_case *roi, size_t first, size_t slices,
                                   rad_scratch *scratch)
{
    size_t width = roi->shape.box[0], height = roi->shape.box[1], area = width * height;
    uint16_t *depth = RAD_ZEROS(scratch, uint16_t, area * slices);
    if (!depth)
        return NULL;
    RAD_EACH_SPAN (span, &roi->shape) {
        if (span->z - first >= slices)
            continue;
        uint16_t *row = depth + (span->z - first) * area + span->y * width + span->x;
        for (int i = 0, length = span->length; i < length; i++)
            row[i] = (uint16_t)(i + 1 < length - i ? i + 1 : length - i);
    }
    sweep(depth, slices, height, width);
    if (roi->flat_axis < 0)
        sweep(depth, 1, slices, area);
    return depth;
}

static int measure_distances(const rad_case *roi, zones all, rad_scratch *scratch, double *measures)
{
    const rad_outline *outline = &roi->outline, *shape = &roi->shape;
    size_t offset[3], first = 0, slices = shape->box[2];
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = outline->corner[axis] - shape->corner[axis];
    if (roi->flat_axis >= 0) {
        first = offset[2] + outline->spans[0].z;
        slices = offset[2] + outline->spans[outline->span_count - 1].z + 1 - first;
    }
    const uint16_t *depths = find_depths(roi, first, slices, scratch);
    uint32_t *distance = RAD_TAKE(scratch, uint32_t, all.count);
    if (scratch->failed)
        return -1;

    for (size_t zone = 0; zone < all.count; zone++)
        distance[zone] = UINT32_MAX;
    size_t deepest = 0;
    RAD_EACH_SPAN (span, outline) {
        size_t row = (offset[2] + span->z - first) * shape->box[1] + offset[1] + span->y;
        const uint16_t *depth = depths + row * shape->box[0] + offset[0] + span->x;
        const uint32_t *zone = all.of_cell + rad_cell(&roi->grid, span);
        for (size_t i = 0; i < span->length; i++) {
            distance[zone[i]] = (uint32_t)rad_least(distance[zone[i]], depth[i]);
            deepest = rad_most(deepest, depth[i]);
        }
    }
    return measure_zones(roi, all, distance, deepest + 1, scratch, measures);
}

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    zones all;
    if (find_zones(roi, scratch, &all))
        return -1;
    size_t taken = scratch->taken;
    if (measure_sizes(roi, all, scratch, measures))
        return -1;
    scratch->taken = taken;
    return roi->wanted >> DISTANCES ? measure_distances(roi, all, scratch, measures + DISTANCES)
                                    : 0;
}

/* A plane that leaves may split a zone, so each window joins its own, from the strip's links. */
static void count_zones(const rad_case *window, const rad_strip *strip, size_t w,
                        const rad_links *links, uint32_t *parent, uint32_t *size, rad_groups *to)
{
    size_t depth = strip->box[0];
    const uint32_t *first = strip->cell + strip->first[w];
    const uint32_t *end = strip->cell + strip->first[w + depth];
    for (const uint32_t *cell = first; cell < end; cell++)
        parent[*cell] = *cell;
    for (size_t d = 0; d < window->adjacent.count; d++) {
        const rad_direction *direction = &window->adjacent.items[d];
        size_t last = links[d].first[w + depth - (size_t)direction->offset[0]];
        for (size_t i = links[d].first[w]; i < last; i++)
            rad_unite(parent, links[d].from[i], links[d].from[i] + (uint32_t)direction->step);
    }
    /* Backwards, a cell has all its descendants' pixels by the time that it passes them on. */
    for (const uint32_t *cell = end; cell-- > first;) {
        uint32_t pixels = size[*cell] + 1, above = parent[*cell];
        size[above] += pixels;
        size[*cell] = 0;
        rad_count_group(to, strip->level[*cell], above == *cell ? pixels : 0);
    }
}

static int slide(rad_case *window, const rad_strip *strip, rad_scratch *scratch)
{
    rad_links links[3 * 3 * 3 / 2];
    for (size_t d = 0; d < window->adjacent.count; d++)
        if (rad_link(strip, window->adjacent.items[d].step, true, scratch, &links[d]))
            return -1;
    uint32_t *parent = RAD_TAKE(scratch, uint32_t, window->grid.cells);
    uint32_t *size = RAD_ZEROS(scratch, uint32_t, window->grid.cells);
    for (size_t w = 0, taken = scratch->taken; w < strip->windows; w++, scratch->taken = taken) {
        double *sums = rad_look(window, strip, w);
        rad_groups groups;
        if (rad_groups_start(&groups, window, RAD_SMALL_SIZES / 4, scratch))
            return -1;
        count_zones(window, strip, w, links, parent, size, &groups);
        if (rad_measure_groups(&groups, window, scratch, sums))
            return -1;
    }
    return 0;
}

const rad_family rad_glszm = {
    .names = {RAD_NAMING("glszm", features, 0), RAD_NAMING("szm", size_tags, 0)},
    .labels = labels,
    .needs = RAD_TEXTURE,
    .measure = measure,
    .is_local = true,
    .slide = slide};

const rad_family rad_gldzm = {.names[RAD_IBSI] = RAD_NAMING("dzm", distance_tags, 0),
                              .labels = labels,
                              .needs = RAD_TEXTURE,
                              .part_of = &rad_glszm};
