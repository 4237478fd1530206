/* Kind "selector": chooses the features that later stages see. */
#ifndef FOSCHIA_SELECTOR_H
#define FOSCHIA_SELECTOR_H

#include <foschia/plugin.h>
#include <foschia/random.h>
#include <foschia/table.h>

#define FOS_SELECTOR_VERSION 2
#define FOS_SELECTOR(table) .kind = "selector", .version = FOS_SELECTOR_VERSION, .api = (table)

typedef struct fos_selector {
    /* False if the choice depends on the columns' names alone. */
    bool learns;
    /* Writes at least one distinct column index, best first. `columns` has room for all of the
     * table's. Threads may call it at once. */
    int (*select)(const void *params, const fos_table *training, fos_random *random,
                  size_t *columns, size_t *count, fos_error *error);
    /* If it learns: true if it also takes a table with a number or survival in place of classes. */
    bool takes_any_outcome;
} fos_selector;

#endif
