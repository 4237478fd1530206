/* Lets layers take their first tensors from the training rows. */
#ifndef NETWORK_START_H
#define NETWORK_START_H

#include "feed.h"
#include "target.h"

/* For each layer, in order, that has a `start`, learns from random weights, and lies outside any
 * branch. `rows` must not be validation rows. */
int start_from_rows(feed *from, const target *number, row_list rows, uint64_t seed,
                    fos_error *error);

#endif
