/* Kind "fitness": scores a rule base from how it classifies the training rows, and its size. */
#ifndef FOSCHIA_FITNESS_H
#define FOSCHIA_FITNESS_H

#include <foschia/metrics.h>
#include <foschia/plugin.h>

#define FOS_FITNESS(table) .kind = "fitness", .version = FOS_FITNESS_VERSION, .api = (table)

/* Each is at least 1. */
typedef struct fos_rule_counts {
    size_t rules, conditions;          /* of this rule base */
    size_t max_rules, max_antecedents; /* what the learner allows; the second, in one rule */
} fos_rule_counts;

/* Threads may call these at once, each with a state of its own. */
typedef struct fos_fitness {
    /* Optional. Makes the state of one fit, which may borrow the parameters and the names. Any
     * randomness in the scores must come from `seed`. */
    void *(*open)(const void *params, fos_names classes, uint64_t seed, fos_error *error);
    /* Writes a finite number; more is fitter. A failure ends the fit. `state` is NULL without
     * `open`. */
    int (*score)(const void *params, void *state, const fos_tally *tally,
                 const fos_rule_counts *counts, double *fitness, fos_error *error);
    /* Needed with `open`. */
    void (*close)(void *state);
} fos_fitness;

#endif
