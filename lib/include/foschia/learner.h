/* Kind "learner": a labelled table to one or more models. */
#ifndef FOSCHIA_LEARNER_H
#define FOSCHIA_LEARNER_H

#include <foschia/plugin.h>
#include <foschia/random.h>
#include <foschia/safetensors.h>
#include <foschia/store.h>
#include <foschia/table.h>
#include <jansson.h>
#include <stdio.h>

#define FOS_LEARNER(table) .kind = "learner", .version = FOS_LEARNER_VERSION, .api = (table)

typedef struct fos_model fos_model;

typedef struct fos_model_size {
    size_t rules, conditions, features, parameters;
    size_t slopes; /* of linear consequents */
} fos_model_size;

/* What a model of a number says of one row. All are finite. For survival, `value` is the logarithm
 * of the hazard relative to a typical training row's, so the higher, the sooner the event. */
typedef struct fos_estimate {
    double value;
    double left, right; /* the type-reduced interval; both are `value` without one */
    double doubt; /* scales a prediction interval: above 0, and 1 on average over training rows */
    bool is_covered; /* if not, `value` is the mean of the training rows */
} fos_estimate;

/* The part of a model's state that is too large for JSON. Borrowed from the model. */
typedef struct fos_model_arrays {
    const fos_array *items;
    size_t count;
    bool needs_pretrained; /* the model is these together with the resources' pretrained file */
} fos_model_arrays;

/* A model is immutable, so threads may share it unless it has resources. It may borrow the
 * learner's parameters. */
typedef struct fos_model_methods {
    /* Finds its features by name. Writes `classes` scores for each row, row after row. They are at
     * least 0 and sum to 1, or are all 0 for a row that the model does not cover. */
    int (*apply)(const fos_model *model, const fos_table *table, double *scores, fos_error *error);
    /* State for the learner's `load`: data, never code. NULL when out of memory. */
    json_t *(*save)(const fos_model *model, const char *const *class_names);
    /* The model in words, as whole lines. */
    void (*describe)(const fos_model *model, const char *const *class_names, FILE *out);
    void (*free)(fos_model *model);

    /* Optional. They are saved in a file beside the state. */
    fos_model_arrays (*arrays)(const fos_model *model);
    /* Optional. As `apply`, and writes a map for each row, the size of its picture, of what spoke
     * for the winning class: from 0 to 255 at the peak, or all 0 if nothing did. `part` names where
     * in the model to look, or is NULL for the usual place. */
    int (*highlight)(const fos_model *model, const fos_table *table, const char *part,
                     double *scores, uint8_t *maps, fos_error *error);
    /* Optional. `unknown` has a flag for each of the table's values. Writes, laid out as `apply`
     * does, bounds that each score stays within whatever the flagged values are. They need not sum
     * to 1, but a row's classes share one scale. A model without this method gives no answer for a
     * case with an unknown value. */
    int (*bound)(const fos_model *model, const fos_table *table, const bool *unknown, double *lower,
                 double *upper, fos_error *error);
    /* In place of `apply`, for a number or survival. That has no classes, so `class_names` is NULL,
     * and it has neither `highlight` nor `bound`. */
    int (*estimate)(const fos_model *model, const fos_table *table, fos_estimate *estimates,
                    fos_error *error);
    /* Optional, for rules that are no rule base. How they fire on a table's first row: a list with
     * each rule's `share`, `firing`, `conclusions` and `conditions`. A conclusion is a score before
     * the softmax, or the number. A condition has a `feature`, a `term` and a `membership`. Firings
     * and memberships have a `lower`, an `upper` and a `mean`. NULL with the error set. */
    json_t *(*trace)(const fos_model *model, const fos_table *table, fos_error *error);
    /* Optional, for a model that uses few of its training table's features: those that it looks
     * for, at least one. A new table then needs no others. Borrowed from the model. */
    fos_names (*features)(const fos_model *model);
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

/* Whether a class has rows, but less than a fifth of an even share among the classes that have any:
 * under 10% of two classes, or 5% of four. `rows` counts those of each class. */
FOS_API bool fos_has_rare_class(const double *rows, size_t classes);

/* Writes the weight of a row of each class, from a FOS_CLASS_WEIGHTS parameter; NULL is "equal".
 * "auto" is "balanced" if the training rows have a rare class, and otherwise "equal".
 * The weights of all rows sum to their number. A class that a table of weights omits has 1. */
FOS_API int fos_weigh_classes(const json_t *class_weights, const fos_table *training,
                              double *weights, fos_error *error);

/* What a caller lends to a large learner, or to a segmenter that learns. It outlives the models,
 * and serves one thread. */
typedef struct fos_resources {
    const char *pretrained; /* the safetensors file that the learner's `pretrained` names */
    const char *arrays;     /* the file of the model's arrays: for `load`, or a segmenter's `fit` */
    fos_store *store;       /* shared by a study's fits; may be NULL */
    /* A stage starts with a `done` of 0. `note` says how it is going, and may be empty. The user is
     * told how long a stage will take if its name starts with "training". */
    void (*report)(void *context, const char *stage, size_t done, size_t total, const char *note);
    void *context;
    /* For `fit`; may be NULL. A file in which to keep the fit's progress. If it is there already,
     * it is from an interrupted fit of the same parameters, rows and seed, but may be damaged.
     * Carrying on must give the same model as an unbroken fit. The caller removes the file. */
    const char *checkpoint;
} fos_resources;

/* A learner whose one fit is worth all the processors. It and its models spread their work over the
 * threads granted to the caller (tasks.h), so a study runs its fits one at a time. */
typedef struct fos_large_learner {
    /* The hub's name or the path of the weights to start from, or NULL. Borrowed from `params`. */
    const char *(*pretrained)(const void *params);
    /* Refuses now what would stop every fit. `columns` is like the training table, without rows. */
    int (*rehearse)(const void *params, const fos_table *columns, const fos_resources *resources,
                    fos_error *error);
    /* As below. A fit that fails part of the way may leave its best model so far in `fit`. */
    int (*fit)(const void *params, const fos_table *training, const fos_resources *resources,
               fos_random *random, fos_fit *fit, fos_error *error);
    fos_model *(*load)(const void *params, const json_t *state, fos_names classes,
                       const fos_resources *resources, fos_error *error);
    /* Optional. With parameters for which this is false, the learner is an ordinary one. */
    bool (*applies)(const void *params);
} fos_large_learner;

typedef enum fos_outcome {
    FOS_OUTCOME_CLASSES = 1,
    FOS_OUTCOME_NUMBER = 2,
    FOS_OUTCOME_SURVIVAL = 4
} fos_outcome;

static inline fos_outcome fos_table_outcome(const fos_table *table)
{
    if (table->event)
        return FOS_OUTCOME_SURVIVAL;
    return table->target ? FOS_OUTCOME_NUMBER : FOS_OUTCOME_CLASSES;
}

/* Threads may call these at once. */
typedef struct fos_learner {
    /* Adds at least one model. The caller frees `fit`, after a failure too. */
    int (*fit)(const void *params, const fos_table *training, fos_random *random, fos_fit *fit,
               fos_error *error);
    /* `state` comes from a file, so check it. The model predicts exactly as the saved one did. */
    fos_model *(*load)(const void *params, const json_t *state, fos_names classes,
                       fos_error *error);
    const fos_large_learner *large; /* instead of the two above, wherever it applies */
    /* Optional. The outcomes that it can predict, as a sum of fos_outcome; classes by default. For
     * a number, `fit` gets a table with a `target`, and for survival one with `event` too, in which
     * every row may be censored. `load` gets no classes for either, so a state must tell them apart
     * if that matters. */
    unsigned (*outcomes)(const void *params);
} fos_learner;

static inline bool fos_learner_predicts(const fos_component *learner, fos_outcome outcome)
{
    const fos_learner *api = learner->plugin->api;
    return (api->outcomes ? api->outcomes(learner->params) : FOS_OUTCOME_CLASSES) & outcome;
}

/* NULL if the learner is an ordinary one with these parameters. */
static inline const fos_large_learner *fos_learner_large(const fos_component *learner)
{
    const fos_large_learner *large = ((const fos_learner *)learner->plugin->api)->large;
    return large && (!large->applies || large->applies(learner->params)) ? large : NULL;
}

#endif
