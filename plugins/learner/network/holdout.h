/* The training rows that are set aside to judge each epoch. */
#ifndef NETWORK_HOLDOUT_H
#define NETWORK_HOLDOUT_H

#include "common/training/rows.h"

#include <foschia/table.h>

/* Holds out whole patients, about `share` of each class's rows: at least one patient of a class
 * that has two, and never its last. The lists are in `arena`. */
int hold_out(const fos_table *table, double share, fos_random *random, fos_arena *arena,
             row_list *learning, row_list *validation, fos_error *error);

#endif
