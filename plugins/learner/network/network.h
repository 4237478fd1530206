/* What the module's two learners share. */
#ifndef NETWORK_NETWORK_H
#define NETWORK_NETWORK_H

#include "common/training/settings.h"

#include <foschia/learner.h>

extern const char *const optimisers[], *const schedules[];

/* Rows of a schema, with the plugin's own defaults. */
#define DESCENT_PARAMS(method, peak, shape, prior, rows, passes)                                   \
    FOS_CHOICE(settings, optimiser, method, optimisers, "how a gradient becomes a step"),          \
        FOS_NUMBER(settings, rate, peak, 1e-12, 1e12,                                              \
                   "the learning rate, until a plateau lowers it; or the cycle's peak"),           \
        FOS_CHOICE(settings, schedule, shape, schedules,                                           \
                   "one_cycle raises the rate and lowers it again over all the epochs"),           \
        FOS_NUMBER(settings, momentum, 0.9, 0, 0.9999, "SGD's momentum, or Adam's beta 1"),        \
        FOS_NUMBER(settings, penalty, prior, 0, 1e6,                                               \
                   "a weight decay of this over the number of rows, so it fades as they grow"),    \
        FOS_BOOLEAN(settings, shrinkage, true,                                                     \
                    "on a table with under ten rows for each input, add the weight decay that "    \
                    "does best on held-out training rows"),                                        \
        FOS_INTEGER(settings, batch, rows, 1, 4096, "the most rows in one step"),                  \
        FOS_INTEGER(settings, epochs, passes, 1, 100000, "the most passes over the rows"),         \
        FOS_CLASS_WEIGHTS(settings)

/* fos_learner's `fit` and `load`, for parameters that start with `settings`. */
int fit_on_table(const void *params, const fos_table *training, fos_random *random, fos_fit *fit,
                 fos_error *error);
fos_model *load_on_table(const void *params, const json_t *state, fos_names classes,
                         fos_error *error);

/* And its `outcomes`. */
unsigned either_outcome(const void *params);

extern const fos_plugin anfis_plugin;

#endif
