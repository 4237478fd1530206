/* Wu and Mendel's uncertainty bounds, which enclose each end of the Karnik-Mendel interval without
 * a search. Let firings run from l to u, with the sums L and U, and let the consequents' left ends
 * be y, from y_1 to y_M among the rules that fire. The left end lies between
 *
 *     inner = min(sum(l y) / L, sum(u y) / U)  and  outer = inner - (U - L) / (U L) A B / (A + B),
 *
 * where A = sum(l (y - y_1)) and B = sum(u (y_M - y)), and is taken midway. The right end is the
 * mirror image, and the output is the midpoint of the two. Firings [0.25, 0.75] and [0.25, 0.5]
 * with y = 0 and 1 give [0.2875, 0.6]. */
#include "common/means.h"

#include <float.h>

/* The least and the greatest consequent of the rules that fire. */
typedef struct extent {
    float first[TILE], last[TILE];
} extent;

FOS_INLINE void measure_extent(tile at, side sought, float sign, extent *restrict of)
{
    EACH_ROW (i, at) {
        of->first[i] = FLT_MAX / 2;
        of->last[i] = -FLT_MAX / 2;
    }
    for (size_t r = 0; r < at.of->rules; r++) {
        strip rule = strip_of(at, sought, r);
        EACH_ROW (i, at) {
            float value = sign * consequent_at(at, rule, i);
            of->first[i] = fos_min(of->first[i], rule.upper[i] > 0 ? value : FLT_MAX);
            of->last[i] = fos_max(of->last[i], rule.upper[i] > 0 ? value : -FLT_MAX);
        }
    }
}

/* A and B are summed afresh, since the means lose a faint rule, which may still decide an end. */
FOS_INLINE void find_end(tile at, side sought, float *restrict ends)
{
    const float sign = sought == LEFT ? 1 : -1;
    sums lower, upper;
    extent fired;
    float above[TILE], below[TILE];
    add_up(at, LOWER, sought, &lower);
    add_up(at, UPPER, sought, &upper);
    measure_extent(at, sought, sign, &fired);
    EACH_ROW (i, at)
        above[i] = below[i] = 0;
    for (size_t r = 0; r < at.of->rules; r++) {
        strip rule = strip_of(at, sought, r);
        EACH_ROW (i, at) {
            float value = sign * consequent_at(at, rule, i);
            above[i] += rule.lower[i] * (value - fired.first[i]);
            below[i] += rule.upper[i] * (fired.last[i] - value);
        }
    }
    EACH_ROW (i, at) {
        float inner = fos_min(sign * lower_mean_at(&lower, &upper, i), sign * mean_at(&upper, i));
        float reach = quotient(above[i], lower.mass[i]); /* A / L */
        reach = lower.mass[i] > 0 ? reach : inner - fired.first[i];
        float share = quotient(upper.mass[i] - lower.mass[i], upper.mass[i]) *
                      quotient(below[i], above[i] + below[i]);
        ends[i] = sign * (inner - 0.5F * (share * reach));
    }
}

FOS_INLINE void reduce_tile(tile at, float *restrict output, float *restrict left,
                            float *restrict right)
{
    find_end(at, LEFT, left);
    find_end(at, RIGHT, right);
    EACH_ROW (i, at)
        output[i] = midpoint(left[i], right[i]);
}

FOS_VECTORISED static void reduce(const void *params, const fos_reduction *of, fos_reduced to)
{
    (void)params;
    EACH_TILE(at, of, reduce_tile(at, to.output + at.row, to.left + at.row, to.right + at.row));
}

static const fos_reducer api = {.reduce = reduce, .has_interval = true};

static const fos_plugin plugin = {
    FOS_REDUCER(&api),
    .name = "wu_mendel",
    .summary = "An interval from closed-form bounds on each exact end",
    .methods = "Wu–Mendel uncertainty bounds {@Mendel JM. Uncertain Rule-Based Fuzzy Systems: "
               "Introduction and New Directions. 2nd ed. Springer, 2017.}",
    .templates = "reducer/wu_mendel",
    .state_version = 1,
};

FOS_MODULE(&plugin);
