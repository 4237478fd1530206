/* How badly a rule base does on the training rows. */
#ifndef COMPACT_LOSS_H
#define COMPACT_LOSS_H

#include <foschia/rules.h>

/* The arrays have a number for each row of the evaluator's view. */
typedef struct judge {
    fos_evaluator *evaluator;
    const fos_view *view;
    size_t patients;
    float *say;    /* how much the row counts; they sum to 1 */
    float *own;    /* its class's score */
    float *rival;  /* the best score of another class */
    float *losses; /* its part of the last loss */
} judge;

/* The caller tests `arena->failed`. */
judge judge_new(fos_evaluator *evaluator, fos_arena *arena);

/* The weighted mean over the rows. The fired rules stay valid. */
double judge_loss(judge *self, const fos_fired *rules, size_t count);

#endif
