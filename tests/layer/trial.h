/* One layer on seeded random data, called as the executor would. Every buffer has just the size
 * that the plan asks for, and starts as NaN. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "twins.h"

typedef struct example {
    const char *plugin, *params;
    fos_shape shape;
    size_t batch;
} example;

/* Arrays are listed as the inputs, then the tensors. Those that the layer lacks have no values. */
enum { FIRST_TENSOR = FOS_MAX_INPUTS, ARRAYS = FOS_MAX_INPUTS + FOS_MAX_TENSORS };

typedef struct trial {
    fos_arena arena;
    fos_random random;
    fos_component *component;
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

/* Lives as long as the trial. */
typedef struct outcome {
    float *output, *gradients[ARRAYS], *tensors[FOS_MAX_TENSORS];
} outcome;

void trial_open(trial *made, const example *from);
void trial_close(trial *done);
float *trial_draw(trial *with, size_t count);

/* Leaves the trial's arrays as they were. Backward is denied whatever the plan does not ask for. */
outcome trial_run(trial *with, manner how);

/* Where the layer keeps the value that PyTorch keeps at `index`. */
size_t trial_position(const trial *with, size_t array, size_t index);

#endif
