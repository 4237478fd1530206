/* A node's best split on one column, from a histogram of its rows. A node of up to FOS_BINS rows or
 * distinct values has a bin for each, so its split is exact. In a larger one the bins share out the
 * node's own range of ranks, so they grow finer down the tree. */
#ifndef COMMON_BINS_H
#define COMMON_BINS_H

#include <foschia/base.h>

enum { FOS_BINS = 64, FOS_BINS_LINE = FOS_BINS + 8 }; /* a line's extra bin is for missing values */

/* The histogram has a line for each class in the node. A target has two: the sums, then the
 * weights. The arrays of rows have room for whole lanes. */
typedef struct fos_bins {
    size_t count, lines;
    bool has_target;
    double weight, min_leaf;
    double *totals;            /* of each line */
    uint32_t *starts;          /* of each row: where its class's line starts */
    double *weights, *amounts; /* of each row; the second is its weight times its target */
    double *histogram;         /* scratch */
    int32_t *bin_of;           /* scratch, for each row */
} fos_bins;

typedef struct fos_bins_split {
    double purity; /* as in cart.c; 0 if no split beats the record */
    uint32_t last; /* the highest rank that goes left */
    bool missing_go_left;
} fos_bins_split;

/* Equal values have equal `ranks`, and a missing one has `missing`, which is above the others. */
fos_bins_split fos_bins_best(const fos_bins *node, const uint32_t *ranks, uint32_t missing,
                             double record);

#endif
