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

/* Weighs the rules of a model from these functions again, on another labelled table. */
FOS_API int fos_rulebase_weigh(fos_model *model, const fos_table *training,
                               const json_t *class_weights, fos_error *error);

FOS_API fos_model *fos_rulebase_load(const fos_logic *logic, const json_t *state, fos_names classes,
                                     fos_error *error);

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
