/* MOEA/D's subproblems: their weights, their neighbourhoods, and what each minimises. */
#ifndef MOEA_DECOMPOSITION_H
#define MOEA_DECOMPOSITION_H

#include "common/pareto.h"

typedef struct fos_decomposition {
    size_t objectives, count, neighbourhood;
    double *weights;    /* subproblem after subproblem; each one's sum to 1 */
    size_t *neighbours; /* of each subproblem: itself, then those with the nearest weights */
    double *ideal;      /* the best value seen of each objective */
    double *nadir;      /* the worst in the population */
} fos_decomposition;

/* `count` is at least `objectives`, and at least `neighbourhood`. The weights are the finest
 * simplex lattice that fits, and random ones for the rest. The caller tests `arena->failed`. */
fos_decomposition fos_decomposition_take(size_t objectives, size_t count, size_t neighbourhood,
                                         fos_random *random, fos_arena *arena);

/* Takes the nadir from a population's `count` points, and lets them improve the ideal. */
void fos_decomposition_survey(fos_decomposition *self, const double *points);

/* Lets a new point improve the ideal, and give a range to an objective that has none. */
void fos_decomposition_observe(fos_decomposition *self, const double *point);

/* The weighted Tchebycheff distance from the ideal to a point that was surveyed or observed. */
double fos_tchebycheff(const fos_decomposition *self, size_t subproblem, const double *point);

#endif
