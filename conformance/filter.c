/* What filter.h promises. */
#include "scenes.h"
#include "suite.h"

#include <foschia/filter.h>

#include <math.h>

/* Filters and checks the image, and returns its values; NULL after a refusal. */
static const double *attempt(subject *on, fos_image *image)
{
    const fos_filter *api = on->api;
    image->spacing[0] = image->spacing[1] = 0.75;
    image->origin[0] = -12;
    fos_image before = *image;
    if (CALL(api, apply)(on->params, image, &on->error))
        return NULL;
    image_digest(image);
    MUST(same_bits(before.size, image->size, sizeof image->size) && image->channels == 1,
         "it changed the image's size");
    MUST(same_bits(before.spacing, image->spacing, sizeof image->spacing) &&
             same_bits(before.origin, image->origin, sizeof image->origin),
         "it lost the image's geometry");
    size_t count = fos_image_pixels(image);
    double *values = BUFFER(on, double, count);
    fos_image_doubles(image, 0, count, values);
    for (size_t i = 0; i < count; i++)
        MUST(isfinite(values[i]), "pixel %zu of %zu x %zu x %zu is %g", i, image->size[0],
             image->size[1], image->size[2], values[i]);
    return values;
}

static const double *filtered(subject *on, fos_image *image)
{
    const double *values = attempt(on, image);
    MUST_SUCCEED(!values, &on->error);
    return values;
}

static void keeps_the_geometry(subject *on)
{
    for (size_t t = 0; t < FOS_COUNT(pixel_types); t++) {
        filtered(on, draw_scene(on, pixel_types[t], 37, 50, 1).image);
        filtered(on, draw_scene(on, pixel_types[t], 24, 21, 5).image);
    }
}

static void takes_barren_images(subject *on)
{
    const size_t sizes[][3] = {{1, 1, 1}, {1, 9, 1}, {9, 1, 2}, {20, 20, 1}};
    for (size_t i = 0; i < FOS_COUNT(sizes); i++)
        if (!attempt(on, blank_image(on, FOS_FLOAT32, sizes[i][0], sizes[i][1], sizes[i][2])))
            subject_must_refuse(on, true, "a blank image");
}

static uint64_t digest(subject *on)
{
    return hashed(0, filtered(on, draw_scene(on, FOS_UINT16, 96, 96, 1).image),
                  sizeof(double[96 * 96]));
}

static const promise promises[] = {
    PROMISE(keeps_the_geometry, "keeps the size and geometry of slices and volumes of every type"),
    PROMISE(takes_barren_images, "filters or refuses tiny and blank images"),
};

SUITE(filter, promises, digest);
