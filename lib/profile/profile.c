#include "private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_values(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

size_t profile_sort(const double *values, size_t count, double *sorted)
{
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            sorted[known++] = values[i];
    qsort(sorted, known, sizeof *sorted, compare_values);
    return known;
}

double profile_quantile(const double *sorted, size_t count, double share)
{
    return sorted[(size_t)lround(share * (double)(count - 1))];
}

size_t profile_folds(const fos_table *training)
{
    size_t folds = 0;
    for (size_t r = 0; r < training->rows; r++)
        folds = training->group[r] < folds ? folds : training->group[r] + (size_t)1;
    return folds;
}

const double *profile_column(const fos_table *table, const char *name, size_t *column)
{
    for (*column = 0; *column < table->columns; ++*column)
        if (strcmp(table->names[*column], name) == 0 && !table->categories[*column].items)
            return fos_table_column(table, *column);
    return NULL;
}

void profile_rank(profile_outlier *outlier, size_t column, double amount)
{
    size_t at = outlier->count;
    if (amount <= (at == PROFILE_FURTHEST ? outlier->amounts[at - 1] : 0))
        return;
    at = at == PROFILE_FURTHEST ? at - 1 : outlier->count++;
    for (; at > 0 && outlier->amounts[at - 1] < amount; at--) {
        outlier->columns[at] = outlier->columns[at - 1];
        outlier->amounts[at] = outlier->amounts[at - 1];
    }
    outlier->columns[at] = column;
    outlier->amounts[at] = amount;
}

json_t *profile_state(json_t *features, double limit, fos_error *error)
{
    json_t *state = json_pack("{so sf}", "features", features, "limit", limit);
    if (!state)
        (void)fos_fail_memory(error);
    return state;
}

int profile_open_state(const json_t *state, const json_t **features, double *limit,
                       fos_error *error)
{
    *features = json_object_get(state, "features");
    *limit = json_number_value(json_object_get(state, "limit"));
    if (!json_is_array(*features) || *limit <= 0)
        return fos_fail(error, "it needs a list of \"features\" and a positive \"limit\"");
    return 0;
}
