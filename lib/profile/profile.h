/* What a model's training cases were like, as tests that find cases which are unlike them. */
#ifndef LIB_PROFILE_H
#define LIB_PROFILE_H

#include <foschia/table.h>

#include <jansson.h>

enum { PROFILE_FURTHEST = 3 };

/* The features in which a case is furthest out, from the furthest. None if it passes the test. */
typedef struct profile_outlier {
    size_t count;
    size_t columns[PROFILE_FURTHEST];
    double amounts[PROFILE_FURTHEST];
} profile_outlier;

typedef struct profile_test {
    /* Reads the numeric columns. The table's `group` gives each row's fold, counted from 0, and at
     * least two folds have rows. The test's limit comes from scoring each fold against the others.
     */
    json_t *(*fit)(const fos_table *training, fos_error *error);
    /* `state` may come from a file. Finds its features by name, and takes one that the table lacks
     * as missing. A missing value never counts against a case. Fills a zeroed outlier for each row.
     */
    int (*apply)(const json_t *state, const fos_table *table, profile_outlier *outliers,
                 fos_error *error);
} profile_test;

/* Each feature on its own, and all of them together. */
extern const profile_test profile_ranges, profile_distance;

/* The brightness and texture of each row's picture, as features for the tests. */
fos_table *profile_describe_pictures(const fos_table *table, fos_error *error);

#endif
