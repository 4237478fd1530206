/* Begian-Melek-Mendel type reduction. With firings from l to u, and consequents whose centres are
 * y,
 *
 *     output = m sum(l y) / sum(l) + n sum(u y) / sum(u).
 *
 * Here n = 1 - m, so that a footprint of zero gives the type-1 answer. Firings [0.25, 0.75] and
 * [0.25, 0.5] with y = 0 and 1 give 0.5 m + 0.4 n. There is no interval. */
#include "common/means.h"

typedef struct settings {
    double lower_weight;
} settings;

FOS_INLINE void reduce_tile(tile at, float lower_weight, float *restrict output)
{
    sums lower, upper;
    add_up(at, LOWER, CENTRE, &lower);
    add_up(at, UPPER, CENTRE, &upper);
    EACH_ROW (i, at) {
        float mean = mean_at(&upper, i);
        output[i] = mean + lower_weight * (lower_mean_at(&lower, &upper, i) - mean);
    }
}

FOS_VECTORISED static void reduce(const void *params, const fos_reduction *of, fos_reduced to)
{
    float lower_weight = (float)((const settings *)params)->lower_weight;
    EACH_TILE(at, of, reduce_tile(at, lower_weight, to.output + at.row));
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, lower_weight, 0.5, 0, 1,
               "of the lower bounds' mean; that of the upper bounds has the rest"),
};

static const fos_reducer api = {.reduce = reduce};

static const fos_plugin plugin = {
    FOS_REDUCER(&api),
    .name = "begian_melek_mendel",
    .summary = "A blend of the means by the lower and by the upper firings",
    .methods = "Begian–Melek–Mendel type reduction {@Begian, Melek, Mendel. Stability analysis of "
               "type-2 fuzzy systems. FUZZ-IEEE 2008:947–953.}",
    .templates = "reducer/begian_melek_mendel",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
