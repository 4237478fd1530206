/* How one grid lies on another.
 *
 * A mask is on its image's grid when its first pixel and its steps, written in the image's indices,
 * are whole numbers and single steps along distinct axes. The errors are summed along each axis of
 * the image, which bounds how far any of the mask's pixels is from its counterpart. */
#include "overlay.h"
#include "core/space.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* In pixels. Above what rounding in a header does, and well below a half-pixel shift. */
static const double TOLERANCE = 0.125;

static double determinant(const double a[3], const double b[3], const double c[3])
{
    double product[3];
    cross(b, c, product);
    return dot(a, product);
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
    double move[3], first[3], steps[3][3];
    for (int k = 0; k < 3; k++)
        move[k] = mask->origin[k] - image->origin[k];
    to_indices(image, move, first);
    for (int own = 0; own < 3; own++) {
        for (int k = 0; k < 3; k++)
            move[k] = mask->spacing[own] * mask->direction[own][k];
        to_indices(image, move, steps[own]);
    }
    pair_axes(found, mask->size, steps);

    bool apart = false, adrift = false;
    for (int own = 0; own < 3; own++) {
        int axis = found->axis[own];
        double least = first[axis], most = least, error_sum = fabs(least - round(least));
        for (int other = 0; other < 3; other++) {
            double length = (double)(mask->size[other] - 1), step = steps[other][axis];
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
        return refuse("the mask is on another grid than the image",
                      "check that they belong together, and resample it onto the image", mask,
                      image, error);
    for (int own = 0; own < 3; own++)
        found->start[own] = llround(first[found->axis[own]]);
    return 0;
}

typedef enum likeness { APART, IN_PART, WHOLE, IN_ORDER } likeness;

static likeness compare_grids(overlay *lie, const fos_image *mask, const fos_image *image,
                              fos_error *error)
{
    if (match_places(lie, mask, image, error))
        return APART;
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
    return dot(image->origin, image->origin) == 0;
}

/* The identity, in NIfTI's axes or in ITK's. */
static bool has_default_place(const fos_image *image)
{
    bool is_default = is_at_zero(image);
    for (int axis = 0; axis < 3; axis++)
        is_default &= fabs(image->spacing[axis] * image->direction[axis][axis]) == 1;
    return is_default;
}

/* A program that saves a bare array gives it a default place, which may fall on the other file's
 * grid by chance, and would then move the region. */
static int check_places_are_real(const fos_image *mask, const fos_image *image, likeness fit,
                                 fos_error *error)
{
    if (fit == IN_ORDER)
        return 0;
    bool same_size = memcmp(mask->size, image->size, sizeof mask->size) == 0;
    bool is_shifted = fit < WHOLE && is_at_zero(mask) != is_at_zero(image);
    /* A mask that is larger may be of the original from which the image was cropped. */
    bool is_larger = fos_image_pixels(mask) > fos_image_pixels(image);
    if (has_default_place(mask) && (same_size || (is_shifted && !is_larger)))
        return refuse("the mask has an identity affine, as when an array is saved without its "
                      "geometry, and the image has another",
                      "save it with the image's geometry", mask, image, error);
    if (same_size && is_shifted)
        return refuse("the mask has the image's size and another place, and one of the two has an "
                      "origin of 0, as when geometry is lost",
                      "check that they belong together, and save them with one geometry", mask,
                      image, error);
    return 0;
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
    if (check_places_are_real(other > own && torn == mask ? &moved : mask, image,
                              other > own ? other : own, error))
        return -1;
    if (other > own)
        *found = lie;
    else if (own == APART)
        return -1;
    else if (other == own && memcmp(&lie, found, sizeof lie) != 0)
        return refuse("one of the files gives two places, a sform and a qform, and the mask fits "
                      "by either",
                      "set the two alike", mask, image, error);
    return 0;
}

int fos_overlay_find(overlay *found, const fos_image *mask, const fos_image *image,
                     fos_error *error)
{
    *found = (overlay){.axis = {0, 1, 2}, .sign = {1, 1, 1}};
    return mask->has_place && image->has_place ? match_either_place(found, mask, image, error)
                                               : match_sizes(mask, image, error);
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
            return refuse("part of the region lies outside the image",
                          "check that they belong together", mask, image, error);
        under->low[axis] = (size_t)low;
        under->high[axis] = (size_t)(low + length);
    }
    return 0;
}
