/* Where an image's pixels are. */
#include <foschia/image.h>
#include <foschia/space.h>

#include <math.h>
#include <string.h>

/* The cosine between two axes. At this slant a voxel's volume is off by 0.02%. */
static const double MOST_SLANT = 0.02;
static const double LEAST_SPACING = 1e-6, FURTHEST = 1e9; /* millimetres */

void fos_image_copy_geometry(fos_image *to, const fos_image *from)
{
    memmove(to->spacing, from->spacing, sizeof to->spacing);
    memmove(to->origin, from->origin, sizeof to->origin);
    memmove(to->direction, from->direction, sizeof to->direction);
    to->has_spacing = from->has_spacing;
    to->has_place = from->has_place;
    to->frame = from->frame;
    to->rival = from->rival;
}

void fos_image_locate(const fos_image *image, const double index[3], double point[3])
{
    for (int k = 0; k < 3; k++) {
        point[k] = image->origin[k];
        for (int axis = 0; axis < 3; axis++)
            point[k] += index[axis] * image->spacing[axis] * image->direction[axis][k];
    }
}

int fos_image_place(fos_image *image, const double origin[3], const double *steps, fos_error *error)
{
    fos_image placed = {.has_spacing = true, .has_place = true};
    double(*direction)[3] = placed.direction;
    for (size_t axis = 0; axis < 3; axis++) {
        double step[3] = {steps[3 * axis], steps[3 * axis + 1], steps[3 * axis + 2]};
        if (axis == 2 && image->size[2] == 1 && fos_dot(step, step) == 0)
            fos_cross(direction[0], direction[1], step);
        double length = sqrt(fos_dot(step, step));
        if (!(length >= LEAST_SPACING && length <= FURTHEST && fabs(origin[axis]) <= FURTHEST))
            return fos_fail(error,
                            "its geometry is damaged: axis %zu has a spacing of %g mm and an "
                            "origin of %g mm; export it again",
                            axis + 1, length, origin[axis]);
        placed.spacing[axis] = length;
        placed.origin[axis] = origin[axis] + 0; /* turns -0 into 0 */
        for (int k = 0; k < 3; k++)
            direction[axis][k] = step[k] / length + 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        double cosine = fmin(fabs(fos_dot(direction[axis], direction[(axis + 1) % 3])), 1);
        if (cosine > MOST_SLANT)
            return fos_fail(error,
                            "two of its axes meet at %.1f degrees, as after a gantry tilt, which "
                            "would distort every measure; resample it onto a rectangular grid",
                            acos(cosine) * 180 / M_PI);
    }
    fos_image_copy_geometry(image, &placed);
    return 0;
}
