#include "fence.h"
#include "common/order.h"

#include <float.h>
#include <math.h>

/* The bulk lacks this share of the values at each end. A wild one lies so many widths beyond it. */
#define TAIL 0.05
#define WILD 6

fence fence_of(const double *values, size_t rows, double margin, uint32_t *scratch)
{
    const uint32_t *order = scratch;
    size_t known = 0;
    for (size_t r = 0; r < rows; r++)
        known += !isnan(values[r]);
    if (known == 0)
        return (fence){0, 0};
    fos_order_column(values, scratch, rows, scratch + rows);
    size_t tail = (size_t)ceil(TAIL * (double)(known - 1)), first = 0, last = known - 1;
    double low = values[order[tail]], high = values[order[last - tail]];
    double width = high > low ? fmin(high - low, DBL_MAX) : 0;
    while (width > 0 && values[order[first]] < low - WILD * width)
        first++;
    while (width > 0 && values[order[last]] > high + WILD * width)
        last--;
    return (fence){fmax(values[order[first]] - margin * width, -DBL_MAX),
                   fmin(values[order[last]] + margin * width, DBL_MAX)};
}
