/* How one grid lies on another.
 *
 * A mask is on its image's grid when its first pixel and its steps, written in the image's indices,
 * are whole numbers and single steps along distinct axes. The errors are summed along each axis of
 * the image, which bounds how far any of the mask's pixels is from its counterpart. */
#include "overlay.h"

#include <foschia/space.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

/* In pixels. Above what rounding in a header does, and well below a half-pixel shift. */
static const double TOLERANCE = 0.125;
static const double SAME_SPACING = 1e-3;

static double determinant(const double a[3], const double b[3], const double c[3])
{
    double product[3];
    fos_cross(b, c, product);
    return fos_dot(a, product);
}

int fos_box_shape(fos_image *bytes, box within, fos_error *error)
{
    size_t size[3];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = within.high[axis] - within.low[axis];
    if (fos_image_shape(bytes, FOS_UINT8, size, 1, error))
        return -1;
    memset(bytes->pixels, 0, fos_image_bytes(bytes));
    return 0;
}

typedef struct words {
    char text[256];
} words;

static words name_size(const size_t size[3])
{
    words name;
    if (size[2] == 1)
        snprintf(name.text, sizeof name.text, "%zux%zu", size[0], size[1]);
    else
        snprintf(name.text, sizeof name.text, "%zux%zux%zu", size[0], size[1], size[2]);
    return name;
}

static words name_geometry(const fos_image *image)
{
    words name = name_size(image->size);
    const double *s = image->spacing, *o = image->origin;
    char *at = name.text + strlen(name.text), *end = name.text + sizeof name.text;
    if (image->has_spacing)
        at += snprintf(at, (size_t)(end - at), ", spacing %g x %g x %g mm", s[0], s[1], s[2]);
    if (!image->has_place) {
        snprintf(at, (size_t)(end - at), ", no origin or direction");
        return name;
    }
    at += snprintf(at, (size_t)(end - at), ", origin (%g, %g, %g), directions", o[0], o[1], o[2]);
    for (int axis = 0; axis < 3; axis++) {
        double d[3];
        for (int k = 0; k < 3; k++)
            d[k] = round(image->direction[axis][k] * 1e4) / 1e4 + 0;
        at += snprintf(at, (size_t)(end - at), " (%g, %g, %g)", d[0], d[1], d[2]);
    }
    return name;
}

static int refuse(const char *cause, const char *remedy, const fos_image *mask,
                  const fos_image *image, fos_error *error)
{
    return fos_fail(error, "%s; %s. The mask: %s. The image: %s", cause, remedy,
                    name_geometry(mask).text, name_geometry(image).text);
}

static int match_sizes(const fos_image *mask, const fos_image *image, fos_error *error)
{
    const size_t *own = mask->size, *wanted = image->size;
    bool transposed = own[0] == wanted[1] && own[1] == wanted[0] && own[2] == wanted[2];
    if (memcmp(own, wanted, sizeof mask->size) != 0)
        return fos_fail(error, "the sizes differ: the mask is %s pixels and the image is %s; %s",
                        name_size(own).text, name_size(wanted).text,
                        transposed ? "the mask may be transposed or rotated"
                                   : "check that they belong together");
    if (image->has_place && own[2] > 1)
        return refuse("the mask does not say where it lies, so its axes may run either way",
                      "save it with the image's geometry", mask, image, error);
    for (int axis = 0; mask->has_spacing && image->has_spacing && axis < 3; axis++)
        if (fabs(mask->spacing[axis] / image->spacing[axis] - 1) * (double)(own[axis] - 1) >
            TOLERANCE)
            return refuse("the spacings differ", "check that they belong together", mask, image,
                          error);
    return 0;
}

/* A displacement in millimetres, as steps of the image's indices, by Cramer's rule. */
static void to_indices(const fos_image *image, const double move[3], double steps[3])
{
    const double(*d)[3] = image->direction;
    double whole = determinant(d[0], d[1], d[2]);
    for (int axis = 0; axis < 3; axis++)
        steps[axis] =
            determinant(move, d[(axis + 1) % 3], d[(axis + 2) % 3]) / whole / image->spacing[axis];
}

index_map fos_index_map(const fos_image *from, const fos_image *to)
{
    index_map map;
    double move[3];
    for (int k = 0; k < 3; k++)
        move[k] = from->origin[k] - to->origin[k];
    to_indices(to, move, map.first);
    for (int own = 0; own < 3; own++) {
        for (int k = 0; k < 3; k++)
            move[k] = from->spacing[own] * from->direction[own][k];
        to_indices(to, move, map.steps[own]);
    }
    return map;
}

/* Gives each of the mask's axes the free axis of the image that it runs along most. An axis of one
 * pixel goes last, since its step means nothing. */
static void pair_axes(overlay *found, const size_t size[3], double steps[3][3])
{
    bool taken[3] = {false};
    for (int flat = 0; flat < 2; flat++)
        for (int own = 0; own < 3; own++) {
            if ((size[own] == 1) != flat)
                continue;
            int best = -1;
            for (int axis = 0; axis < 3; axis++)
                if (!taken[axis] && (best < 0 || fabs(steps[own][axis]) > fabs(steps[own][best])))
                    best = axis;
            taken[best] = true;
            found->axis[own] = best;
            found->sign[own] = steps[own][best] < 0 && !flat ? -1 : 1;
        }
}

static int match_places(overlay *found, const fos_image *mask, const fos_image *image,
                        fos_error *error)
{
    index_map map = fos_index_map(mask, image);
    pair_axes(found, mask->size, map.steps);

    bool apart = false, adrift = false;
    for (int own = 0; own < 3; own++) {
        int axis = found->axis[own];
        double least = map.first[axis], most = least, error_sum = fabs(least - round(least));
        for (int other = 0; other < 3; other++) {
            double length = (double)(mask->size[other] - 1), step = map.steps[other][axis];
            least += fmin(step * length, 0);
            most += fmax(step * length, 0);
            error_sum += fabs(step - (other == own ? found->sign[own] : 0)) * length;
        }
        apart |= !(most > -1 && least < (double)image->size[axis]);
        adrift |= !(error_sum <= TOLERANCE);
    }
    if (apart)
        return refuse("the mask lies outside the image", "check that they belong together", mask,
                      image, error);
    if (adrift)
        return OFF_GRID;
    for (int own = 0; own < 3; own++)
        found->start[own] = llround(map.first[found->axis[own]]);
    return 0;
}

typedef enum likeness { APART, ADRIFT, IN_PART, WHOLE, IN_ORDER } likeness;

static likeness compare_grids(overlay *lie, const fos_image *mask, const fos_image *image,
                              fos_error *error)
{
    int status = match_places(lie, mask, image, error);
    if (status)
        return status == OFF_GRID ? ADRIFT : APART;
    bool whole = true, in_order = true;
    for (int own = 0; own < 3; own++) {
        size_t length = mask->size[own];
        whole &= length == image->size[lie->axis[own]] &&
                 lie->start[own] == (lie->sign[own] > 0 ? 0 : (int64_t)length - 1);
        in_order &= lie->axis[own] == own && lie->sign[own] > 0;
    }
    return !whole ? IN_PART : in_order ? IN_ORDER : WHOLE;
}

static bool is_at_zero(const fos_image *image)
{
    return fos_dot(image->origin, image->origin) == 0;
}

static bool has_unit_spacing(const fos_image *image)
{
    return image->spacing[0] == 1 && image->spacing[1] == 1 && image->spacing[2] == 1;
}

/* In NIfTI's axes or in ITK's. */
static bool has_default_axes(const fos_image *image)
{
    const double(*d)[3] = image->direction;
    return fabs(d[0][0]) == 1 && fabs(d[1][1]) == 1 && fabs(d[2][2]) == 1;
}

static bool has_default_place(const fos_image *image)
{
    return is_at_zero(image) && has_unit_spacing(image) && has_default_axes(image);
}

/* Whether the first pixels are within so many of the image's pixels of each other. */
static bool start_together(const fos_image *mask, const fos_image *image, double pixels)
{
    const index_map map = fos_index_map(mask, image);
    return fmax(fmax(fabs(map.first[0]), fabs(map.first[1])), fabs(map.first[2])) < pixels;
}

/* For two grids of one size that start together, and then part. */
static const char *find_lost_part(const fos_image *mask, const fos_image *image)
{
    bool same_spacing = true;
    for (int axis = 0; axis < 3; axis++)
        same_spacing &= fabs(mask->spacing[axis] / image->spacing[axis] - 1) < SAME_SPACING;
    if (same_spacing)
        return has_default_axes(mask) && !has_default_axes(image) ? "directions" : NULL;
    return has_unit_spacing(mask) || has_default_place(image) ? "spacing" : NULL;
}

/* A program that saves a bare array gives it a default place, which may fall on the other file by
 * chance, and would then move the region. */
static int check_places_are_real(const fos_image *mask, const fos_image *image, likeness fit,
                                 fos_error *error)
{
    if (fit == IN_ORDER || mask->frame)
        return 0;
    bool same_size = memcmp(mask->size, image->size, sizeof mask->size) == 0;
    /* Resampling may move an origin of 0 by part of a pixel. */
    bool is_shifted = fit < WHOLE && is_at_zero(mask) != is_at_zero(image) &&
                      !(fit == ADRIFT && start_together(mask, image, 1 - TOLERANCE));
    /* A mask that is larger may be of the original from which the image was cropped. */
    bool is_original = fit != ADRIFT && fos_image_pixels(mask) > fos_image_pixels(image);
    if (has_default_place(mask) && (same_size || (is_shifted && !is_original)))
        return refuse("the mask has an identity affine, as when an array is saved without its "
                      "geometry, and the image has another",
                      "save it with the image's geometry", mask, image, error);
    static const char remedy[] = "check that they belong together, and save them with one geometry";
    if (same_size && is_shifted)
        return refuse("the mask has the image's size and another place, and one of the two has an "
                      "origin of 0, as when geometry is lost",
                      remedy, mask, image, error);
    const char *lost = fit == ADRIFT && same_size && start_together(mask, image, TOLERANCE)
                           ? find_lost_part(mask, image)
                           : NULL;
    if (!lost)
        return 0;
    words cause;
    snprintf(
        cause.text, sizeof cause.text,
        "the mask has the image's size and origin, and one of the two seems to have lost its %s",
        lost);
    return refuse(cause.text, remedy, mask, image, error);
}

/* Where one of the two files gives two places, the other was made from one of them, and the closer
 * likeness tells which. */
static int match_either_place(overlay *found, const fos_image *mask, const fos_image *image,
                              fos_error *error)
{
    likeness own = compare_grids(found, mask, image, error), other = APART;
    const fos_image *torn = mask->rival.given ? mask : image;
    fos_image moved = *torn;
    overlay lie = *found;
    fos_error unused;
    if (mask->rival.given != image->rival.given &&
        fos_image_place(&moved, torn->rival.origin, torn->rival.steps, &unused) == 0)
        other = torn == mask ? compare_grids(&lie, &moved, image, &unused)
                             : compare_grids(&lie, mask, &moved, &unused);
    if (own == APART && other == ADRIFT) /* too weak a reason to go by the second place */
        other = APART;
    if (check_places_are_real(other > own && torn == mask ? &moved : mask, image,
                              other > own ? other : own, error))
        return -1;
    if (other > own)
        *found = lie;
    else if (own == APART)
        return -1;
    else if (other == own && (own == ADRIFT || memcmp(&lie, found, sizeof lie) != 0))
        return refuse("one of the files gives two places, a sform and a qform, and the mask fits "
                      "by either",
                      "set the two alike", mask, image, error);
    return own == ADRIFT && other < own ? OFF_GRID : 0;
}

int fos_overlay_find(overlay *found, const fos_image *mask, const fos_image *image,
                     fos_error *error)
{
    *found = NO_MOVE;
    return mask->has_place && image->has_place ? match_either_place(found, mask, image, error)
                                               : match_sizes(mask, image, error);
}

int fos_overlay_require_grid(const fos_image *mask, const fos_image *image, fos_error *error)
{
    overlay lie;
    int fit = fos_overlay_find(&lie, mask, image, error);
    return fit == OFF_GRID
               ? refuse("the mask is on another grid, and the settings forbid resampling it",
                        "allow that, as with correctMask: true, or save it on the image's grid",
                        mask, image, error)
               : fit;
}

int fos_overlay_refuse_outside(const fos_image *mask, const fos_image *image, fos_error *error)
{
    return refuse("part of the region lies outside the image", "check that they belong together",
                  mask, image, error);
}

int fos_overlay_box(const overlay *lie, const fos_image *mask, const fos_image *image, box marked,
                    box *under, fos_error *error)
{
    for (int own = 0; own < 3; own++) {
        int axis = lie->axis[own];
        int64_t length = (int64_t)(marked.high[own] - marked.low[own]);
        int64_t low = lie->sign[own] > 0 ? lie->start[own] + (int64_t)marked.low[own]
                                         : lie->start[own] - (int64_t)marked.high[own] + 1;
        if (low < 0 || low + length > (int64_t)image->size[axis])
            return fos_overlay_refuse_outside(mask, image, error);
        under->low[axis] = (size_t)low;
        under->high[axis] = (size_t)(low + length);
    }
    return 0;
}
