/* Nie-Tan type reduction. With firings from l to u, and consequents whose centres are y,
 *
 *     output = sum((l + u) y) / sum(l + u).
 *
 * Firings [0.25, 0.75] and [0.25, 0.5] with y = 0 and 1 give 3/7. There is no interval. */
#include "common/means.h"

FOS_INLINE void reduce_tile(tile at, float *restrict output)
{
    sums lower, upper;
    add_up(at, LOWER, CENTRE, &lower);
    add_up(at, UPPER, CENTRE, &upper);
    EACH_ROW (i, at)
        output[i] = quotient(lower.moment[i] + upper.moment[i], lower.mass[i] + upper.mass[i]);
}

FOS_VECTORISED static void reduce(const void *params, const fos_reduction *of, fos_reduced to)
{
    (void)params;
    EACH_TILE(at, of, reduce_tile(at, to.output + at.row));
}

static const fos_reducer api = {.reduce = reduce};

static const fos_plugin plugin = {
    FOS_REDUCER(&api),
    .name = "nie_tan",
    .summary = "The mean that is weighted by the firings' midpoints",
    .methods = "Nie–Tan type reduction {@Nie M, Tan WW. Towards an efficient type-reduction method "
               "for interval type-2 fuzzy logic systems. FUZZ-IEEE 2008:1425–1432.}",
    .templates = "reducer/nie_tan",
    .state_version = 1,
};

FOS_MODULE(&plugin);
