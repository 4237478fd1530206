/* What one fit works with, and what it does to a whole genome. */
#ifndef COMPACT_WORKSPACE_H
#define COMPACT_WORKSPACE_H

#include "price.h"
#include "scout.h"

typedef struct workspace {
    fos_evaluator *evaluator;
    encoding code;
    judge judge;
    prices prices;
    scout scout;
    uint32_t classes[FOS_MAX_CLASSES]; /* those that have rows */
    size_t class_count;
    float *interest; /* of each row of the view */
} workspace;

/* `most` must allow one condition for each class. */
int workspace_open(workspace *self, fos_evaluator *evaluator, limits most, double parsimony,
                   fos_arena *arena, fos_error *error);

/* Lets the judge hear the genome's rules. */
const fos_fired *workspace_hear(workspace *self, const genome *of);

/* Improves the weight of one of the genome's rules. Votes must add up. */
void workspace_fit_weight(workspace *self, genome *of, coded_rule *rule);

#endif
