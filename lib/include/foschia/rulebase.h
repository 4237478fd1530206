/* A rule base as a model. Every rule learner saves, loads and predicts through this one. */
#ifndef FOSCHIA_RULEBASE_H
#define FOSCHIA_RULEBASE_H

#include <foschia/learner.h>
#include <foschia/rules.h>

/* Weighs at least one rule on the evaluator's table, and keeps the partitions of the features that
 * the rules use. The model outlives the evaluator, but borrows its set's and inference's
 * parameters. Only the last of several rules may be a default. */
FOS_API fos_model *fos_rulebase_new(fos_evaluator *evaluator, const fos_partition *partitions,
                                    const fos_rule *rules, size_t count, fos_error *error);

/* Gives a model from `fos_rulebase_new` the partitions that its search started from, on the same
 * evaluator. They are saved so that a report can show the tuning, and never predict. */
FOS_API int fos_rulebase_keep_untuned(fos_model *model, const fos_evaluator *evaluator,
                                      const fos_partition *untuned, fos_error *error);

/* Weighs the rules of a model from these functions again, on another labelled table, from which
 * non-singleton inputs also take their widths. */
FOS_API int fos_rulebase_weigh(fos_model *model, const fos_table *training,
                               const json_t *class_weights, fos_error *error);

/* From now on, a covered row's scores are the softmax of its classes' votes times `sharpness`,
 * which is above 0, and not the votes' shares. No row changes its class. */
FOS_API void fos_rulebase_sharpen(fos_model *model, float sharpness);

FOS_API fos_model *fos_rulebase_load(const fos_logic *logic, const json_t *state, fos_names classes,
                                     fos_error *error);

/* NULL unless the model is a rule base, which the two functions below need. The second also
 * needs classes. */
FOS_API const fos_logic *fos_rulebase_logic(const fos_model *model);

/* A membership, a firing or a score. The mean decides; for type-1 sets the three are equal. */
typedef struct fos_degree {
    float lower, upper, mean;
} fos_degree;

/* The caller's memory for what the model's `size` and `classes` count. */
typedef struct fos_trace {
    fos_degree *memberships; /* of each condition, rule after rule */
    fos_degree *firings;     /* of each rule */
    fos_degree *scores;      /* of each class, before they become shares or probabilities */
} fos_trace;

FOS_API int fos_rulebase_trace(const fos_model *model, const fos_table *table, size_t row,
                               const fos_trace *trace, fos_error *error);

/* A variable, in the saved order, and its new value or the index of its new category. */
typedef struct fos_change {
    size_t variable;
    double value;
} fos_change;

typedef struct fos_flip {
    fos_change changes[2];
    size_t count; /* 0 if no change of one or two variables will do */
    size_t winner;
    double cost; /* in spans of the variables' points */
} fos_flip;

/* The smallest change that gives a row a class other than `winner`, which is as fos_winner's. */
FOS_API int fos_rulebase_flip(const fos_model *model, const fos_table *table, size_t row,
                              size_t winner, fos_flip *flip, fos_error *error);

/* A saved point is a number, "-inf" or "inf", since JSON has no infinity. NaN for anything else. */
FOS_API double fos_point_value(const json_t *point);

/* For building a state. Steals both, and is NULL once anything has run out of memory. */
static inline json_t *fos_appended(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

#endif
