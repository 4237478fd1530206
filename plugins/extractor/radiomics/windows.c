/* A window is the part of the region within `radius` pixels of its centre along each axis, and in
 * the centre's slice under force_2d. It keeps the grey levels of the whole region, and is otherwise
 * measured as a region of its own. Families slide their matrices where they can. Merged matrices
 * and the IBSI's aggregations are counted afresh in each window. */
#include "maps.h"
#include "statistics.h"
#include "strip.h"

static int slide(const rad_windows *windows, rad_span centres, rad_scratch *scratch,
                 rad_result *results)
{
    rad_strip strip;
    rad_case window;
    if (rad_cut_strip(windows->roi, windows->intensities, windows->radius, centres, scratch, &strip,
                      &window))
        return -1;
    window.wanted = windows->job.separate;
    if (windows->job.family->slide(&window, &strip, scratch))
        return -1;
    for (size_t w = 0; w < strip.windows; w++) {
        const rad_window *own = &strip.window[w];
        double share = own->matrices ? 1 / (double)own->matrices : NAN;
        for (size_t i = 0; i < RAD_MAX_MEASURES; i++)
            results[w].separate[i] = own->sums[i] * share;
    }
    return 0;
}

/* Its corner is in the case's box. */
static int outline_window(const rad_windows *windows, const size_t centre[3], rad_scratch *scratch,
                          rad_outline *outline)
{
    const rad_outline *whole = &windows->roi->outline;
    size_t *corner = outline->corner, *box = outline->box;
    for (int axis = 0; axis < 3; axis++) {
        size_t radius = windows->radius[axis];
        corner[axis] = centre[axis] - rad_least(centre[axis], radius);
        box[axis] = rad_least(centre[axis] + radius + 1, whole->box[axis]) - corner[axis];
    }
    uint8_t *inside = RAD_TAKE(scratch, uint8_t, rad_product(box)), *next = inside;
    if (!inside)
        return -1;
    for (size_t z = corner[2]; z < corner[2] + box[2]; z++)
        for (size_t y = corner[1]; y < corner[1] + box[1]; y++)
            for (size_t x = corner[0]; x < corner[0] + box[0]; x++)
                *next++ = whole->inside[(z * whole->box[1] + y) * whole->box[0] + x];
    outline->inside = inside;
    return rad_trace(outline, scratch);
}

static int cut_window(const rad_windows *windows, const size_t centre[3], rad_scratch *scratch,
                      rad_case *window)
{
    const rad_grid *whole = &windows->roi->grid;
    *window = *windows->roi;
    if (outline_window(windows, centre, scratch, &window->outline))
        return -1;
    rad_grid grid = rad_lay_out(window);
    uint16_t *level = RAD_ZEROS(scratch, uint16_t, grid.cells + FOS_LANES);
    double *histogram = RAD_ZEROS(scratch, double, whole->levels);
    double *values = RAD_TAKE(scratch, double, window->outline.pixels), *next = values;
    if (scratch->failed)
        return -1;
    const size_t *corner = window->outline.corner;
    size_t shift = corner[0] + corner[1] * whole->stride[1] + corner[2] * whole->stride[2];
    RAD_EACH_SPAN (span, &window->outline)
        for (size_t i = 0, from = rad_cell(whole, span) + shift; i < span->length; i++) {
            histogram[level[rad_cell(&grid, span) + i] = whole->level[from + i]]++;
            *next++ = windows->intensities ? windows->intensities[from + i] : 0;
        }
    grid.level = level;
    grid.histogram = histogram;
    grid.levels = grid.end = whole->levels;
    grid.is_flat = whole->is_flat;
    window->grid = grid;
    window->intensities = rad_survey(values, window->outline.pixels);
    return 0;
}

int rad_measure_windows(const rad_windows *windows, rad_span centres, rad_scratch *scratch,
                        rad_result *results)
{
    rad_job job = windows->job;
    if (job.family->slide && !job.merged && !rad_is_ibsi(windows->roi))
        return slide(windows, centres, scratch, results);
    for (size_t i = 0, taken = scratch->taken; i < centres.length; i++, scratch->taken = taken) {
        rad_case window;
        if (cut_window(windows, (size_t[]){centres.x + i, centres.y, centres.z}, scratch,
                       &window) ||
            rad_run_job(&window, &job, scratch))
            return -1;
        results[i] = job.result;
    }
    return 0;
}
