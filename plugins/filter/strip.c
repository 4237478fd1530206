/* Blanks everything but the head, or everything but the brain. Blank is 0, or the image's least
 * value if that is lower. */
#include "common/brain.h"

#include <foschia/filter.h>
#include <foschia/vector.h>

#include <stdlib.h>

typedef int finder(const fos_image *image, uint8_t *mask, fos_error *error);

FOS_VECTORISED static void blank_outside(fos_image *image, const uint8_t *restrict mask,
                                         double *row)
{
    size_t width = image->size[0], pixels = fos_image_pixels(image);
    double blank = 0;
    for (size_t first = 0; first < pixels; first += width) {
        fos_image_doubles(image, first, width, row);
        int64_t has_lower = 0;
        for (size_t x = 0; x < width; x++)
            has_lower |= row[x] < blank;
        for (size_t x = 0; has_lower && x < width; x++)
            blank = row[x] < blank && isfinite(row[x]) ? row[x] : blank;
    }
    for (size_t first = 0; first < pixels; first += width) {
        fos_image_doubles(image, first, width, row);
        for (size_t x = 0; x < width; x++)
            row[x] = mask[first + x] ? row[x] : blank;
        fos_image_put(image, first, width, row);
    }
}

static int keep(finder *find, fos_image *image, fos_error *error)
{
    uint8_t *mask = malloc(fos_image_pixels(image));
    double *row = malloc(image->size[0] * sizeof *row);
    int status = mask && row ? find(image, mask, error) : fos_fail_memory(error);
    if (status == 0)
        blank_outside(image, mask, row);
    free(mask);
    free(row);
    return status;
}

static int keep_head(const void *params, fos_image *image, fos_error *error)
{
    (void)params;
    return keep(fos_find_head, image, error);
}

static int keep_brain(const void *params, fos_image *image, fos_error *error)
{
    (void)params;
    return keep(fos_find_brain, image, error);
}

static const fos_filter head_api = {.apply = keep_head}, brain_api = {.apply = keep_brain};

static const fos_plugin head = {
    FOS_FILTER(&head_api),
    .name = "head",
    .summary = "Blanks whatever lies outside the head, such as labels and ghosts",
    .methods = "blanking all that lay outside the head",
    .state_version = 1,
};

static const fos_plugin brain = {
    FOS_FILTER(&brain_api),
    .name = "brain",
    .summary = "Strips the skull: blanks whatever lies outside the brain",
    .methods = "blanking all that lay outside the brain",
    .state_version = 1,
};

FOS_MODULE(&head, &brain);
