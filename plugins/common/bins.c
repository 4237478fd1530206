#include "bins.h"

#include <foschia/vector.h>

#include <string.h>

enum { MISSING = FOS_BINS, HALF = FOS_LANES / 2 };

/* A row's bin is the number of rows below it. */
FOS_INLINE size_t count_below(const fos_bins *node, const int32_t *restrict ranks, int32_t missing,
                              int32_t *restrict bin_of)
{
    size_t count = node->count;
    for (size_t first = 0; first < count; first += FOS_LANES) {
        int32_t below[FOS_LANES] = {0};
        for (size_t i = 0; i < count; i++)
            FOS_EACH_LANE (lane)
                below[lane] += ranks[i] < ranks[first + lane];
        FOS_EACH_LANE (lane)
            bin_of[first + lane] = ranks[first + lane] == missing ? MISSING : below[lane];
    }
    return count;
}

FOS_INLINE size_t share_range(const fos_bins *node, const int32_t *restrict ranks, int32_t missing,
                              int32_t *restrict bin_of)
{
    size_t count = node->count;
    int32_t least = missing, most = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t known = ranks[i] * (ranks[i] != missing);
        least = ranks[i] < least ? ranks[i] : least;
        most = known > most ? known : most;
    }
    float span = fos_max((float)(most - least), 1), scale = fos_min((FOS_BINS - 0.5F) / span, 1);
    for (size_t i = 0; i < count; i++) {
        int32_t bin = (int32_t)((float)(ranks[i] - least) * scale);
        bin_of[i] = ranks[i] == missing ? MISSING : bin;
    }
    return (size_t)(span * scale) + 1;
}

/* Leaves in each of the first `bins` the sum of those up to it. Returns the weight that is missing.
 */
FOS_INLINE double accumulate(const fos_bins *node, size_t bins)
{
    double *restrict histogram = node->histogram, missing = 0;
    for (double *line = histogram; line < histogram + node->lines * FOS_BINS_LINE;
         line += FOS_BINS_LINE) {
        for (size_t first = 0; first < bins; first += HALF)
            memset(line + first, 0, HALF * sizeof *line);
        line[MISSING] = 0;
    }
    for (size_t i = 0; i < node->count && !node->has_target; i++)
        histogram[node->starts[i] + (uint32_t)node->bin_of[i]] += node->weights[i];
    for (size_t i = 0; i < node->count && node->has_target; i++) {
        double *bin = histogram + node->bin_of[i];
        bin[0] += node->amounts[i];
        bin[FOS_BINS_LINE] += node->weights[i];
    }
    for (size_t l = 0; l < node->lines; l++) {
        double *line = histogram + l * FOS_BINS_LINE, sum = 0;
        for (size_t bin = 0; bin < bins; bin++)
            line[bin] = sum += line[bin];
        missing += l >= node->has_target ? line[MISSING] : 0;
    }
    return missing;
}

typedef struct cut {
    double purity, left; /* the weight that goes left */
    int32_t bin;         /* the last that does */
    bool missing_go_left;
} cut;

/* Of the cuts after HALF bins from `first` on. */
FOS_INLINE void keep_best(const double *purity, const double *left, size_t first,
                          bool missing_go_left, cut *best)
{
    double most = best->purity;
    for (size_t lane = 0; lane < HALF; lane++)
        most = purity[lane] > most ? purity[lane] : most;
    if (most == best->purity)
        return;
    size_t lane = 0;
    while (purity[lane] != most)
        lane++;
    *best = (cut){most, left[lane], (int32_t)(first + lane), missing_go_left};
}

/* Tries a cut after each bin. One after an empty bin ties with the one before, and so loses. */
FOS_INLINE void scan(const fos_bins *node, size_t bins, bool missing_go_left, cut *best)
{
    for (size_t first = 0; first < bins; first += HALF) {
        double left[HALF] = {0}, left_squares[HALF] = {0}, right_squares[HALF] = {0};
        for (size_t l = 0; l < node->lines; l++) {
            const double *line = node->histogram + l * FOS_BINS_LINE;
            double sent = missing_go_left ? line[MISSING] : 0, total = node->totals[l];
            double weighs = l >= node->has_target, counts = !node->has_target || l == 0;
#pragma GCC unroll 1
            for (size_t lane = 0; lane < HALF; lane++) {
                double own = line[first + lane] + sent;
                left[lane] += weighs * own;
                left_squares[lane] += counts * own * own;
                right_squares[lane] += counts * (total - own) * (total - own);
            }
        }
        double purity[HALF];
#pragma GCC unroll 1
        for (size_t lane = 0; lane < HALF; lane++) {
            double right = node->weight - left[lane];
            bool is_allowed = (left[lane] >= node->min_leaf) & (right >= node->min_leaf);
            double found = (left_squares[lane] * right + right_squares[lane] * left[lane]) /
                           (is_allowed ? left[lane] * right : 1);
            purity[lane] = is_allowed ? found : 0;
        }
        keep_best(purity, left, first, missing_go_left, best);
    }
}

FOS_VECTORISED static fos_bins_split find_best(const fos_bins *node, const int32_t *ranks,
                                               int32_t missing, double record)
{
    size_t bins = node->count <= FOS_BINS ? count_below(node, ranks, missing, node->bin_of)
                                          : share_range(node, ranks, missing, node->bin_of);
    bins = (bins + HALF - 1) / HALF * HALF;
    bool has_missing = accumulate(node, bins) > 0;
    cut best = {.purity = record};
    scan(node, bins, false, &best);
    if (has_missing)
        scan(node, bins, true, &best);
    if (best.purity == record)
        return (fos_bins_split){0};
    int32_t last = 0;
    for (size_t i = 0; i < node->count; i++) {
        int32_t rank = ranks[i] * (node->bin_of[i] <= best.bin);
        last = rank > last ? rank : last;
    }
    return (fos_bins_split){best.purity, (uint32_t)last,
                            has_missing ? best.missing_go_left : 2 * best.left > node->weight};
}

/* A function with clones is exported unless it is static. */
fos_bins_split fos_bins_best(const fos_bins *node, const uint32_t *ranks, uint32_t missing,
                             double record)
{
    return find_best(node, (const int32_t *)ranks, (int32_t)missing, record);
}
