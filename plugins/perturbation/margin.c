/* Masks that are drawn too generously or too tightly. */
#include "ball.h"

#include <foschia/perturbation.h>

typedef struct settings {
    double distance;
} settings;

static double reach(const void *params)
{
    return ((const settings *)params)->distance;
}

static int grow(const void *params, const fos_region *from, uint8_t *to, fos_random *random,
                fos_error *error)
{
    (void)random, (void)error;
    ball_dilate(from, reach(params), to);
    return 0;
}

static int shrink(const void *params, const fos_region *from, uint8_t *to, fos_random *random,
                  fos_error *error)
{
    (void)random, (void)error;
    ball_erode(from, reach(params), to);
    return 0;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, distance, 2, 0, 50, "in millimetres, or in pixels without a spacing"),
};

static const fos_perturbation grow_api = {.mask = grow, .reach = reach};
static const fos_perturbation shrink_api = {.mask = shrink, .reach = reach};

static const fos_plugin grow_plugin = {
    FOS_PERTURBATION(&grow_api),
    .name = "grow",
    .summary = "Moves a mask's outline outwards",
    .methods = "masks dilated by {distance} {spacing=true?mm|{spacing=false?pixels|mm (pixels, "
               "where there was no spacing)}}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

static const fos_plugin shrink_plugin = {
    FOS_PERTURBATION(&shrink_api),
    .name = "shrink",
    .summary = "Moves a mask's outline inwards, but keeps at least a quarter of it",
    .methods = "masks eroded by {distance} {spacing=true?mm|{spacing=false?pixels|mm (pixels, "
               "where there was no spacing)}}, or by less to "
               "keep a quarter of the region",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&grow_plugin, &shrink_plugin);
