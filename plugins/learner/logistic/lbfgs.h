/* Minimises a smooth convex function whose value is known to about single precision. */
#ifndef LOGISTIC_LBFGS_H
#define LOGISTIC_LBFGS_H

#include <foschia/base.h>

typedef struct objective {
    size_t size; /* of a point: a whole number of FOS_LANES */
    void *context;
    double (*evaluate)(void *context, const double *point, double *gradient);
} objective;

#define LBFGS_MAX_MEMORY 16

/* Moves `point` until no partial derivative exceeds `tolerance`, and returns true; or returns false
 * at the last point reached. Remembers `memory` steps. Check the arena for failure. */
bool lbfgs_minimise(const objective *function, double tolerance, size_t memory, double *point,
                    fos_arena *arena);

#endif
