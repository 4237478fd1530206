/* Synthetic scans: an elliptical scalp, skull and brain, with one round lesion. Lengths are in
 * millimetres from the middle of a field of view of 240, and the brain's brightness is 100. */
#ifndef TESTS_SEGMENTATION_SCANS_H
#define TESTS_SEGMENTATION_SCANS_H

#include "../support.h"

#include <foschia/image.h>
#include <foschia/random.h>

#include <math.h>

typedef struct scan {
    size_t side, slices;
    double x, y, radius, brightness; /* of the lesion, a ball around the middle slice */
    double thickness;                /* of a slice */
    double degrees, shading, noise;
    bool twin; /* the lesion has a mirror image */
    bool stripped;
} scan;

static const scan usual = {.side = 160,
                           .slices = 1,
                           .x = 32,
                           .y = -15,
                           .radius = 18,
                           .brightness = 160,
                           .thickness = 8,
                           .noise = 4};

typedef enum part { AIR, SCALP, SKULL, BRAIN, LESION } part;

static inline part part_at(const scan *plan, size_t pixel)
{
    size_t row = pixel / plan->side, slice = row / plan->side;
    double step = 240.0 / (double)plan->side, angle = plan->degrees * M_PI / 180;
    double u = ((double)(pixel % plan->side) + 0.5) * step - 120;
    double v = ((double)(row % plan->side) + 0.5) * step - 120;
    double x = u * cos(angle) + v * sin(angle), y = v * cos(angle) - u * sin(angle);
    double z = ((double)slice - (double)(plan->slices - 1) / 2) * plan->thickness;
    double depth = 80 * (1 - hypot(x / 80, y / 98));
    if (depth < 12)
        return depth < 0 || plan->stripped ? AIR : depth < 6 ? SCALP : SKULL;
    double across = (plan->twin ? fabs(x) : x) - plan->x;
    return hypot(hypot(across, y - plan->y), z) < plan->radius ? LESION : BRAIN;
}

static inline fos_image draw_scan(const scan *plan)
{
    fos_image image = {0};
    fos_error error;
    size_t size[] = {plan->side, plan->side, plan->slices};
    assert_succeeds(fos_image_shape(&image, FOS_FLOAT32, size, 1, &error), error);
    fos_random random = fos_random_start(1);
    const double levels[] = {0, 220, 15, 100, plan->brightness};
    for (size_t i = 0; i < fos_image_pixels(&image); i++) {
        part here = part_at(plan, i);
        double shade = 1 + plan->shading * (2 * (double)(i % plan->side) / (double)plan->side - 1);
        double noise = plan->stripped && here == AIR ? 0 : plan->noise * fos_random_normal(&random);
        ((float *)image.pixels)[i] = (float)fabs(levels[here] * shade + noise);
    }
    return image;
}

/* Between a mask and the parts from `least` inwards. */
static inline double dice_with(const scan *plan, const uint8_t *mask, part least)
{
    double both = 0, sum = 0;
    for (size_t i = 0; i < plan->side * plan->side * plan->slices; i++) {
        both += 2 * (mask[i] && part_at(plan, i) >= least);
        sum += mask[i] + (part_at(plan, i) >= least);
    }
    return both / sum;
}

#endif
