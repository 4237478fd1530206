/* Finds a rule base's training error, and spares a large table the many that are hopeless. */
#ifndef RCS_RACE_H
#define RCS_RACE_H

#include "common/thinning.h"

#include <foschia/rules.h>

enum { MOST_HEATS = 8 };

/* The errors of one rule base: on each heat's sample, and then on all rows. */
typedef struct record {
    double errors[MOST_HEATS + 1];
} record;

typedef struct heat {
    sample rows;
    fos_evaluator *evaluator;
} heat;

typedef struct race {
    fos_evaluator *whole;   /* borrowed */
    heat heats[MOST_HEATS]; /* from the smallest sample */
    size_t count, most_complexity;
    record *records; /* for each complexity: of the most accurate rule base that has no more */
} race;

/* A table or a sample of more than `most_rows` gets a heat before it. Without a heat, `random` is
 * not used. Close the race after a failure too. */
int race_open(race *self, fos_evaluator *whole, const json_t *class_weights, size_t max_rules,
              size_t most_rows, fos_random *random, fos_arena *arena, fos_error *error);
void race_close(race *self);

/* The share of the evaluator's rows, by weight, that the rules get wrong. */
double error_on(fos_evaluator *evaluator, const fos_rule *rules, size_t count);

/* The error on all rows, or an estimate that is above the error of an earlier rule base of no more
 * complexity. The complexity is at most the number of conditions. */
double race_error(race *self, const fos_rule *rules, size_t count, size_t complexity);

#endif
