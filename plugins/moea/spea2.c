/* SPEA2 (Zitzler, Laumanns and Thiele 2001). Members of an archive win binary tournaments and
 * breed. Among the archive and the children, n in all, a solution's fitness is R + D, and less is
 * better:
 *
 *     strength     S(i) = how many solutions i dominates
 *     raw fitness  R(i) = the sum of S(j) over the j that dominate i
 *     density      D(i) = 1 / (the distance to its k-th nearest neighbour + 2), k = floor(sqrt(n))
 *
 * So (0, 0), (1, 1) and (2, 2) have the raw fitness 0, 2 and 3. The fittest are the next archive.
 * If the non-dominated ones overfill it, the one nearest to another is dropped, again and again,
 * with ties settled by the second nearest neighbour, then the third, and so on.
 *
 * Departures:
 * - Distances are in units of each objective's range: over all n for density, and over the
 *   non-dominated for truncation. So the units of an objective do not matter.
 * - Of solutions with equal objectives, only the newest is ranked, as in nsga2.c.
 * - The best solution of each objective is never dropped. */
#include "population.h"
#include "strength.h"

typedef struct settings {
    int evaluations, population, archive;
} settings;

typedef struct population {
    fos_population all;
    fos_strength strength;
} population;

static void rank(void *context)
{
    population *self = context;
    size_t distinct = fos_population_sort(&self->all);
    fos_strength_select(&self->strength, fos_pool_keys(&self->all.pool), self->all.slots, distinct,
                        self->all.size);
}

static int search(const void *params, const fos_problem *problem, fos_random *random,
                  fos_arena *arena, fos_front *front, fos_error *error)
{
    const settings *wanted = params;
    size_t archive = (size_t)wanted->archive;
    if (fos_pareto_check_capacity("archive", archive, problem, error))
        return -1;
    population self = {.all = fos_population_take(problem, archive, (size_t)wanted->population,
                                                  (size_t)wanted->evaluations, random, arena)};
    self.strength = fos_strength_take(self.all.room, problem->objectives, arena);
    if (arena->failed)
        return fos_fail_memory(error);
    return fos_population_search(&self.all, rank, &self, arena, front, error);
}

static const fos_param schema[] = {
    FOS_EVALUATIONS(settings),
    FOS_INTEGER(settings, population, 100, 2, 10000, "children bred in each generation"),
    FOS_INTEGER(settings, archive, 100, 2, 10000, "solutions that survive each generation"),
};

static const fos_moea api = {.search = search};

static const fos_plugin plugin = {
    FOS_MOEA(&api),
    .name = "spea2",
    .summary = "SPEA2: generations ranked by the strength of their dominators, and by density",
    .methods = "SPEA2 {@Zitzler E, Laumanns M, Thiele L. SPEA2: improving the strength Pareto "
               "evolutionary algorithm. TIK-Report 103. ETH Zurich; 2001.} on normalised "
               "objectives, with a population of {population} and an archive of {archive} for "
               "{evaluations} evaluations",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
