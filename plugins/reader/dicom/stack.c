/* Slices are ordered by position along their normal, never by name or instance number. The step
 * between slices is measured from the first to the last, since a slice's thickness need not be it.
 */
#include "stack.h"

#include <foschia/space.h>

#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* Scanners round cosines and spacings, and some round positions to 0.1 mm. */
static const double SAME_COSINE = 1e-3, SAME_SPACING = 1e-3, SAME_PLACE_MM = 1e-3;
static const double ROUNDING_MM = 0.1, LEAST_DRIFT = 0.02, MOST_DRIFT = 0.25; /* of a step */

static bool has_spacing(const dicom_frame *frame)
{
    return frame->spacing[0] > 0 && frame->spacing[1] > 0;
}

bool dicom_has_place(const dicom_frame *frame)
{
    return has_spacing(frame) && !isnan(frame->position[0]) && !isnan(frame->orientation[0]);
}

bool dicom_are_parallel(const dicom_frame *a, const dicom_frame *b)
{
    bool are = true;
    for (int k = 0; k < 6; k++)
        are &= fabs(a->orientation[k] - b->orientation[k]) <= SAME_COSINE;
    return are;
}

bool dicom_are_spaced_alike(const dicom_frame *a, const dicom_frame *b)
{
    return fabs(b->spacing[0] / a->spacing[0] - 1) <= SAME_SPACING &&
           fabs(b->spacing[1] / a->spacing[1] - 1) <= SAME_SPACING;
}

int dicom_by_value(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static int check_alike(const dicom_slice *first, const dicom_slice *other, fos_error *error)
{
    const dicom_frame *a = &first->frame, *b = &other->frame;
    if (!dicom_has_place(b))
        return fos_fail(error,
                        "%s lacks a position, orientation or pixel spacing, so the slices "
                        "cannot be stacked; name a single slice",
                        other->name);
    if (!dicom_are_parallel(a, b))
        return fos_fail(error, "%s and %s are not parallel; move any localiser out of the folder",
                        first->name, other->name);
    if (!dicom_are_spaced_alike(a, b))
        return fos_fail(error,
                        "%s and %s differ in pixel spacing; keep one acquisition in a folder",
                        first->name, other->name);
    return 0;
}

static int by_height(const void *first, const void *second)
{
    const dicom_slice *a = *(dicom_slice *const *)first, *b = *(dicom_slice *const *)second;
    return a->height != b->height ? (a->height > b->height ? 1 : -1) : (a > b) - (a < b);
}

static int check_even(dicom_slice *const *order, size_t count, const double step[3],
                      fos_error *error)
{
    size_t widest = 1, narrowest = 1;
    double drift = 0;
    for (size_t i = 1; i < count; i++) {
        double gap = order[i]->height - order[i - 1]->height;
        widest = gap > order[widest]->height - order[widest - 1]->height ? i : widest;
        narrowest = gap < order[narrowest]->height - order[narrowest - 1]->height ? i : narrowest;
        for (int k = 0; k < 3; k++)
            drift = fmax(drift, fabs(order[i]->frame.position[k] - order[0]->frame.position[k] -
                                     (double)i * step[k]));
    }
    double least = order[narrowest]->height - order[narrowest - 1]->height;
    double most = order[widest]->height - order[widest - 1]->height;
    if (!(least > SAME_PLACE_MM))
        return fos_fail(error,
                        "two slices, in %s and %s, lie at the same position, as copies, echoes or "
                        "time points do; keep one volume in a folder",
                        order[narrowest - 1]->name, order[narrowest]->name);
    double allowed = fmin(fmax(ROUNDING_MM, LEAST_DRIFT * least), MOST_DRIFT * least);
    if (drift <= allowed)
        return 0;
    if (most - least <= SAME_PLACE_MM)
        return fos_fail(error,
                        "the slices are shifted sideways by up to %g mm, so they form no grid; "
                        "resample the series",
                        drift);
    return fos_fail(error,
                    "%s: %s and %s are %g mm apart, and others %g mm; copy the whole series, or "
                    "resample it",
                    most > 1.5 * least ? "a slice is missing" : "the slices are unevenly spaced",
                    order[widest - 1]->name, order[widest]->name, most, least);
}

static int place(dicom_slice **order, size_t count, fos_image *image, fos_error *error)
{
    const double *along = order[0]->frame.orientation, *down = along + 3;
    double normal[3], steps[9];
    fos_cross(along, down, normal);
    for (size_t i = 0; i < count; i++)
        order[i]->height = fos_dot(order[i]->frame.position, normal);
    qsort(order, count, sizeof(dicom_slice *), by_height);
    for (size_t i = 0; i < count; i++)
        order[i]->z = i;

    const dicom_frame *first = &order[0]->frame, *last = &order[count - 1]->frame;
    for (int k = 0; k < 3; k++) {
        steps[k] = along[k] * first->spacing[1];
        steps[3 + k] = down[k] * first->spacing[0];
        steps[6 + k] = count > 1 ? (last->position[k] - first->position[k]) / (double)(count - 1)
                                 : normal[k] * (first->thickness > 0 ? first->thickness : 1);
    }
    if ((count > 1 && check_even(order, count, steps + 6, error)) ||
        fos_image_place(image, first->position, steps, error))
        return -1;
    image->spacing[0] = first->spacing[1]; /* without the rounding of the cosines */
    image->spacing[1] = first->spacing[0];
    image->has_depth = true;
    return 0;
}

int dicom_stack(dicom_slice *slices, fos_image *image, fos_error *error)
{
    size_t count = image->size[2];
    assert(count > 0);
    if (count == 1 && !dicom_has_place(&slices->frame)) {
        image->has_spacing = has_spacing(&slices->frame);
        for (int axis = 0; image->has_spacing && axis < 2; axis++)
            image->spacing[axis] = slices->frame.spacing[1 - axis];
        return 0;
    }
    for (size_t i = 0; i < count; i++)
        if (check_alike(slices, &slices[i], error))
            return -1;
    dicom_slice **order = malloc(count * sizeof(dicom_slice *));
    if (!order)
        return fos_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        order[i] = &slices[i];
    int status = place(order, count, image, error);
    free(order);
    return status;
}
