/* Makes and varies genomes. Every genome keeps within the encoding's limits. */
#ifndef COMPACT_MOVES_H
#define COMPACT_MOVES_H

#include "loss.h"
#include "scout.h"

typedef struct workspace {
    fos_evaluator *evaluator;
    encoding code;
    judge judge;
    scout scout;
    uint32_t classes[FOS_MAX_CLASSES]; /* those that have rows */
    size_t class_count;
    float *interest; /* of each row of the view */
    genome *judged;  /* the last parent whose losses were needed */
    float *hardness; /* those losses */
} workspace;

/* `most` must allow one condition for each class. */
int workspace_open(workspace *self, fos_evaluator *evaluator, limits most, fos_arena *arena,
                   fos_error *error);

/* A rule of one condition for each class. */
void moves_create(workspace *self, fos_random *random, genome *made);

/* Writes `parent` with one change, which is sometimes to take the mate's rules for one class. */
void moves_vary(workspace *self, fos_random *random, const genome *parent, const genome *mate,
                genome *child);

#endif
