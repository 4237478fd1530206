/* Kind "transformer": changes a table's features, or makes new ones of them, by what it learnt
 * from training rows. It never sees a class, and the table keeps its rows. */
#ifndef FOSCHIA_TRANSFORMER_H
#define FOSCHIA_TRANSFORMER_H

#include <foschia/plugin.h>
#include <foschia/random.h>
#include <foschia/table.h>
#include <jansson.h>

#define FOS_TRANSFORMER_VERSION 2
#define FOS_TRANSFORMER(table)                                                                     \
    .kind = "transformer", .version = FOS_TRANSFORMER_VERSION, .api = (table)

/* Where a table's values come from. Borrowed for one call. */
typedef struct fos_origins {
    fos_names sites;      /* no two differ only in letter case; or none */
    const uint32_t *site; /* of each row: an index into `sites`; NULL if there are none */
    fos_names clinical;   /* features that no scanner measured, such as age; some may be absent */
} fos_origins;

/* Threads may call these at once. Every table is unlabelled: `classes` is 0, and so is each label.
 * Its `group` tells the patients apart. */
typedef struct fos_transformer {
    /* Whether training rows must have sites. A study then refuses data without them up front. */
    bool needs_sites;
    /* Returns a new JSON object: all that `apply` needs, as model.json will hold it. Use no null
     * and no empty list. `training` has at least one row. A site has none if a random split tests
     * all its patients; `apply` should then accept it. NULL on failure. */
    json_t *(*fit)(const void *params, const fos_table *training, const fos_origins *origins,
                   fos_random *random, fos_error *error);
    /* Changes `table` in place, to finite values or NaN. It has the columns of `training`, in their
     * order, and any number of rows. `state` may come from a file, so check it. */
    int (*apply)(const void *params, const json_t *state, fos_table *table,
                 const fos_origins *origins, fos_error *error);
    /* Instead of `apply`, for a transformer that gives other columns than it takes, as principal
     * components are. Returns a new table with a row for each of `table`'s, whose names depend on
     * `state` alone. The caller adds the classes and the groups. NULL on failure. */
    fos_table *(*derive)(const void *params, const json_t *state, const fos_table *table,
                         const fos_origins *origins, fos_error *error);
} fos_transformer;

#endif
