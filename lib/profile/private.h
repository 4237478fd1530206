/* What the tests of a profile share. */
#ifndef LIB_PROFILE_PRIVATE_H
#define LIB_PROFILE_PRIVATE_H

#include "profile.h"

/* Sorts the values that are not NaN to the start of `sorted`, and returns how many they are. */
size_t profile_sort(const double *values, size_t count, double *sorted);

/* The value with that share of the others below it, of at least one. */
double profile_quantile(const double *sorted, size_t count, double share);

size_t profile_folds(const fos_table *training);

/* The values of a numeric column and its index, or NULL if the table has none of that name. */
const double *profile_column(const fos_table *table, const char *name, size_t *column);

/* Keeps the column if its amount is positive and among the largest. */
void profile_rank(profile_outlier *outlier, size_t column, double amount);

/* A test's state. Steals `features`. */
json_t *profile_state(json_t *features, double limit, fos_error *error);
int profile_open_state(const json_t *state, const json_t **features, double *limit,
                       fos_error *error);

#endif
