/* Fuzzy rules, and the evaluator that fires them on a table. */
#ifndef FOSCHIA_RULES_H
#define FOSCHIA_RULES_H

#include <foschia/inference.h>
#include <foschia/metrics.h>
#include <jansson.h>

#define FOS_MAX_CONDITIONS 32

/* How rules are read: a set and an inference method. It borrows their parameters. */
typedef struct fos_logic {
    fos_component set, inference;
    fos_set_layout layout;
    bool tunes_weights; /* each rule's gene counts */
} fos_logic;

FOS_API fos_logic fos_logic_of(fos_component set, fos_component inference);

/* Rules compute in single precision, on (value - origin) / unit. The origin is the training
 * median, so neither a large offset nor an outlier costs precision where the values are. */
typedef struct fos_axis {
    double origin, unit;
} fos_axis;

/* The axis that suits some finite values, which it overwrites. */
FOS_API fos_axis fos_axis_of(double *values, size_t count);

/* The terms of one feature, on its axis. */
typedef struct fos_partition {
    size_t terms;
    bool crisp;         /* the terms are categories, and have no cores or genes */
    const float *cores; /* ascending */
    const float *genes; /* term after term */
} fos_partition;

typedef enum fos_relation { FOS_IS, FOS_AT_LEAST, FOS_AT_MOST } fos_relation;

/* "FEATURE is [at least | at most] TERM". Its bytes are its identity in the evaluator's pools. */
typedef struct fos_condition {
    uint32_t feature;
    uint16_t term, relation;
    float points[FOS_MAX_POINTS]; /* 0 past the set's own */
} fos_condition;

/* "At least" and "at most" give the term a shoulder on one side. A category only ever "is". */
FOS_API fos_condition fos_condition_of(const fos_logic *logic, const fos_partition *partitions,
                                       size_t feature, size_t term, fos_relation relation);

/* A rule with no conditions is a default: it fires 1 on every row, in every plane. */
typedef struct fos_rule {
    const fos_condition *conditions;
    size_t length; /* up to FOS_MAX_CONDITIONS */
    size_t consequent;
    float gene; /* see fos_fired */
} fos_rule;

/* One for each fit, used by one thread. It keeps bounded pools of memberships and firings, keyed
 * by content, so that only what changed is computed again. Cached and fresh results have the same
 * bits. Nothing allocates after fos_evaluator_new. */
typedef struct fos_evaluator fos_evaluator;

/* The evaluator's view of its table. It orders rows by class, and pads each class to whole lanes
 * with rows that belong to no term. A table without classes keeps its order, as one class. */
typedef struct fos_view {
    const fos_logic *logic;
    const fos_table *table;
    size_t length;        /* rows, with the padding */
    const size_t *start;  /* of each class */
    const size_t *count;  /* of each class, without the padding */
    const float *weight;  /* of a row of each class; those of all rows sum to their number */
    const fos_axis *axes; /* of each feature */
    const float *values;  /* on the axes, column after column; 0 where missing */
} fos_view;

/* For a table with classes or a target, and rule bases of up to `max_rules`. Borrows `logic` and
 * `training`. `class_weights` is as for fos_weigh_classes. */
FOS_API fos_evaluator *fos_evaluator_new(const fos_logic *logic, const fos_table *training,
                                         const json_t *class_weights, size_t max_rules,
                                         fos_error *error);

/* The same for some rows of another evaluator's table. It has that one's axes and input widths, so
 * a rule means the same to both. It is not for fos_evaluator_sorted. */
FOS_API fos_evaluator *fos_evaluator_for_sample(const fos_evaluator *whole, const fos_table *sample,
                                                const json_t *class_weights, size_t max_rules,
                                                fos_error *error);
FOS_API void fos_evaluator_free(fos_evaluator *evaluator);

/* Non-singleton inputs take their widths from the evaluator's table. If that is only a sample, call
 * this before anything is evaluated, with the whole table of the same columns. */
FOS_API int fos_evaluator_measure_inputs(fos_evaluator *evaluator, const fos_table *whole,
                                         fos_error *error);

FOS_API const fos_view *fos_evaluator_view(const fos_evaluator *evaluator);

/* Writes a feature's known values in ascending order, on its axis, and returns how many. */
FOS_API size_t fos_evaluator_sorted(const fos_evaluator *evaluator, size_t feature, float *values);

/* A condition's planes, valid until the evaluator's next call. A missing value has the membership
 * [0, 1], which is 0.5 for type-1. */
FOS_API const float *fos_evaluator_membership(fos_evaluator *evaluator,
                                              const fos_condition *condition);

/* A rule's planes. Those of the last `max_rules` rules stay valid. */
FOS_API const float *fos_evaluator_firing(fos_evaluator *evaluator, const fos_rule *rule);

/* Fires and weighs the rules. The result is valid until the evaluator's next call. */
FOS_API const fos_fired *fos_evaluator_fire(fos_evaluator *evaluator, const fos_rule *rules,
                                            size_t count);

/* A hash of the conditions of each rule that was last fired so, for a learner's own caches. */
FOS_API const uint64_t *fos_evaluator_keys(const fos_evaluator *evaluator);

/* The highest of the confidences of a rule that was fired so, which the evaluator keeps. */
static inline float fos_highest_confidence(const fos_fired *rule, size_t classes)
{
    return rule->confidence[classes + 1];
}

/* A class's score for each row of the view, from some of the fired rules. The scores are valid
 * until the evaluator's next call, and the fired rules stay valid. */
FOS_API const float *fos_evaluator_scores(fos_evaluator *evaluator, const fos_fired *rules,
                                          size_t count, size_t class_index);

/* Classifies the rows by some of the fired rules, and returns the weighted share that is wrong. An
 * uncovered row is wrong. The two functions below then tell more. */
FOS_API double fos_evaluator_decide(fos_evaluator *evaluator, const fos_fired *rules, size_t count);

/* The weights of the rows, by class and by prediction. */
FOS_API void fos_evaluator_tally(const fos_evaluator *evaluator, fos_tally *tally);

/* Whether each rule is the strongest of its class on some row that was classified rightly. */
FOS_API void fos_evaluator_credit(fos_evaluator *evaluator, const fos_fired *rules, size_t count,
                                  bool *credited);

#endif
