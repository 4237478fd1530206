/* What logistic regression minimises. */
#ifndef LOGISTIC_LOSS_H
#define LOGISTIC_LOSS_H

#include "common/class_list.h"
#include "common/standard.h"

/* `point` starts as zeros, padded to whole lanes. For each class that is not pinned, it gets a
 * coefficient for each input and then the intercept. `weights` has one for each class. Returns
 * whether it reached the minimum. Check the arena for failure. */
bool loss_minimise(const fos_table *inputs, const standard *scale, const class_list *seen,
                   const double *weights, double penalty, double *point, fos_arena *arena);

#endif
