/* The weight decay that keeps a network on a wide table from learning its noise. */
#ifndef NETWORK_SHRINKAGE_H
#define NETWORK_SHRINKAGE_H

#include "common/training/settings.h"

#include <foschia/learner.h>

/* Sets `with->shrunk`. A table with rows enough gets none, and leaves `random` as it was. */
int shrinkage_choose(settings *with, const fos_table *training, fos_random *random,
                     fos_error *error);

/* Adds any to a model's state, or returns -1 when out of memory. */
int shrinkage_save(shrinkage self, json_t *state);
int shrinkage_load(shrinkage *self, const json_t *state, fos_error *error);

#endif
