/* What logistic regression minimises. */
#ifndef LOGISTIC_LOSS_H
#define LOGISTIC_LOSS_H

#include "common/standard.h"

/* The classes that have training rows. */
typedef struct class_list {
    size_t count;
    uint32_t classes[FOS_MAX_CLASSES];
} class_list;

/* How many classes, from the first, keep a logit of 0: two need only one logit between them. */
static inline size_t pinned_count(const class_list *of)
{
    return of->count <= 2;
}

/* `point` starts as zeros, padded to whole lanes. For each class that is not pinned, it gets a
 * coefficient for each input and then the intercept. `weights` has one for each class. Returns
 * whether it reached the minimum. Check the arena for failure. */
bool loss_minimise(const fos_table *inputs, const standard *scale, const class_list *seen,
                   const double *weights, double penalty, double *point, fos_arena *arena);

#endif
