/* Problems with known fronts, which watch what a search does with them. */
#ifndef CONFORMANCE_PROBLEMS_H
#define CONFORMANCE_PROBLEMS_H

#include "subject.h"

#include <foschia/moea.h>

enum { GENES = 12, MAX_OBJECTIVES = 30 };

typedef struct genome {
    float genes[GENES]; /* in [0, 1] */
    size_t generation;  /* how many ancestors it has in a line; not part of a vector */
} genome;

typedef void scorer(const float *genes, size_t objectives, double *point);

/* Zitzler, Deb and Thiele (2000). The fronts are 1 - sqrt(x), convex, and 1 - x^2, concave. */
scorer score_zdt1, score_zdt2;
double zdt_distance(const float *genes);

/* Leading ones, trailing zeros (Laumanns et al. 2004), negated: GENES + 1 points sum to -GENES. */
scorer score_lotz;

/* Objective k is the squared distance to the k-th of several targets, rounded to make ties. */
scorer score_targets;

typedef struct quest {
    size_t objectives;
    scorer *score;
    bool is_vector;

    size_t budget; /* what the search was allowed; 0 if it has no such parameter */
    size_t evaluations;
    uint64_t trail;                /* a hash of the genomes that were evaluated, in order */
    double best[MAX_OBJECTIVES];   /* of each objective on its own */
    double leader[MAX_OBJECTIVES]; /* the best point, with objectives compared in order */
    fos_front front;
} quest;

/* 0 if the search has no such parameter. */
size_t population_of(const subject *on);

/* Searches with about `budget` evaluations, and holds the front to the rules of moea.h. */
int quest_try(subject *on, quest *run, size_t budget);
void quest_solve(subject *on, quest *run, size_t budget);

/* Whether the front holds the best value that was evaluated of each objective. */
bool quest_kept_the_ends(const quest *run);

const genome *quest_solution(const quest *run, size_t index);

#endif
