/* Inner folds, on which a plugin makes a choice without leaving its training rows. */
#ifndef COMMON_FOLDS_H
#define COMMON_FOLDS_H

#include <foschia/random.h>
#include <foschia/table.h>

enum { FOS_MAX_FOLDS = 20 };

/* The fold of each row, below `folds`, in `arena`; NULL if that fails. A patient's rows share a
 * fold, and classes or events are spread evenly. A fold may be empty. Patients whose fold would
 * take all of a class, or every event, get the number `folds` instead, and are never held out. */
uint32_t *fos_folds_draw(const fos_table *table, uint32_t folds, fos_random *random,
                         fos_arena *arena);

#endif
