/* The mean of the values present, and the population deviation once it has filled the gaps. Sums
 * are in units of a power of two near the largest value, so squares neither overflow nor vanish. */
#include "standard.h"

#include <float.h>

void standard_fit_column(const double *values, size_t rows, double *mean, double *deviation)
{
    double largest = DBL_MIN, sum = 0, squares = 0;
    size_t present = 0;
    for (size_t r = 0; r < rows; r++) {
        largest = fabs(values[r]) > largest ? fabs(values[r]) : largest;
        present += !isnan(values[r]);
    }
    double shrink = ldexp(1, -ilogb(largest));
    for (size_t r = 0; r < rows; r++)
        if (!isnan(values[r]))
            sum += values[r] * shrink;
    double centre = present ? sum / (double)present : 0;
    for (size_t r = 0; r < rows; r++)
        if (!isnan(values[r]))
            squares += (values[r] * shrink - centre) * (values[r] * shrink - centre);
    double spread = sqrt(squares / (double)rows);
    /* Rounding in the mean gives a constant column this much spread. */
    bool constant = spread <= (double)rows * DBL_EPSILON * fabs(centre);
    *mean = fmax(-largest, fmin(centre / shrink, largest));
    *deviation = constant ? 0 : fmin(spread / shrink, largest);
}

void standard_fit(const standard *scale, const fos_table *inputs)
{
    for (size_t i = 0; i < inputs->columns; i++)
        standard_fit_column(fos_table_column(inputs, i), inputs->rows, &scale->means[i],
                            &scale->deviations[i]);
}
