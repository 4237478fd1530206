/* A genetic algorithm. In each generation, winners of tournaments breed as many children as there
 * are parents, and the better half of all survives, so the best is never lost. Objectives are
 * compared in order. A run evaluates population x (generations + 1) solutions.
 *
 * Of solutions with equal objectives, the newest ranks first and the others follow every distinct
 * one. So copies of the leader cannot take over, and the search drifts along plateaus.
 *
 * Vectors are varied by common/variation.h, and other genomes by the problem's own operators. */
#include "common/variation.h"
#include "population.h"

#include <foschia/caller.h>

typedef struct settings {
    int generations, population, tournament, patience;
    double min_gain, crossover, cut, blend, crossover_index, mutation, mutation_index;
} settings;

/* Stands in for a vector problem, with this search's operators in place of its `vary`. */
typedef struct stand_in {
    const fos_problem *problem;
    fos_variation variation;
} stand_in;

static void create(void *context, fos_random *random, void *genome)
{
    const fos_problem *problem = ((stand_in *)context)->problem;
    problem->create(problem->context, random, genome);
}

static void vary(void *context, fos_random *random, const void *first_parent,
                 const void *second_parent, void *first_child, void *second_child)
{
    const stand_in *self = context;
    fos_vary_vectors(&self->variation, self->problem->vector_length, random,
                     (const float *const[]){first_parent, second_parent},
                     (float *const[]){first_child, second_child});
}

static void evaluate(void *context, const void *genome, double *objectives)
{
    const fos_problem *problem = ((stand_in *)context)->problem;
    problem->evaluate(problem->context, genome, objectives);
}

static void evolve(fos_population *self, const settings *with)
{
    fos_population_found(self);
    fos_population_sort(self);
    double record = *fos_pool_point(&self->pool, self->slots[0]);
    for (int generation = 0, idle = 0; generation < with->generations; generation++) {
        if (fos_is_interrupted())
            return;
        self->pool.budget = self->brood;
        fos_population_breed(self, (size_t)with->tournament);
        fos_population_sort(self);
        double best = *fos_pool_point(&self->pool, self->slots[0]);
        if (record - best > with->min_gain) {
            record = best;
            idle = 0;
        } else if (++idle == with->patience) {
            return;
        }
    }
}

static int search(const void *params, const fos_problem *problem, fos_random *random,
                  fos_arena *arena, fos_front *front, fos_error *error)
{
    const settings *with = params;
    stand_in context = {problem,
                        {with->crossover, with->cut, with->blend, with->crossover_index,
                         with->mutation, with->mutation_index}};
    fos_problem vectors = *problem;
    vectors.context = &context;
    vectors.create = create;
    vectors.vary = vary;
    vectors.evaluate = evaluate;

    size_t size = (size_t)with->population;
    fos_population self = fos_population_take(problem->vector_length ? &vectors : problem, size,
                                              size, size, random, arena);
    if (arena->failed)
        return fos_fail_memory(error);
    evolve(&self, with);
    return fos_pool_front(&self.pool, self.slots, 1, arena, front, error);
}

/* One more level of macro, so that the default is expanded before it is spelt. */
#define VECTOR_ROW(field, usual, most, about)                                                      \
    FOS_NUMBER(settings, field, usual, 0, most, "for vectors: " about)

static const fos_param schema[] = {
    FOS_INTEGER(settings, generations, 50, 0, 100000000, "generations bred after the founders"),
    FOS_INTEGER(settings, population, 30, 2, 100000, "solutions that survive each generation"),
    FOS_INTEGER(settings, tournament, 3, 1, 1000, "solutions that compete to be each parent"),
    FOS_INTEGER(settings, patience, 0, 0, 100000000,
                "stop after this many generations without a gain; 0 never stops early"),
    FOS_NUMBER(settings, min_gain, 0.0001, 0, 1e9,
               "for `patience`, a gain in the first objective must exceed this"),
    VECTOR_ROW(crossover, FOS_USUAL_CROSSOVER, 1, "chance that two parents are crossed"),
    VECTOR_ROW(cut, FOS_USUAL_CUT, 1, "chance at each gene that crossed children trade parents"),
    VECTOR_ROW(blend, FOS_USUAL_BLEND, 1, "chance that SBX blends each gene of crossed children"),
    VECTOR_ROW(crossover_index, FOS_USUAL_CROSSOVER_INDEX, 1000,
               "the higher, the closer SBX stays to the parents"),
    VECTOR_ROW(mutation, FOS_USUAL_MUTATION, 1, "chance that each gene mutates"),
    VECTOR_ROW(mutation_index, FOS_USUAL_MUTATION_INDEX, 1000,
               "the higher, the shorter the steps of polynomial mutation"),
};

static const fos_moea api = {.search = search, .finds_one = true};

static const fos_plugin plugin = {
    FOS_MOEA(&api),
    .name = "ga",
    .summary = "An elitist genetic algorithm that finds one solution",
    .methods = "a genetic algorithm {@Goldberg DE. Genetic Algorithms in Search, Optimization, and "
               "Machine Learning. Addison-Wesley, 1989.} with a population of {population} for "
               "{generations} generations",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
