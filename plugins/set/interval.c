/* An interval type-2 set: a value's membership is the whole interval between the bounds of a
 * footprint. Over the triangle (0, 2, 6) with a footprint of 0.5, that of 5 is [0, 0.5]. */
#include "common/footprint.h"

static const fos_param schema[] = {FOOTPRINT_PARAMS};

static const fos_set api = {
    .layout = footprint_layout, .define = footprint_define, .membership = footprint_bounds};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "interval",
    .summary = "Interval type-2 over any type-1 set",
    .methods = "interval type-2 sets" FOOTPRINT_METHODS,
    .templates = "set/interval",
    FOS_SCHEMA(footprint_settings, schema),
    .check = footprint_check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
