/* R² is 1 - sum((y - f)^2) / sum((y - m)^2), where m is the mean of these rows' own y. The
 * estimates 2.5, 0, 2, 8 of 3, -0.5, 2, 7 have an MAE of 0.5 and an R² of 0.9486. */
#include "errors.h"

#include <math.h>

/* Less than this share of a sum, left after a subtraction, is rounding. */
#define ROUNDING 1e-13

void fos_errors_add(fos_error_sums *to, double estimate, double truth, double reference)
{
    double miss = estimate - truth, offset = truth - reference;
    to->rows++;
    to->squared += miss * miss;
    to->absolute += fabs(miss);
    to->offset += offset;
    to->scatter += offset * offset;
}

void fos_errors_without(fos_error_sums all, fos_error_sums part, double *metrics)
{
    double rows = all.rows - part.rows, offset = all.offset - part.offset;
    double squared = fmax(all.squared - part.squared, 0);
    double variation = all.scatter - part.scatter - offset * offset / rows;
    metrics[FOS_RMSE] = sqrt(squared / rows);
    metrics[FOS_MAE] = (all.absolute - part.absolute) / rows;
    metrics[FOS_R2] = variation > ROUNDING * all.scatter ? 1 - squared / variation : NAN;
}
