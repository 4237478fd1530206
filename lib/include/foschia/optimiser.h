/* One step of gradient descent on one tensor. */
#ifndef FOSCHIA_OPTIMISER_H
#define FOSCHIA_OPTIMISER_H

#include <foschia/device.h>

typedef enum fos_descent { FOS_ADAM, FOS_SGD } fos_descent;

typedef struct fos_optimiser {
    fos_descent method;
    double rate;
    double momentum;     /* Adam's beta 1 */
    double weight_decay; /* this much of each value is added to its gradient */
    uint64_t step;       /* from 1 */
} fos_optimiser;

/* How many floats of memory the method needs for each value. */
static inline size_t fos_optimiser_moments(const fos_optimiser *optimiser)
{
    return optimiser->method == FOS_ADAM ? 2 : 1;
}

/* The arrays are in the device's memory. `moments` has `count` times fos_optimiser_moments floats,
 * all 0 before the first step. */
FOS_API int fos_optimiser_update(const fos_optimiser *optimiser, const fos_device *device,
                                 float *values, const float *gradient, float *moments, size_t count,
                                 fos_error *error);

#endif
