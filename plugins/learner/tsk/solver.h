/* Gives a genome its consequents on some rows, and scores it. */
#ifndef TSK_SOLVER_H
#define TSK_SOLVER_H

#include "genome.h"

#include "common/least_squares.h"

/* In standard units. */
typedef struct solution {
    uint64_t age; /* 0 until it is used */
    genome of;
    double constants[MOST_RULES]; /* of each rule, or for Mamdani of each term */
    size_t slope_count;           /* those that were worth their price */
    coded_slope kept[MOST_SLOPES];
    double slopes[MOST_SLOPES];
    double squared_error, objective;
    float *shares; /* a column for each rule: its part of the firing on each row */
    float *residual;
} solution;

/* A parent, and its two children, are mostly among the last that were solved. */
enum { REMEMBERED = 4 };

typedef struct solver {
    fos_evaluator *evaluator;
    const fos_view *view;
    const survey *known;
    limits most;
    double parsimony;
    double patients;    /* the rows, with those of one patient counting for less */
    size_t corrections; /* the most that a type-2 solution gets */
    float *inputs;      /* a standardised column for each feature */
    float *target;
    float *design; /* scratch, of at least one column */
    fos_processor *processor;
    squares fitted;
    decoded last; /* scratch */
    uint64_t clock;
    solution solutions[REMEMBERED];
} solver;

/* Borrows the evaluator and the survey, which may be of other rows. NULL when the arena fails. */
solver *solver_new(fos_evaluator *evaluator, const survey *known, limits most, double parsimony,
                   fos_arena *arena);

/* Valid until REMEMBERED - 1 other genomes have been solved. */
const solution *solver_solve(solver *self, const genome *of);

/* Writes the products of two columns, and returns them. */
float *multiplied(const float *first, const float *second, size_t length, float *to);

#endif
