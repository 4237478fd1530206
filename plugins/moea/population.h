/* The generations of an elitist search. The search itself only ranks: after founding and after each
 * breeding, it moves the survivors to the start of `slots`, best first. */
#ifndef MOEA_POPULATION_H
#define MOEA_POPULATION_H

#include "common/pareto.h"

typedef struct fos_population {
    fos_pool pool;
    size_t size;   /* the most that survive a generation */
    size_t brood;  /* founders, and children of each generation */
    size_t room;   /* slots in all */
    size_t count;  /* the solutions that are to be ranked; of equal ones, the newest is first */
    size_t *slots; /* theirs, then the free ones */
    size_t *scratch;
} fos_population;

/* The caller tests `arena->failed`. */
fos_population fos_population_take(const fos_problem *problem, size_t size, size_t brood,
                                   size_t budget, fos_random *random, fos_arena *arena);

void fos_population_found(fos_population *self);

/* Adds children to the survivors. Each parent is the best ranked of `tournament` random ones. */
void fos_population_breed(fos_population *self, size_t tournament);

/* Lists the distinct points in lexicographic order, each by its newest solution, and then the
 * copies. Returns how many are distinct. */
size_t fos_population_sort(fos_population *self);

/* Spends the budget on generations with binary tournaments, and returns the last one's front. */
int fos_population_search(fos_population *self, void (*rank)(void *context), void *context,
                          fos_arena *arena, fos_front *front, fos_error *error);

#endif
