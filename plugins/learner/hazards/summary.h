/* Chooses the few rules whose sum is closest to the ensemble's risk. */
#ifndef HAZARDS_SUMMARY_H
#define HAZARDS_SUMMARY_H

#include "ensemble.h"

#include "common/least_squares.h"

enum { MOST_CONDITIONS = 64, LONGEST_RULE = 2 };

typedef struct clause {
    ramp on;
    bool is_falling; /* it is 1 less the ramp */
} clause;

/* A feature has one ramp in all the rules, or two of which one starts where the other ends. */
typedef struct chosen_rule {
    size_t length;
    clause clauses[LONGEST_RULE];
} chosen_rule;

typedef struct limits {
    size_t rules, conditions, length;
    size_t ramps; /* of a feature */
    double parsimony;
} limits;

/* Least squares of the ensemble's risk on the rules' firings, on the cohort's first rows. */
typedef struct summary {
    const cohort *on;
    size_t rows, length, count;
    double patients; /* the weight of those rows */
    chosen_rule rules[MOST_CONDITIONS];
    float *firings; /* a column for each rule, and one more; see summary_prepare */
    float *risks;
    squares fitted;
} summary;

/* Its memory is the arena's. NULL if that fails. */
summary *summary_of(const cohort *on, const ensemble *of, limits most, fos_arena *arena);

/* Centres and weighs a column, as those of `firings` must be. */
void summary_prepare(const summary *self, float *column);

/* Fits the rules to `firings` as they are now. */
void summary_fit(summary *self);

#endif
