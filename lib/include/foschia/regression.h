/* Rules that conclude a number. Each concludes a constant plus slopes times features (TSK), or a
 * term of the output, which counts by its centroid (Mamdani, by centre of sets). The inference
 * method's type reducer takes the mean of the conclusions, weighted by the rules' firings.
 *
 * Rules for survival conclude the logarithms of hazard ratios, and are added up instead. */
#ifndef FOSCHIA_REGRESSION_H
#define FOSCHIA_REGRESSION_H

#include <foschia/rulebase.h>

/* Refuses an inference method that has no type reducer. */
FOS_API int fos_regression_check(const fos_logic *logic, fos_error *error);

/* Whether the method aggregates the terms that rules conclude. It then needs no reducer, but serves
 * no TSK rule and no search. */
FOS_API bool fos_regression_aggregates(const fos_logic *logic);

/* A rule that has fired, with its conclusion on the output's axis. */
typedef struct fos_conclusion {
    const float *firing; /* plane after plane */
    float weight;        /* from 0 to 1; it multiplies the firing */
    /* The constant. Or else, for each pair of planes, the two ends of a term's centroid; for a
     * type-1 set, just the first. */
    float ends[FOS_MAX_PLANES];
    size_t slope_count;
    const float *slopes;
    const float *const *inputs; /* a column for each slope */
} fos_conclusion;

/* Mendel's output processor: from fired rules to the type-reduced interval and the crisp output.
 * Searches and finished rule bases both use it. It serves one thread, and never allocates. */
typedef struct fos_processor fos_processor;

/* For `length` rows, a multiple of FOS_LANES. Borrows a checked `logic`. NULL if the arena fails.
 */
FOS_API fos_processor *fos_processor_new(const fos_logic *logic, size_t length, size_t max_rules,
                                         fos_arena *arena);

/* From now on it gives the sum of the constants times the firings, and no mean. A type-2 sum lies
 * in the middle of the interval that the firings' bounds allow. */
FOS_API void fos_processor_add_up(fos_processor *processor);

/* Either all the rules conclude terms, or none does. The columns are valid until the next call, and
 * are 0 where no rule fires. A reducer that has no interval gives the output as both ends. */
FOS_API fos_reduced fos_processor_run(fos_processor *processor, const fos_conclusion *rules,
                                      size_t count, bool are_terms);

typedef struct fos_slope {
    size_t rule, feature;
    double value;
} fos_slope;

typedef struct fos_range {
    double low, high;
} fos_range;

/* What a learner's rules conclude, in the features' and the target's own units. A rule's
 * `consequent` is the index of its constant, and its `gene` is its weight. */
typedef struct fos_consequents {
    fos_axis axis; /* of the output */
    const double *constants;
    size_t terms; /* for Mamdani: the constants ascend, and are the cores of so many terms */
    const fos_slope *slopes;
    size_t slope_count;
    const fos_range *ranges; /* of each feature: a slope sees no value beyond it */
    bool are_hazards;        /* then there are neither terms nor slopes */
} fos_consequents;

/* As fos_rulebase_new, on an evaluator whose table has a target. A default may be the only rule.
 * The partition of a feature that is in no condition has no terms. Measure the model next. */
FOS_API fos_model *fos_regression_new(fos_evaluator *evaluator, const fos_partition *partitions,
                                      const fos_rule *rules, size_t count,
                                      const fos_consequents *consequents, fos_error *error);

/* Takes from training rows what no rule says: the target's name and mean, each rule's share of the
 * firing, how the type-reduced interval's width follows the error, and non-singleton inputs'
 * widths. `squared_error` is optional, and gets the model's mean on those rows. */
FOS_API int fos_regression_measure(fos_model *model, const fos_table *training,
                                   double *squared_error, fos_error *error);

FOS_API fos_model *fos_regression_load(const fos_logic *logic, const json_t *state,
                                       fos_error *error);

/* Of each rule, without firings and inputs. NULL unless the model is from these functions. */
FOS_API const fos_conclusion *fos_regression_conclusions(const fos_model *model);

#endif
