/* From a front of loss against size to one of accuracy against size. */
#ifndef COMPACT_FRONT_H
#define COMPACT_FRONT_H

#include <foschia/learner.h>

/* The models come in the search's order, the best first. Drops each that a smaller one equals or
 * beats in weighted training error. The first that is left is the chosen one. */
int front_settle(fos_fit *fit, const fos_table *training, const json_t *class_weights,
                 fos_error *error);

#endif
