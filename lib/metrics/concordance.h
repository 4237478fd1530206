/* Harrell's C (Harrell et al. 1982): of the pairs of rows in which one is known to have had its
 * event first, the share in which that one has the higher risk. Equal risks count a half. A row
 * that is censored at the time of an event outlives it, and two events at one time are no pair. */
#ifndef LIB_METRICS_CONCORDANCE_H
#define LIB_METRICS_CONCORDANCE_H

#include <foschia/table.h>

typedef struct fos_concordance {
    double c; /* NaN without a pair */
    double pairs;
    size_t groups;
} fos_concordance;

/* `truth` has events, and `risks` a number for each of its rows; a row whose risk is NaN is left
 * out. `changes` has room for each row, and gets how C changes without each group, in their order
 * of first appearance. Takes time in proportion to n log n. */
FOS_API int fos_concordance_of(const fos_table *truth, const double *risks, fos_concordance *found,
                               double *changes, fos_error *error);

#endif
