/* A model of linear functions of standard scores. Classes score the softmax of one function each,
 * and a class with no training rows has none and scores 0. A number or a log hazard is just one. */
#ifndef COMMON_LINEAR_H
#define COMMON_LINEAR_H

#include "class_list.h"
#include "inputs.h"
#include "standard.h"

#include <foschia/learner.h>

typedef struct linear {
    fos_model model;
    fos_outcome outcome;
    fos_inputs inputs;
    standard scale;
    class_list seen;
    double *coefficients; /* of each function: one for each input, then the intercept */
    bool converged;
    fos_arena arena; /* holds the model too */
} linear;

static inline double *coefficients_of(const linear *self, size_t function)
{
    return self->coefficients + function * (self->inputs.count + 1);
}

/* Zeroed, but for the model's header. It starts a structure of `size` bytes. */
linear *linear_new(size_t size, const fos_model_methods *methods, size_t classes, fos_error *error);

/* Once the inputs and classes are known. The coefficients end with FOS_LANES of padding. */
int linear_allocate(linear *self, fos_error *error);

/* Reads what `linear_save` wrote. */
int linear_read(linear *self, const json_t *state, fos_names classes, fos_error *error);

/* The methods of a model. */
int linear_apply(const fos_model *model, const fos_table *table, double *scores, fos_error *error);
int linear_bound(const fos_model *model, const fos_table *table, const bool *unknown, double *lower,
                 double *upper, fos_error *error);
int linear_estimate(const fos_model *model, const fos_table *table, fos_estimate *estimates,
                    fos_error *error);
json_t *linear_save(const fos_model *model, const char *const *class_names);
void linear_free(fos_model *model);

#endif
