/* Kind "selector": chooses the features that later stages see. */
#ifndef FOSCHIA_SELECTOR_H
#define FOSCHIA_SELECTOR_H

#include <foschia/plugin.h>
#include <foschia/random.h>
#include <foschia/table.h>

#define FOS_SELECTOR_VERSION 2
#define FOS_SELECTOR(table) .kind = "selector", .version = FOS_SELECTOR_VERSION, .api = (table)

/* Some of the training rows, measured again under a perturbation. It has the same columns. */
typedef struct fos_retest {
    const fos_table *features;
    const size_t *rows; /* of each of its rows: the training row that it repeats, none twice */
} fos_retest;

typedef struct fos_selector {
    /* False if the choice depends on the columns' names alone. */
    bool learns;
    /* Writes at least one distinct column index, best first. `columns` has room for all of the
     * table's. Threads may call it at once. */
    int (*select)(const void *params, const fos_table *training, fos_random *random,
                  size_t *columns, size_t *count, fos_error *error);
    /* If it learns: true if it also takes a table with a number or survival in place of classes. */
    bool takes_any_outcome;
    /* In place of `select`, for one that learns from how the features change when they are measured
     * again. It gets a retest, at least one, for each item of its pipeline's `retest`. */
    int (*select_by_retests)(const void *params, const fos_table *training,
                             const fos_retest *retests, size_t retest_count, size_t *columns,
                             size_t *count, fos_error *error);
} fos_selector;

#endif
