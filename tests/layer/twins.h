/* Each layer's forward pass, written plainly in double precision, on tensors in PyTorch's order. */
#ifndef TESTS_TWINS_H
#define TESTS_TWINS_H

#include "../support.h"

#include <foschia/layer.h>
#include <foschia/random.h>

typedef struct twin_call {
    const json_t *params; /* all spelt out */
    fos_shape in, out;
    fos_shape second; /* of the second input, if there is one */
    size_t batch;
    bool training;
    const double *inputs[FOS_MAX_INPUTS];
    const double *tensors[FOS_MAX_TENSORS]; /* NULL for one that the layer lacks */
    const float *gains; /* for a random layer in training: what it makes of an input of ones */
} twin_call;

/* Fails the test if the plugin has no twin, or if `out` is not the twin's shape. */
void twin_forward(const char *plugin, const twin_call *call, double *output);

/* The loss on pixels, from the probabilities of its twin's forward pass. */
double twin_cross_entropy_dice(const twin_call *call, const fos_targets *targets, const double *p);

/* The slope of `function` in the value at `at`, by central differences. */
double twin_slope(double (*function)(void *context), void *context, double *at);

/* Values that suit a tensor, differ, and are far from where it starts. */
void draw_tensor(fos_random *random, const char *name, size_t count, float *values);

/* The tolerance of single precision, for an array of results. */
double tolerance_for(const float *values, size_t count);

#endif
