/* A segmentation keeps only the frames that hold something, in any order, so each is laid by its
 * position. The step between them has to be found, since neither attribute for it is reliable. */
#include "sketch.h"
#include "stack.h"

#include <foschia/space.h>

#include <math.h>
#include <stdlib.h>

static const double SAME_PLANE_MM = 0.05;
static const double MOST_DRIFT = 0.25; /* of a pixel or a step */

/* The distinct heights of the frames along their normal, from the lowest. */
typedef struct planes {
    double normal[3], *heights;
    size_t count;
} planes;

static int find_planes(planes *found, const dicom_drawing *drawing, fos_error *error)
{
    const dicom_frame *first = drawing->frames;
    fos_cross(first->orientation, first->orientation + 3, found->normal);
    for (size_t f = 0; f < drawing->frame_count; f++) {
        const dicom_frame *frame = &drawing->frames[f];
        found->heights[f] = fos_dot(frame->position, found->normal);
        if (!dicom_has_place(frame) || !isfinite(found->heights[f]))
            return fos_fail(error,
                            "frame %zu lacks a position, orientation or pixel spacing, so it "
                            "cannot be laid on the image; export the segmentation again",
                            f + 1);
        if (!dicom_are_parallel(first, frame) || !dicom_are_spaced_alike(first, frame))
            return fos_fail(error,
                            "frames 1 and %zu differ in orientation or pixel spacing; export a "
                            "segmentation for each series",
                            f + 1);
    }
    qsort(found->heights, drawing->frame_count, sizeof(double), dicom_by_value);
    for (size_t f = 0; f < drawing->frame_count; f++)
        if (f == 0 || found->heights[f] - found->heights[found->count - 1] > SAME_PLANE_MM)
            found->heights[found->count++] = found->heights[f];
    return 0;
}

static bool is_whole(double steps)
{
    return fabs(steps - round(steps)) <= MOST_DRIFT;
}

/* Whether each plane is another whole number of steps from `start`. */
static bool fit_steps(const planes *all, double start, double step)
{
    bool fits = step > 0;
    for (size_t p = 0; fits && p < all->count; p++)
        fits = is_whole((all->heights[p] - start) / step) &&
               (p == 0 || all->heights[p] - all->heights[p - 1] > step / 2);
    return fits;
}

/* The step near `guess` on which the planes lie, without the rounding of one gap; or 0. */
static double refine(const planes *all, double guess)
{
    double steps = 0, span = all->heights[all->count - 1] - all->heights[0];
    for (size_t p = 1; p < all->count; p++)
        steps += round((all->heights[p] - all->heights[p - 1]) / guess);
    double step = all->count > 1 ? span / steps : guess;
    return fabs(step / guess - 1) < MOST_DRIFT / 2 && fit_steps(all, all->heights[0], step) ? step
                                                                                            : 0;
}

/* The least gap, unless the file says that even that skips a slice. */
static double own_step(const planes *all, const dicom_frame *frame)
{
    double least = INFINITY;
    for (size_t p = 1; p < all->count; p++)
        least = fmin(least, all->heights[p] - all->heights[p - 1]);
    bool skips = least >= SKETCH_COARSER * fmax(frame->step, frame->thickness);
    const double guesses[] = {skips ? 0 : least, frame->step, frame->thickness, least, 1};
    double step = 0;
    for (size_t g = 0; step == 0 && g + (all->count > 1) < FOS_COUNT(guesses); g++)
        step = refine(all, guesses[g]);
    return step;
}

/* The step between the image's slices if the planes lie on those, or 0. */
static double images_step(const planes *all, const fos_image *image)
{
    static const double PARALLEL = 0.9999;
    for (int axis = 0; image && axis < 3; axis++)
        if (fabs(fos_dot(image->direction[axis], all->normal)) > PARALLEL &&
            fit_steps(all, fos_dot(image->origin, all->normal), image->spacing[axis]))
            return image->spacing[axis];
    return 0;
}

static double choose_step(const planes *all, const dicom_frame *frame, const fos_image *image)
{
    double own = own_step(all, frame), images = images_step(all, image);
    /* A thickness alone says little, as slices may overlap. */
    double stated = frame->step > 0 || all->count > 1 ? fmin(frame->step, frame->thickness) : NAN;
    bool is_coarser = own >= SKETCH_COARSER * images && stated >= SKETCH_COARSER * images;
    return images > 0 && !is_coarser ? images : own;
}

/* Frames may also be shifted within their planes, as tiles or crops are. */
static int place_frames(sketch *onto, const dicom_drawing *drawing, uint32_t (*corners)[3],
                        fos_error *error)
{
    const double *start = drawing->frames->position;
    for (size_t axis = 0; axis < 3; axis++) {
        const double *step = &onto->steps[3 * axis];
        double length = fos_dot(step, step), least = INFINITY;
        for (size_t f = 0; f < drawing->frame_count; f++)
            least = fmin(least, fos_dot(drawing->frames[f].position, step) / length);
        for (size_t f = 0; f < drawing->frame_count; f++) {
            double at = fos_dot(drawing->frames[f].position, step) / length - least;
            if (!(at < FOS_MAX_IMAGE_SIDE && (axis == 2 || is_whole(at))))
                return fos_fail(error, "its frames form no grid, as after a gantry tilt; export "
                                       "it as a NRRD or NIfTI mask");
            corners[f][axis] = (uint32_t)lround(at);
        }
    }
    for (int k = 0; k < 3; k++) {
        onto->origin[k] = start[k];
        for (int axis = 0; axis < 3; axis++)
            onto->origin[k] -= corners[0][axis] * onto->steps[3 * axis + k];
    }
    return 0;
}

static int find_steps(sketch *onto, const dicom_drawing *drawing, planes *all,
                      const fos_image *image, fos_error *error)
{
    const dicom_frame *first = drawing->frames;
    if (find_planes(all, drawing, error))
        return -1;
    double step = choose_step(all, first, image);
    if (step == 0)
        return fos_fail(error, "its frames are unevenly spaced, and do not lie on the image's "
                               "slices; name the series that it was drawn on");
    for (int k = 0; k < 3; k++) {
        onto->steps[k] = first->orientation[k] * first->spacing[1];
        onto->steps[3 + k] = first->orientation[3 + k] * first->spacing[0];
        onto->steps[6 + k] = all->normal[k] * step;
    }
    return 0;
}

int sketch_frames(sketch *onto, const dicom_drawing *drawing, const bool *chosen,
                  const fos_image *image, fos_error *error)
{
    planes all = {.heights = calloc(drawing->frame_count, sizeof(double))};
    uint32_t(*corners)[3] = calloc(drawing->frame_count, sizeof *corners);
    bool failed = (!(all.heights && corners) && fos_fail_memory(error)) ||
                  find_steps(onto, drawing, &all, image, error) ||
                  place_frames(onto, drawing, corners, error);
    for (size_t r = 0; !failed && r < drawing->run_count; r++) {
        dicom_run run = drawing->runs[r];
        const uint32_t *corner = corners[run.z];
        run.x += corner[0];
        run.y += corner[1];
        run.z = corner[2];
        failed = chosen[run.segment] && sketch_add(onto, run, error);
    }
    free(all.heights);
    free(corners);
    return failed ? -1 : 0;
}
