/* One layer on seeded random data, called as the executor would. Every buffer has just the size
 * that the plan asks for, and starts as NaN. */
#ifndef CONFORMANCE_TRIAL_H
#define CONFORMANCE_TRIAL_H

#include "subject.h"

#include <foschia/layer.h>

typedef struct trial_size {
    fos_shape shape;
    size_t batch;
} trial_size;

/* Arrays are listed as the inputs, then the tensors. Those that the layer lacks have no values. */
enum { FIRST_TENSOR = FOS_MAX_INPUTS, ARRAYS = FOS_MAX_INPUTS + FOS_MAX_TENSORS };

typedef struct trial {
    subject *on;
    const fos_layer *api;
    fos_layer_plan plan; /* for a larger batch than is run */
    size_t batch, output_count, counts[ARRAYS];
    float *arrays[ARRAYS], *output_gradient;
} trial;

typedef struct manner {
    bool training;
    bool in_place;
    bool forward_only;
    bool is_first; /* no input's gradient is wanted */
    uint64_t seed;
    fos_epilogue epilogue;
} manner;

/* Lives as long as the subject. */
typedef struct outcome {
    float *output, *gradients[ARRAYS], *tensors[FOS_MAX_TENSORS];
} outcome;

/* Fails, with the subject's error, if the layer's plan refuses the shape. */
int trial_open(trial *made, subject *on, trial_size size);
float *trial_draw(trial *with, size_t count);

/* Leaves the trial's arrays as they were. Backward is denied whatever the plan does not ask for. */
outcome trial_run(trial *with, manner how);

/* Where the layer keeps the value that PyTorch keeps at `index`. */
size_t trial_position(const trial *with, size_t array, size_t index);

#endif
