/* What searches share: dominance, storage for solutions, the budget, and the final front. */
#ifndef COMMON_PARETO_H
#define COMMON_PARETO_H

#include "order.h"

#include <foschia/moea.h>

/* The schema row of the budget. */
#define FOS_EVALUATIONS(owner)                                                                     \
    FOS_INTEGER(owner, evaluations, 50000, 1, 2000000000, "how many solutions are evaluated")

/* Bit 0: the first point is better in some objective. Bit 1: the second is. */
typedef enum fos_dominance {
    FOS_EQUAL,
    FOS_DOMINATES,
    FOS_DOMINATED,
    FOS_INCOMPARABLE
} fos_dominance;

static inline fos_dominance fos_pareto_compare(const double *first, const double *second,
                                               size_t objectives)
{
    unsigned better = 0, worse = 0;
    for (size_t k = 0; k < objectives; k++) {
        better |= first[k] < second[k];
        worse |= first[k] > second[k];
    }
    return (fos_dominance)(better | worse << 1);
}

/* Half the way from one value of an objective to another; unlike the whole, it cannot overflow. */
static inline double fos_pareto_gap(double from, double to)
{
    return to / 2 - from / 2;
}

/* Numbered slots, each for a genome and its objectives. Searches reorder slot numbers, so a
 * genome is copied only where it is held twice. */
typedef struct fos_pool {
    const fos_problem *problem;
    fos_random *random;
    size_t budget; /* evaluations left */
    unsigned char *genomes;
    double *objectives;
} fos_pool;

/* The caller tests `arena->failed`. */
fos_pool fos_pool_take(const fos_problem *problem, size_t slots, size_t budget, fos_random *random,
                       fos_arena *arena);

static inline double *fos_pool_point(const fos_pool *pool, size_t slot)
{
    return pool->objectives + slot * pool->problem->objectives;
}

static inline fos_keys fos_pool_keys(const fos_pool *pool)
{
    return (fos_keys){pool->objectives, pool->problem->objectives, pool->problem->objectives};
}

static inline fos_dominance fos_pool_compare(const fos_pool *pool, size_t first, size_t second)
{
    return fos_pareto_compare(fos_pool_point(pool, first), fos_pool_point(pool, second),
                              pool->problem->objectives);
}

/* Fills a slot with a new, evaluated solution. Some budget must be left. */
void fos_pool_create(fos_pool *pool, size_t slot);

/* Copies a solution to another slot. */
void fos_pool_copy(fos_pool *pool, size_t to, size_t from);

/* Draws two numbers below `count`, which differ unless it is 1. */
void fos_pool_draw_pair(fos_pool *pool, size_t count, size_t pair[2]);

/* Overwrites two slots with children. Returns how many of them the budget let it evaluate. */
size_t fos_pool_breed(fos_pool *pool, const size_t parents[2], const size_t children[2]);

/* Refuses room for fewer solutions than objectives, which could not keep the best of each. */
int fos_pareto_check_capacity(const char *parameter, size_t capacity, const fos_problem *problem,
                              fos_error *error);

/* Copies out the solutions in `slots` that no other dominates; of equals, the one listed first.
 * Overwrites `slots`. */
int fos_pool_front(const fos_pool *pool, size_t *slots, size_t count, fos_arena *arena,
                   fos_front *front, fos_error *error);

#endif
