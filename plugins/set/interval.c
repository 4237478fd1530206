/* An interval type-2 set: a value's membership is the whole interval between the bounds of a
 * footprint. Over the triangle (0, 2, 6) with a footprint of 0.5, that of 5 is [0, 0.5]. */
#include "common/footprint.h"

static void membership(const void *params, const float *points, const float *values, size_t rows,
                       float *planes)
{
    footprint_bounds(params, points, fos_input_of(0), values, rows, planes);
}

static const fos_param schema[] = {FOOTPRINT_PARAMS};

static const fos_set api = {.layout = footprint_layout,
                            .define = footprint_define,
                            .membership = membership,
                            .overlap = footprint_bounds,
                            .can_overlap = footprint_can_overlap};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "interval",
    .summary = "Interval type-2 over any type-1 set",
    .methods =
        "interval type-2 sets {@Liang Q, Mendel JM. Interval type-2 fuzzy logic systems: theory "
        "and design. IEEE Transactions on Fuzzy Systems 2000;8(5):535–550.}" FOOTPRINT_METHODS,
    .templates = "set/interval",
    .companion = "set/interval.lua",
    FOS_SCHEMA(footprint_settings, schema),
    .check = footprint_check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
