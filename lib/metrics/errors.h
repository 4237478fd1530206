/* How far estimates lie from the truth. Definitions follow scikit-learn's; NaN is undefined. */
#ifndef LIB_METRICS_ERRORS_H
#define LIB_METRICS_ERRORS_H

#include <foschia/base.h>

enum { FOS_RMSE, FOS_MAE, FOS_R2, FOS_ERROR_METRICS };

/* Over some rows. Start from {0}. */
typedef struct fos_error_sums {
    double rows, squared, absolute;
    double offset, scatter; /* of the truth from the reference, and their squares */
} fos_error_sums;

/* `reference` is any one of the true values, and the same for all sums that are used together. */
FOS_API void fos_errors_add(fos_error_sums *to, double estimate, double truth, double reference);

/* Writes the metrics of all the rows but a part, which may be empty. */
FOS_API void fos_errors_without(fos_error_sums all, fos_error_sums part, double *metrics);

#endif
