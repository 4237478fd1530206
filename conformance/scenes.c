#include "scenes.h"

#include <foschia/mask.h>

#include <math.h>
#include <string.h>

const fos_pixel pixel_types[] = {FOS_UINT8, FOS_UINT16, FOS_INT16, FOS_FLOAT32, FOS_FLOAT64};

static void release_image(void *image)
{
    fos_image_free(image);
}

fos_image *empty_image(subject *on)
{
    fos_image *image = BUFFER(on, fos_image, 1);
    *image = (fos_image){0};
    return subject_keep(on, image, release_image);
}

fos_image *blank_image(subject *on, fos_pixel type, size_t width, size_t height, size_t depth)
{
    fos_image *image = empty_image(on);
    MUST_SUCCEED(fos_image_shape(image, type, (size_t[]){width, height, depth}, 1, &on->error),
                 &on->error);
    memset(image->pixels, 0, fos_image_bytes(image));
    return image;
}

scene draw_scene(subject *on, fos_pixel type, size_t width, size_t height, size_t depth)
{
    scene made = {
        blank_image(on, type, width, height, depth),
        blank_image(on, FOS_UINT8, width, height, depth),
        {width * 2 / 5 + fos_random_below(&on->random, width / 5 + 1), height * 2 / 5, depth / 2},
        width / 8};
    for (size_t i = 0; i < fos_image_pixels(made.image); i++) {
        size_t at[] = {i % width, i / width % height, i / width / height};
        double distance = 0;
        for (size_t a = 0; a < 3; a++)
            distance = hypot(distance, (double)at[a] - (double)made.centre[a]);
        bool is_lesion = distance <= (double)made.radius;
        bool is_head =
            hypot((double)at[0] / (double)width - 0.5, (double)at[1] / (double)height - 0.5) < 0.44;
        double value = is_lesion ? 190 : is_head ? 80 : 0;
        value += (double)fos_random_below(&on->random, is_lesion ? 60 : is_head ? 25 : 3);
        fos_image_put(made.image, i, 1, &value);
        ((uint8_t *)made.mask->pixels)[i] = is_lesion;
    }
    return made;
}

static void release_region(void *region)
{
    fos_region_free(region);
}

const fos_region *region_of(subject *on, scene from)
{
    fos_region *region = BUFFER(on, fos_region, 1);
    *region = (fos_region){0};
    subject_keep(on, region, release_region);
    MUST(fos_region_from_mask(region, from.mask, from.image, &on->error) == 0,
         "a mask is refused: %s", on->error.message);
    return region;
}

uint64_t image_digest(const fos_image *image)
{
    size_t count = fos_image_pixels(image) * image->channels;
    MUST(count > 0 && image->pixels && fos_image_bytes(image) <= image->capacity,
         "its image is empty, or was not made with fos_image_shape");
    for (size_t a = 0; a < 3; a++)
        MUST(isfinite(image->spacing[a]) && image->spacing[a] > 0, "its image has a spacing of %g",
             image->spacing[a]);
    uint64_t hash = hashed(0, image->size, sizeof image->size);
    for (size_t first = 0; first < count; first += 512) {
        double values[512];
        size_t taken = count - first < 512 ? count - first : 512;
        fos_image_doubles(image, first, taken, values);
        hash = hashed(hash, values, taken * sizeof *values);
    }
    return hash;
}
