#include "statistics.h"

#include <float.h>
#include <math.h>

/* By Welford's updates. */
double fos_deviation_of(const double *values, size_t rows)
{
    double count = 0, mean = 0, squares = 0;
    for (size_t r = 0; r < rows; r++) {
        if (isnan(values[r]))
            continue;
        double step = values[r] - mean;
        mean += step / ++count;
        squares += step * (values[r] - mean);
    }
    return count > 1 ? fmin(sqrt(squares / (count - 1)), sqrt(DBL_MAX)) : 0;
}

void fos_select_rank(double *values, ptrdiff_t count, ptrdiff_t rank)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        const double pivot = values[low + (high - low) / 2];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                const double swapped = values[i];
                values[i++] = values[j];
                values[j--] = swapped;
            }
        }
        low = j < rank ? i : low;
        high = rank < i ? j : high;
    }
}
