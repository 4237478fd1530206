/* Kind "learner": a labelled table to one or more models. */
#ifndef FOSCHIA_LEARNER_H
#define FOSCHIA_LEARNER_H

#include <foschia/plugin.h>
#include <foschia/random.h>
#include <foschia/table.h>
#include <jansson.h>
#include <stdio.h>

#define FOS_LEARNER_VERSION 1
#define FOS_LEARNER(table) .kind = "learner", .version = FOS_LEARNER_VERSION, .api = (table)

typedef struct fos_model fos_model;

typedef struct fos_model_size {
    size_t rules, conditions, features, parameters;
} fos_model_size;

/* A model is immutable, so threads may share it. It may borrow the learner's parameters. */
typedef struct fos_model_methods {
    /* Finds its features by name. Writes `classes` scores for each row, row after row. They are at
     * least 0 and sum to 1, or are all 0 for a row that the model does not cover. */
    int (*apply)(const fos_model *model, const fos_table *table, double *scores, fos_error *error);
    /* State for the learner's `load`: data, never code. NULL when out of memory. */
    json_t *(*save)(const fos_model *model, const char *const *class_names);
    /* The model in words, as whole lines. */
    void (*describe)(const fos_model *model, const char *const *class_names, FILE *out);
    void (*free)(fos_model *model);
} fos_model_methods;

/* The first member of a learner's own model structure. */
struct fos_model {
    const fos_model_methods *methods;
    size_t classes;
    fos_model_size size;
};

/* What a fit found. Start from {0}. */
typedef struct fos_fit {
    fos_model **models; /* in a front, from the most accurate on the training rows to the least */
    size_t count;
    size_t chosen; /* the one to keep, picked on training rows alone */
    bool is_front;
} fos_fit;

/* Takes the model over, even on failure. A NULL model fails with `error` as it stands. */
FOS_API int fos_fit_add(fos_fit *fit, fos_model *model, fos_error *error);
FOS_API void fos_fit_free(fos_fit *fit);

/* Writes the weight of a row of each class, from a FOS_CLASS_WEIGHTS parameter; NULL is "equal".
 * The weights of all rows sum to their number. A class that a table of weights omits has 1. */
FOS_API int fos_weigh_classes(const json_t *class_weights, const fos_table *training,
                              double *weights, fos_error *error);

/* Threads may call these at once. */
typedef struct fos_learner {
    /* Adds at least one model. The caller frees `fit`, after a failure too. */
    int (*fit)(const void *params, const fos_table *training, fos_random *random, fos_fit *fit,
               fos_error *error);
    /* `state` comes from a file, so check it. The model predicts exactly as the saved one did. */
    fos_model *(*load)(const void *params, const json_t *state, fos_names classes,
                       fos_error *error);
} fos_learner;

#endif
