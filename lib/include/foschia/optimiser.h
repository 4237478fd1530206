/* One step of gradient descent on one tensor, and a schedule for its rate. */
#ifndef FOSCHIA_OPTIMISER_H
#define FOSCHIA_OPTIMISER_H

#include <foschia/device.h>

typedef enum fos_descent { FOS_ADAM, FOS_SGD, FOS_ADAMW } fos_descent;

typedef struct fos_optimiser {
    fos_descent method;
    double rate;
    double momentum;     /* Adam's beta 1 */
    double weight_decay; /* the share of each value added to its gradient or, by AdamW, its step */
    uint64_t step;       /* from 1 */
} fos_optimiser;

/* How many floats of memory the method needs for each value. */
static inline size_t fos_optimiser_moments(const fos_optimiser *optimiser)
{
    return optimiser->method == FOS_SGD ? 1 : 2;
}

/* The arrays are in the device's memory. `moments` has `count` times fos_optimiser_moments floats,
 * all 0 before the first step. */
FOS_API int fos_optimiser_update(const fos_optimiser *optimiser, const fos_device *device,
                                 float *values, const float *gradient, float *moments, size_t count,
                                 fos_error *error);

/* The share of the peak rate at a step, from 1 to `steps`, of PyTorch's OneCycleLR with its default
 * shape: a cosine rise from 1/25 over 30% of the steps, and a cosine fall to 1/250,000. */
FOS_API double fos_one_cycle(uint64_t step, uint64_t steps);

#endif
