/* A trained network as data. */
#ifndef NETWORK_STATE_H
#define NETWORK_STATE_H

#include "model.h"

/* fos_model_methods' `save`. */
json_t *state_save(const fos_model *model, const char *const *class_names);

/* fos_large_learner's `load`. A network on a table has no resources. */
fos_model *state_load(const void *params, const json_t *state, fos_names classes,
                      const fos_resources *resources, fos_error *error);

#endif
