/* The fuzzy rules of common/enhancement.c, on each slice. Values keep their unit, and those that
 * are not finite stay as they are. */
#include "common/brain.h"
#include "common/enhancement.h"

#include <foschia/filter.h>
#include <foschia/vector.h>

FOS_VECTORISED static void enhance_finite(const fos_enhancer *enhancer, float *restrict slice,
                                          const uint8_t *brain, float *restrict values)
{
    size_t area = enhancer->width * enhancer->height;
    for (size_t i = 0; i < area; i++)
        values[i] = fabsf(slice[i]) <= FLT_MAX ? slice[i] : 0;
    fos_enhance(enhancer, values, brain);
    for (size_t i = 0; i < area; i++) {
        float old = slice[i], enhanced = values[i];
        slice[i] = ((fabsf(old) <= FLT_MAX) & (fabsf(enhanced) <= FLT_MAX)) ? enhanced : old;
    }
}

static int apply(const void *params, fos_image *image, fos_error *error)
{
    (void)params;
    size_t area = image->size[0] * image->size[1];
    fos_arena arena = {0};
    fos_enhancer enhancer;
    fos_enhancer_open(&enhancer, image->size[0], image->size[1], &arena);
    uint8_t *brain = FOS_TAKE(&arena, uint8_t, fos_image_pixels(image));
    float *values = FOS_TAKE(&arena, float, area);
    int status = arena.failed ? fos_fail_memory(error) : 0;
    if (status == 0 &&
        (fos_find_brain(image, brain, error) || fos_image_convert(image, FOS_FLOAT32, error)))
        status = -1;
    for (size_t z = 0; status == 0 && z < image->size[2]; z++)
        enhance_finite(&enhancer, (float *)image->pixels + z * area, brain + z * area, values);
    fos_arena_free(&arena);
    return status;
}

static const fos_filter api = {.apply = apply};

static const fos_plugin plugin = {
    FOS_FILTER(&api),
    .name = "enhance",
    .summary = "Removes impulses and noise by fuzzy rules, and keeps edges",
    .methods = "fuzzy rules that move an impulse to its 3×3 median, and average each pixel with "
               "those of its 5×5 neighbours that are like it",
    .state_version = 1,
};

FOS_MODULE(&plugin);
