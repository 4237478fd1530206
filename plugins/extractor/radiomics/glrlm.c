/* Grey-level run lengths (Galloway 1975). A group is a longest line of pixels with one level along
 * one direction; a gap in the region ends it. So the row 1 1 2 1 has runs of lengths 2, 1 and 1.
 * The formulas are in sizes.c. PyRadiomics has a matrix only for the directions in which some line
 * holds two pixels of the region, adjacent or not. In a weighted merge, a direction counts by its
 * length. */
#include "sizes.h"
#include "strip.h"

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
    {"RunPercentage", RAD_GROUPS_PER_SIZE},
    {"RunVariance", RAD_SIZE_VARIANCE},
    {"ShortRunEmphasis", RAD_SMALL},
    {"ShortRunHighGrayLevelEmphasis", RAD_SMALL_HIGH},
    {"ShortRunLowGrayLevelEmphasis", RAD_SMALL_LOW},
};

static const rad_feature tags[] = {
    {"sre", RAD_SMALL},
    {"lre", RAD_LARGE},
    {"lgre", RAD_LOW},
    {"hgre", RAD_HIGH},
    {"srlge", RAD_SMALL_LOW},
    {"srhge", RAD_SMALL_HIGH},
    {"lrlge", RAD_LARGE_LOW},
    {"lrhge", RAD_LARGE_HIGH},
    {"glnu", RAD_LEVEL_NON_UNIFORMITY},
    {"glnu_norm", RAD_LEVEL_NON_UNIFORMITY_NORMALISED},
    {"rlnu", RAD_SIZE_NON_UNIFORMITY},
    {"rlnu_norm", RAD_SIZE_NON_UNIFORMITY_NORMALISED},
    {"r_perc", RAD_GROUPS_PER_SIZE},
    {"gl_var", RAD_LEVEL_VARIANCE},
    {"rl_var", RAD_SIZE_VARIANCE},
    {"rl_entr", RAD_SIZE_ENTROPY},
};

static const rad_label labels[] = {
    RAD_SIZE_LABELS(0, "streaks of one grey", "short", "long", "length")};

/* How far a line can go on from a pixel before it leaves the box. */
static size_t steps_left(const size_t box[3], const size_t at[3], const int offset[3])
{
    size_t steps = SIZE_MAX;
    for (int axis = 0; axis < 3; axis++)
        if (offset[axis])
            steps = rad_least(steps, offset[axis] > 0 ? box[axis] - 1 - at[axis] : at[axis]);
    return steps;
}

/* Walks on from each pixel. It stops at the first success, so it never crosses a cell twice. */
static bool some_line_holds_two(const rad_case *roi, const rad_direction *direction)
{
    RAD_EACH_SPAN (span, &roi->outline)
        for (size_t i = 0; i < span->length; i++) {
            const uint16_t *level = roi->grid.level + rad_cell(&roi->grid, span) + i;
            const size_t at[3] = {span->x + i, span->y, span->z};
            size_t steps = steps_left(roi->outline.box, at, direction->offset);
            for (size_t k = 1; k <= steps; k++)
                if (level[k * direction->step])
                    return true;
        }
    return false;
}

static int count_runs(const rad_case *roi, const rad_direction *direction, rad_scratch *scratch,
                      rad_matrix *matrix)
{
    *matrix = (rad_matrix){0};
    if (!rad_is_ibsi(roi) && !some_line_holds_two(roi, direction))
        return 0;
    const rad_grid *grid = &roi->grid;
    uint16_t *behind = RAD_ZEROS(scratch, uint16_t, grid->cells); /* pixels of a cell's run */
    uint32_t *from = RAD_TAKE(scratch, uint32_t, rad_batch_capacity(roi));
    rad_groups runs;
    if (rad_groups_start(&runs, roi, RAD_SMALL_SIZES, scratch))
        return -1;

    /* Every pixel is a run of 1 until a longer run claims it. */
    uint32_t *alone = runs.small + runs.levels;
    for (size_t level = 0; level < grid->levels; level++)
        alone[level] = (uint32_t)grid->histogram[level];
    size_t step = direction->step;
    for (const rad_span *next = roi->outline.spans; next;)
        for (size_t i = 0, links = rad_list_links(roi, step, &next, from); i < links; i++) {
            size_t to = from[i] + step;
            behind[to] = (uint16_t)(behind[from[i]] + 1);
            uint32_t level = grid->level[to];
            uint32_t finished = (behind[to] + 1U) * (grid->level[to + step] != level);
            rad_count_group(&runs, level, finished);
            alone[level] -= finished;
        }
    return rad_groups_finish(&runs, roi, scratch, matrix);
}

/* Windows */

static bool some_line_of_window_holds_two(const rad_strip *strip, size_t w,
                                          const rad_direction *direction)
{
    for (size_t p = strip->first[w]; p < strip->first[w + strip->box[0]]; p++) {
        size_t at[3];
        rad_place_in_window(strip, w, strip->cell[p], at);
        for (size_t k = steps_left(strip->box, at, direction->offset); k > 0; k--)
            if (strip->level[strip->cell[p] + k * direction->step])
                return true;
    }
    return false;
}

/* Each pixel enters as a run of 1, and each link then joins it to the run behind it. They leave in
 * the same order, so a link that leaves parts the first pixel from the run ahead. */
typedef struct sliding_runs {
    rad_groups runs;
    rad_links links;
    uint16_t *behind, *ahead; /* the links in a row that lead to a cell, and on from it */
} sliding_runs;

/* The change is 1 or -1. Of the other links in a run, at most `most` lie in the window. */
static void join(sliding_runs *self, const rad_strip *strip, size_t plane, const uint16_t *others,
                 size_t most, uint32_t change)
{
    const rad_links *links = &self->links;
    size_t levels = self->runs.levels;
    for (size_t i = links->first[plane]; i < links->first[plane + 1]; i++) {
        uint32_t *of_level = self->runs.small + strip->level[links->from[i]];
        size_t rest = rad_least(others[links->from[i]], most) + 1;
        of_level[levels] -= change;
        of_level[rest * levels] -= change;
        of_level[(rest + 1) * levels] += change;
    }
}

static void count_alone(sliding_runs *self, const rad_strip *strip, size_t plane, uint32_t change)
{
    uint32_t *alone = self->runs.small + self->runs.levels;
    for (size_t p = strip->first[plane]; p < strip->first[plane + 1]; p++)
        alone[strip->level[strip->cell[p]]] += change;
}

static int slide_along(rad_case *window, const rad_strip *strip, const rad_direction *direction,
                       rad_scratch *scratch)
{
    size_t step = direction->step, depth = strip->box[0], across = (size_t)direction->offset[0];
    size_t cells = window->grid.cells;
    sliding_runs self = {.behind = RAD_ZEROS(scratch, uint16_t, cells),
                         .ahead = RAD_ZEROS(scratch, uint16_t, cells)};
    if (rad_link(strip, step, true, scratch, &self.links) ||
        rad_groups_start(&self.runs, window, rad_most(depth, strip->box[1]) + 1, scratch))
        return -1;
    const uint32_t *from = self.links.from, *first = self.links.first;
    for (size_t i = 0, count = first[strip->planes]; i < count; i++) {
        self.behind[from[i] + step] = (uint16_t)(self.behind[from[i]] + 1);
        size_t back = from[count - 1 - i];
        self.ahead[back] = (uint16_t)(self.ahead[back + step] + 1);
    }

    for (size_t w = 0, plane = 0; w < strip->windows; w++) {
        for (; plane < w + depth; plane++) {
            count_alone(&self, strip, plane, 1);
            if (plane >= across)
                join(&self, strip, plane - across, self.behind, across ? plane - 1 - w : SIZE_MAX,
                     1);
        }
        if ((first[w + depth - across] > first[w] ||
             some_line_of_window_holds_two(strip, w, direction)) &&
            rad_measure_groups(&self.runs, window, scratch, rad_look(window, strip, w)))
            return -1;
        join(&self, strip, w, self.ahead + step, across ? depth - 2 : SIZE_MAX, -1U);
        count_alone(&self, strip, w, -1U);
    }
    return 0;
}

static int slide(rad_case *window, const rad_strip *strip, rad_scratch *scratch)
{
    size_t taken = scratch->taken;
    for (size_t d = 0; d < window->adjacent.count; d++, scratch->taken = taken)
        if (slide_along(window, strip, &window->adjacent.items[d], scratch))
            return -1;
    return 0;
}

static double weight(double length)
{
    return length;
}

const rad_family rad_glrlm = {
    .names = {RAD_NAMING("glrlm", features, 0), RAD_NAMING("rlm", tags, 0)},
    .labels = labels,
    .needs = RAD_TEXTURE,
    .count = count_runs,
    .describe = rad_describe_sizes,
    .weight = weight,
    .is_local = true,
    .slide = slide};
