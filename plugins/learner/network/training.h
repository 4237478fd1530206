/* Teaches a network the class or the number of each row. */
#ifndef NETWORK_TRAINING_H
#define NETWORK_TRAINING_H

#include <foschia/learner.h>

/* fos_large_learner's `fit`. A network on a table has no resources. */
int train_network(const void *params, const fos_table *table, const fos_resources *resources,
                  fos_random *random, fos_fit *fit, fos_error *error);

#endif
