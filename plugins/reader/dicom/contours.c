/* A structure's contours lie in parallel planes, and each plane stands for a slab that reaches
 * halfway to the next. They are matched to the image by position alone. */
#include "slab.h"
#include "stack.h"

#include <foschia/space.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Some programs round to 0.1 mm. Planes further apart than any slices are of separate lesions. */
static const double ROUNDING_MM = 0.2, MOST_WARP_MM = 0.5, THICKEST_MM = 10.5;

/* Planes are joined up to so many steps apart: just short of where rounding would decide. */
static const double MOST_STRETCH = 1.45;

enum { FEWEST_GAPS = 5 }; /* that show the step of a series */

/* In voxels. */
static const double ON_CENTRE = 0.02, ON_SLICE = 0.25, MOST_OVERHANG = 0.75;

/* Several seconds' worth, and ten times what a whole body's structures take. */
static const double MOST_WORK = 2e9;

typedef struct plane {
    const ring *rings;
    size_t count;
    double height, least[2], most[2]; /* the last two bound it, across the normal */
} plane;

/* The arrays have room for the whole drawing, and hold one structure at a time. */
typedef struct structure {
    double axes[3][3]; /* a point's place along the grid's is its product with each */
    const double *origin;
    slab within;
    ring *rings;
    plane *planes;
    double (*points)[3], *gaps;
    size_t ring_count, plane_count;
    int across; /* the grid's axis that is the normal, or -1 */
} structure;

/* Twice the area, along the normal, by Newell's sum. */
static void find_area(double (*points)[3], size_t count, double area[3])
{
    memset(area, 0, 3 * sizeof *area);
    for (size_t p = 0; p < count; p++) {
        double part[3];
        fos_cross(points[p], points[(p + 1) % count], part);
        for (int k = 0; k < 3; k++)
            area[k] += part[k];
    }
}

/* Either way round counts alike. */
static void add_area(double (*points)[3], size_t count, double total[3])
{
    double area[3];
    find_area(points, count, area);
    double way = fos_dot(area, total) < 0 ? -1 : 1;
    for (int k = 0; k < 3; k++)
        total[k] += way * area[k];
}

static bool is_closed(const dicom_contour *contour)
{
    return contour->shape == DICOM_CLOSED || contour->shape == DICOM_CLOSED_XOR;
}

/* The image's grid, with its axes in an order in which rows do not run across the planes. */
static void choose_grid(sketch *onto, structure *own, const dicom_drawing *drawing,
                        const bool *chosen, const fos_image *image)
{
    double normal[3] = {0};
    for (const dicom_contour *c = drawing->contours; c < drawing->contours + drawing->contour_count;
         c++)
        if (chosen[c->segment] && is_closed(c))
            add_area(drawing->points + c->first, c->count, normal);
    fos_normalise(normal);
    int first = fabs(fos_dot(normal, image->direction[0])) > M_SQRT1_2;
    own->origin = memcpy(onto->origin, image->origin, sizeof onto->origin);
    for (int axis = 0; axis < 3; axis++) {
        int from = axis < 2 ? axis ^ first : axis;
        const double *direction = image->direction[from];
        own->within.size[axis] = image->size[from];
        own->within.spacing[axis] = image->spacing[from];
        /* The dual basis, as the axes may be a little off square. */
        fos_cross(image->direction[(from + 1) % 3], image->direction[(from + 2) % 3],
                  own->axes[axis]);
        double scale = fos_dot(own->axes[axis], direction);
        for (int k = 0; k < 3; k++) {
            own->axes[axis][k] /= scale;
            onto->steps[3 * axis + k] = direction[k] * image->spacing[from];
        }
    }
}

/* A contour that was traced through voxels' centres passes through them again, whatever rounding
 * its numbers have had. */
static int take_contour(structure *own, const dicom_drawing *drawing, const dicom_contour *contour,
                        fos_error *error)
{
    double(*points)[3] = own->points + contour->first;
    const double *spacing = own->within.spacing;
    bool is_on_centres = true;
    for (size_t p = 0; p < contour->count; p++) {
        const double *given = drawing->points[contour->first + p], *origin = own->origin;
        const double move[] = {given[0] - origin[0], given[1] - origin[1], given[2] - origin[2]};
        for (int axis = 0; axis < 3; axis++) {
            double index = (points[p][axis] = fos_dot(move, own->axes[axis])) / spacing[axis];
            if (!(index > -MOST_OVERHANG &&
                  index < (double)own->within.size[axis] - 1 + MOST_OVERHANG))
                return fos_fail(error,
                                "it lies outside the image, at (%g, %g, %g) mm; check that they "
                                "belong together, and that the series is whole",
                                given[0], given[1], given[2]);
            is_on_centres &= fabs(index - round(index)) <= ON_CENTRE;
        }
    }
    for (size_t p = 0; is_on_centres && p < contour->count; p++)
        for (int axis = 0; axis < 3; axis++)
            points[p][axis] = round(points[p][axis] / spacing[axis]) * spacing[axis];
    own->rings[own->ring_count++] = (ring){
        .points = points, .count = contour->count, .is_xor = contour->shape == DICOM_CLOSED_XOR};
    return 0;
}

static int gather_rings(structure *own, const dicom_drawing *drawing, fos_error *error)
{
    own->ring_count = 0;
    bool has_points = false;
    for (const dicom_contour *c = drawing->contours; c < drawing->contours + drawing->contour_count;
         c++) {
        if (c->segment != own->within.segment)
            continue;
        if (c->shape == DICOM_OPEN)
            return fos_fail(error, "it has an open contour, which encloses nothing; close it, or "
                                   "choose another segment with label=");
        has_points |= c->shape == DICOM_POINT;
        if (is_closed(c) && take_contour(own, drawing, c, error))
            return -1;
    }
    return has_points && !own->ring_count
               ? fos_fail(error, "it is a point, and not a region; choose another with label=")
               : 0;
}

/* Sets each ring's height and area, and returns the most that any ring's heights vary. */
static double measure_rings(const structure *own)
{
    double warp = 0, area[3];
    for (ring *one = own->rings; one < own->rings + own->ring_count; one++) {
        double least = INFINITY, most = -INFINITY;
        for (size_t p = 0; p < one->count; p++) {
            double height = fos_dot(one->points[p], own->within.normal);
            least = fmin(least, height);
            most = fmax(most, height);
        }
        find_area(one->points, one->count, area);
        one->area = fabs(fos_dot(area, own->within.normal));
        one->height = (least + most) / 2;
        warp = fmax(warp, most - least);
    }
    return warp;
}

static double rounding_of(const structure *own)
{
    return fmin(ROUNDING_MM, own->within.spacing[own->across < 0 ? 2 : own->across] / 3);
}

static int find_normal(structure *own, fos_error *error)
{
    double *normal = own->within.normal, total[3] = {0};
    for (const ring *one = own->rings; one < own->rings + own->ring_count; one++)
        add_area(one->points, one->count, total);
    own->across = fabs(total[1]) > fabs(total[2]) + ROUNDING_MM ? 1 : 2;
    for (int k = 0; k < 3; k++)
        normal[k] = k == own->across;
    if (measure_rings(own) <= rounding_of(own))
        return 0;
    own->across = -1;
    fos_normalise(memcpy(normal, total, sizeof total));
    static const double STEEPEST = 0.99; /* only if structures differ in their planes */
    if (fos_dot(normal, normal) > 0 && fabs(normal[0]) < STEEPEST &&
        measure_rings(own) <= MOST_WARP_MM)
        return 0;
    return fos_fail(error, "its contours do not lie in parallel planes, or not in those of the "
                           "other chosen segments; export it as a segmentation");
}

static int by_height(const void *first, const void *second)
{
    return dicom_by_value(&((const ring *)first)->height, &((const ring *)second)->height);
}

static int by_falling_area(const void *first, const void *second)
{
    const ring *a = first, *b = second;
    int order = dicom_by_value(&b->area, &a->area);
    for (int k = 0; order == 0 && k < 3; k++) /* so that copies come together */
        order = dicom_by_value(&a->points[0][k], &b->points[0][k]);
    return order;
}

static void find_bounds(plane *own, const double normal[3])
{
    double axes[2][3];
    fos_cross(normal, (double[]){1, 0, 0}, axes[0]);
    fos_cross(normal, axes[0], axes[1]);
    for (int k = 0; k < 2; k++) {
        own->least[k] = INFINITY;
        own->most[k] = -INFINITY;
        for (const ring *one = own->rings; one < own->rings + own->count; one++)
            for (size_t p = 0; p < one->count; p++) {
                own->least[k] = fmin(own->least[k], fos_dot(one->points[p], axes[k]));
                own->most[k] = fmax(own->most[k], fos_dot(one->points[p], axes[k]));
            }
    }
}

/* Whether one lies over the other, so that they may be cuts through one lesion. */
static bool are_stacked(const plane *a, const plane *b)
{
    return a->least[0] <= b->most[0] && b->least[0] <= a->most[0] && a->least[1] <= b->most[1] &&
           b->least[1] <= a->most[1];
}

static void find_planes(structure *own)
{
    qsort(own->rings, own->ring_count, sizeof(ring), by_height);
    own->plane_count = 0;
    for (ring *first = own->rings, *end = first + own->ring_count, *next; first < end;
         first = next) {
        for (next = first + 1; next < end && next->height - first->height <= rounding_of(own);)
            next++;
        qsort(first, (size_t)(next - first), sizeof(ring), by_falling_area);
        plane *added = &own->planes[own->plane_count++];
        *added = (plane){.rings = first, .count = (size_t)(next - first), .height = first->height};
        find_bounds(added, own->within.normal);
    }
}

static bool lie_on_slices(const structure *own)
{
    bool do_so = own->across >= 0;
    for (size_t p = 0; do_so && p < own->plane_count; p++) {
        double step = own->within.spacing[own->across], at = own->planes[p].height / step;
        do_so = fabs(at - round(at)) <= ON_SLICE &&
                (p == 0 || round(at) > round(own->planes[p - 1].height / step));
    }
    return do_so;
}

/* Sorts heights, and turns them into the rising gaps between distinct ones. Returns their count. */
static size_t take_gaps(double *heights, size_t count)
{
    size_t gaps = 0;
    qsort(heights, count, sizeof(double), dicom_by_value);
    for (size_t h = 1; h < count; h++)
        if (heights[h] - heights[h - 1] > ROUNDING_MM)
            heights[gaps++] = heights[h] - heights[h - 1];
    qsort(heights, gaps, sizeof(double), dicom_by_value);
    return gaps;
}

/* The step of the series that was drawn on, if the file's planes are enough to show it, as those
 * of the body or the brain are. Otherwise infinite. */
static double find_series_step(const structure *own, const dicom_drawing *drawing)
{
    double normal[3] = {0};
    for (int k = 0; k < 9; k++)
        normal[k % 3] += own->within.normal[k / 3] * own->axes[k / 3][k % 3];
    size_t count = 0;
    for (const dicom_contour *c = drawing->contours; c < drawing->contours + drawing->contour_count;
         c++) {
        double height = fos_dot(drawing->points[c->first], normal);
        bool is_level = is_closed(c);
        for (size_t third = 1; third < 3; third++)
            is_level &= fabs(fos_dot(drawing->points[c->first + third * c->count / 3], normal) -
                             height) <= MOST_WARP_MM;
        if (is_level)
            own->gaps[count++] = height;
    }
    count = take_gaps(own->gaps, count);
    double usual = count >= FEWEST_GAPS ? own->gaps[count / 2] : INFINITY;
    return usual <= THICKEST_MM && usual - own->gaps[0] <= 2 * ROUNDING_MM ? usual : INFINITY;
}

/* The step between planes, which is the image's own unless they show another. A gap between two
 * lesions shows nothing, so it takes two like gaps to overrule the image, or else the whole file.
 */
static double find_step(const structure *own, const dicom_drawing *drawing, bool *is_the_images)
{
    double images = 0, *gaps = own->gaps;
    for (int axis = 0; axis < 3; axis++)
        images += fabs(own->within.normal[axis]) * own->within.spacing[axis];
    size_t count = 0;
    for (const plane *p = own->planes + 1; p < own->planes + own->plane_count; p++)
        if (are_stacked(p - 1, p))
            gaps[count++] = p->height - p[-1].height;
    qsort(gaps, count, sizeof(double), dicom_by_value);
    double least = count ? gaps[0] : INFINITY, step = count ? gaps[(count - 1) / 2] : INFINITY;
    bool is_shown = count > 1 && gaps[1] < least + images / 2;
    if (!is_shown) {
        double series = find_series_step(own, drawing);
        is_shown = series < least + images / 2;
        if (is_shown)
            step = least = series;
    } else if (step > 2 * least - images / 2 && least >= SKETCH_COARSER * images) {
        step = least; /* the wider gaps skip a plane */
    }
    bool is_coarser = is_shown && least >= SKETCH_COARSER * images && step <= THICKEST_MM;
    *is_the_images = !is_coarser && lie_on_slices(own);
    return *is_the_images || step > THICKEST_MM ? images : step;
}

/* Where the slab of a plane ends, below it or above. It is nudged, so that rounding does not decide
 * for a slice that lies just there. */
static double slab_end(const structure *own, size_t p, int way, double step)
{
    static const double NUDGE_MM = 1e-4;
    double height = own->planes[p].height, beyond = height + way * step;
    size_t next = way < 0 ? p - 1 : p + 1;
    if (next < own->plane_count && fabs(own->planes[next].height - height) < MOST_STRETCH * step)
        beyond = own->planes[next].height;
    return (height + beyond) / 2 - NUDGE_MM;
}

static int fill_structure(sketch *onto, structure *own, const dicom_drawing *drawing,
                          bool *are_on_slices, fos_error *error)
{
    if (gather_rings(own, drawing, error) || (own->ring_count && find_normal(own, error)))
        return -1;
    if (!own->ring_count)
        return 0;
    find_planes(own);
    bool is_on_slices;
    double step = find_step(own, drawing, &is_on_slices);
    *are_on_slices &= is_on_slices;
    for (size_t p = 0; p < own->plane_count; p++) {
        own->within.low = slab_end(own, p, -1, step);
        own->within.high = slab_end(own, p, 1, step);
        if (slab_fill(onto, &own->within, own->planes[p].rings, own->planes[p].count, error))
            return -1;
    }
    return 0;
}

int sketch_contours(sketch *onto, const dicom_drawing *drawing, const bool *chosen,
                    const fos_image *image, fos_error *error)
{
    fos_arena arena = {0};
    structure own = {.within.allowance = &(double){MOST_WORK},
                     .rings = FOS_TAKE(&arena, ring, drawing->contour_count),
                     .planes = FOS_TAKE(&arena, plane, drawing->contour_count),
                     .gaps = FOS_TAKE(&arena, double, drawing->contour_count),
                     .points = fos_arena_take(&arena, drawing->point_count, sizeof *own.points)};
    int status = arena.failed ? fos_fail_memory(error) : 0;
    bool are_on_slices = true;
    choose_grid(onto, &own, drawing, chosen, image);
    for (uint32_t s = 0; status == 0 && s < drawing->segment_count; s++) {
        own.within.segment = s;
        if (chosen[s] && fill_structure(onto, &own, drawing, &are_on_slices, error))
            status = fos_fail_at(error, "the segment '%s'", drawing->segments[s].shown);
    }
    fos_arena_free(&arena);
    return status || are_on_slices ? status
                                   : fos_remark(error, "the contours were drawn on other slices, "
                                                       "and each voxel took the nearest");
}
