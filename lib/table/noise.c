#include "noise.h"

#include <foschia/random.h>

#include <float.h>
#include <math.h>

/* By Welford's updates. */
double standard_deviation(const double *values, size_t rows)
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

void fos_table_add_noise(fos_table *table, const fos_table *training, double level, uint64_t seed)
{
    for (size_t c = 0; c < table->columns; c++) {
        if (table->categories[c].items)
            continue;
        double scale = level * standard_deviation(fos_table_column(training, c), training->rows);
        fos_random random = fos_random_start(fos_seed_derive(seed, table->names[c], 0));
        for (size_t r = 0; r < table->rows; r++)
            fos_table_column(table, c)[r] += scale * fos_random_normal(&random);
    }
}
