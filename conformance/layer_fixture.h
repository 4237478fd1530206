/* One layer on seeded random data, called as the engine would. Every buffer has just the size
 * that the plan asks for, and starts as NaN. */
#ifndef CONFORMANCE_LAYER_FIXTURE_H
#define CONFORMANCE_LAYER_FIXTURE_H

#include "subject.h"

#include <foschia/layer.h>

typedef struct fixture_size {
    fos_shape shape;
    size_t batch;
} fixture_size;

/* Arrays are listed as the inputs, then the tensors. Those that the layer lacks have no values. */
enum { FIRST_TENSOR = FOS_MAX_INPUTS, ARRAYS = FOS_MAX_INPUTS + FOS_MAX_TENSORS };

typedef struct fixture {
    subject *on;
    const fos_layer *api;
    fos_layer_plan plan; /* for a larger batch than is run */
    size_t batch, output_count, counts[ARRAYS];
    float *arrays[ARRAYS], *output_gradient;
    fos_targets targets; /* if it has a loss */
} fixture;

typedef struct run_options {
    bool training;
    bool in_place;
    bool forward_only;
    bool is_first; /* no input's gradient is wanted */
    uint64_t seed;
    fos_epilogue epilogue;
} run_options;

/* Lives as long as the subject. */
typedef struct run_result {
    float *output, *gradients[ARRAYS], *tensors[FOS_MAX_TENSORS];
} run_result;

/* Fails, with the subject's error, if the layer refuses the shape. */
int fixture_open(fixture *made, subject *on, fixture_size size);
float *fixture_draw(fixture *with, size_t count);

/* Leaves the fixture's arrays as they were. Backward is denied whatever the plan does not ask for.
 */
run_result fixture_run(fixture *with, run_options how);

/* `gradients` has a place for each input's, which may be NULL. */
double fixture_loss(fixture *with, float *const *gradients);

#endif
