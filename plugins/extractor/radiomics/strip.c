#include "strip.h"

#include <string.h>

static void lay_out(const rad_case *roi, const size_t radius[3], size_t windows, rad_strip *strip,
                    rad_grid *grid)
{
    *strip = (rad_strip){.windows = windows, .planes = windows + 2 * radius[0]};
    size_t reach = rad_reach(roi->settings);
    grid->cells = 1;
    grid->origin = 0;
    for (int turn = 1; turn <= 3; turn++) {
        int axis = turn % 3;
        strip->box[axis] = 2 * radius[axis] + 1;
        strip->border[axis] = rad_least(reach, 2 * radius[axis]);
        grid->stride[axis] = grid->cells;
        grid->origin += strip->border[axis] * grid->cells;
        grid->cells *= (axis ? strip->box[axis] : strip->planes) + 2 * strip->border[axis];
    }
    strip->plane_cells = grid->stride[0];
}

/* Turns those that go backwards, and drops those that no window can hold. */
static void fit_directions(const rad_strip *strip, rad_directions *directions)
{
    rad_direction *items = (rad_direction *)directions->items;
    size_t kept = 0;
    for (size_t d = 0; d < directions->count; d++) {
        rad_direction own = items[d];
        bool fits = true, is_backwards = own.step > SIZE_MAX / 2;
        for (int axis = 0; axis < 3; axis++) {
            fits &= (size_t)abs(own.offset[axis]) < strip->box[axis];
            own.offset[axis] *= is_backwards ? -1 : 1;
        }
        own.step = is_backwards ? -own.step : own.step;
        items[kept] = own;
        kept += fits;
    }
    directions->count = kept;
}

static void find_ranges(rad_strip *strip, const uint16_t *least, const uint16_t *most)
{
    strip->low = UINT16_MAX;
    for (size_t w = 0; w < strip->windows; w++) {
        size_t low = UINT16_MAX, high = 0;
        for (size_t plane = w; plane < w + strip->box[0]; plane++) {
            low = rad_least(low, least[plane]);
            high = rad_most(high, most[plane]);
        }
        strip->window[w].low = (uint16_t)low;
        strip->window[w].end = (uint16_t)(high + 1);
        strip->low = (uint16_t)rad_least(strip->low, low);
        strip->end = (uint16_t)rad_most(strip->end, high + 1);
    }
}

int rad_cut_strip(const rad_case *roi, const double *intensities, const size_t radius[3],
                  rad_span centres, rad_scratch *scratch, rad_strip *strip, rad_case *window)
{
    *window = *roi;
    rad_grid *grid = &window->grid;
    lay_out(roi, radius, centres.length, strip, grid);
    rad_list_directions(window, scratch);
    size_t pixels = strip->planes * strip->box[1] * strip->box[2] + 1;
    uint16_t *level = RAD_ZEROS(scratch, uint16_t, grid->cells);
    uint16_t *least = RAD_TAKE(scratch, uint16_t, 2 * strip->planes);
    uint32_t *first = RAD_TAKE(scratch, uint32_t, strip->planes + 1);
    uint32_t *cell = RAD_TAKE(scratch, uint32_t, pixels);
    double *intensity = RAD_TAKE(scratch, double, pixels);
    strip->window = RAD_ZEROS(scratch, rad_window, strip->windows);
    if (scratch->failed)
        return -1;
    fit_directions(strip, &window->adjacent);
    fit_directions(strip, &window->distant);

    /* The part of the strip that lies in the case's box, by its place in the strip. */
    const size_t centre[3] = {centres.x, centres.y, centres.z}, *stride = roi->grid.stride;
    size_t low[3], end[3], source = roi->grid.origin;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = radius[axis] - rad_least(radius[axis], centre[axis]);
        end[axis] = rad_least(axis ? strip->box[axis] : strip->planes,
                              roi->outline.box[axis] + radius[axis] - centre[axis]);
        source += (centre[axis] - radius[axis]) * stride[axis]; /* may wrap around, and back */
    }
    uint16_t *most = least + strip->planes;
    uint32_t count = 0;
    for (size_t x = 0; x < strip->planes; x++) {
        uint16_t below_least = UINT16_MAX - 1, greatest = 0;
        first[x] = count;
        for (size_t z = low[2]; x >= low[0] && x < end[0] && z < end[2]; z++)
            for (size_t y = low[1]; y < end[1]; y++) {
                size_t from = source + x + y * stride[1] + z * stride[2];
                size_t to = grid->origin + x * grid->stride[0] + y + z * grid->stride[2];
                uint16_t own = level[to] = roi->grid.level[from], below = (uint16_t)(own - 1);
                cell[count] = (uint32_t)to;
                intensity[count] = intensities ? intensities[from] : 0;
                count += own != 0;
                below_least = below < below_least ? below : below_least;
                greatest = own > greatest ? own : greatest;
            }
        least[x] = (uint16_t)(below_least + 1);
        most[x] = greatest;
    }
    first[strip->planes] = count;
    strip->level = grid->level = level;
    strip->first = first;
    strip->cell = cell;
    strip->intensity = intensity;
    find_ranges(strip, least, most);
    window->outline.pixels = rad_product(strip->box);
    return 0;
}

void rad_place_in_window(const rad_strip *strip, size_t w, size_t cell, size_t at[3])
{
    size_t row = strip->box[1] + 2 * strip->border[1], within = cell % strip->plane_cells;
    at[0] = cell / strip->plane_cells - strip->border[0] - w;
    at[1] = within % row - strip->border[1];
    at[2] = within / row - strip->border[2];
}

void rad_slide_histogram(const rad_strip *strip, size_t w, double *histogram)
{
    const uint32_t *first = strip->first + w;
    for (size_t p = w ? first[-1] : 0; p < first[0]; p++)
        histogram[strip->level[strip->cell[p]]]--;
    for (size_t p = w ? first[strip->box[0] - 1] : 0; p < first[strip->box[0]]; p++)
        histogram[strip->level[strip->cell[p]]]++;
}

int rad_link(const rad_strip *strip, size_t step, bool alike, rad_scratch *scratch,
             rad_links *links)
{
    uint32_t *first = RAD_TAKE(scratch, uint32_t, strip->planes + 1 + strip->first[strip->planes]);
    if (scratch->failed)
        return -1;
    uint32_t *from = first + strip->planes + 1, count = 0;
    const uint16_t *level = strip->level;
    for (size_t plane = 0, p = 0; plane < strip->planes; plane++) {
        first[plane] = count;
        for (size_t end = strip->first[plane + 1]; p < end; p++) {
            uint32_t cell = from[count] = strip->cell[p];
            count += alike ? level[cell + step] == level[cell] : level[cell + step] != 0;
        }
    }
    first[strip->planes] = count;
    *links = (rad_links){first, from};
    return 0;
}

/* Neighbours */

FOS_VECTORISED static void add_neighbours(const uint16_t *own, const uint16_t *other, size_t cells,
                                          int tolerance, uint16_t *restrict counts,
                                          int32_t *restrict sums)
{
    for (size_t i = 0; i < cells; i++) {
        int counted = (other[i] != 0) & (abs(other[i] - own[i]) <= tolerance);
        counts[i] = (uint16_t)(counts[i] + counted);
        sums[i] += other[i] & -counted;
    }
}

int rad_survey_strip(const rad_case *window, const rad_strip *strip, int tolerance,
                     rad_scratch *scratch, rad_surroundings *around)
{
    /* Layer k + 1 counts those that are up to k - reach planes on, and layer 0 none. */
    size_t cells = window->grid.cells, reach = strip->border[0], layers = 2 * reach + 2;
    uint16_t *counts = RAD_ZEROS(scratch, uint16_t, layers * cells);
    int32_t *sums = RAD_ZEROS(scratch, int32_t, layers * cells);
    *around = (rad_surroundings){counts, sums, cells, reach,
                                 RAD_TAKE(scratch, rad_neighbours, strip->plane_cells)};
    if (scratch->failed)
        return -1;
    size_t start = strip->cell[0],
           length = strip->cell[strip->first[strip->planes] - 1] + 1 - start;
    const uint16_t *own = strip->level + start;
    for (size_t k = 0; k <= 2 * reach; k++) {
        size_t at = (k + 1) * cells + start;
        memcpy(counts + at, counts + at - cells, length * sizeof *counts);
        memcpy(sums + at, sums + at - cells, length * sizeof *sums);
        for (size_t d = 0; d < window->distant.count; d++) {
            const rad_direction *direction = &window->distant.items[d];
            size_t across = (size_t)direction->offset[0], step = direction->step;
            if (k + across == reach)
                add_neighbours(own, own - step, length, tolerance, counts + at, sums + at);
            if (k == reach + across)
                add_neighbours(own, own + step, length, tolerance, counts + at, sums + at);
        }
    }
    return 0;
}

/* The layers whose difference counts a plane's neighbours in a window. */
typedef struct layers {
    size_t below, above;
} layers;

/* Both are 0 if the window lacks the plane. */
static layers layers_of(const rad_strip *strip, size_t reach, size_t w, size_t plane)
{
    size_t behind = plane - w;
    if (plane < w || behind >= strip->box[0])
        return (layers){0, 0};
    return (layers){reach - rad_least(reach, behind),
                    reach + 1 + rad_least(reach, strip->box[0] - 1 - behind)};
}

static size_t list_neighbours(const rad_strip *strip, const rad_surroundings *around, size_t plane,
                              layers between)
{
    size_t below = between.below * around->cells, above = between.above * around->cells;
    size_t count = between.above ? strip->first[plane + 1] - strip->first[plane] : 0;
    const uint32_t *cell = strip->cell + strip->first[plane];
    for (size_t i = 0; i < count; i++)
        around->pixels[i] = (rad_neighbours){
            strip->level[cell[i]],
            (uint16_t)(around->counts[above + cell[i]] - around->counts[below + cell[i]]),
            around->sums[above + cell[i]] - around->sums[below + cell[i]]};
    return count;
}

void rad_slide_neighbours(const rad_strip *strip, const rad_surroundings *around, size_t w,
                          rad_tally *tally, void *table)
{
    for (size_t plane = w ? w - 1 : 0; plane < w + strip->box[0]; plane++) {
        layers was = w ? layers_of(strip, around->reach, w - 1, plane) : (layers){0, 0};
        layers now = layers_of(strip, around->reach, w, plane);
        if (was.below == now.below && was.above == now.above)
            continue;
        tally(table, around->pixels, list_neighbours(strip, around, plane, was), -1);
        tally(table, around->pixels, list_neighbours(strip, around, plane, now), 1);
    }
}
