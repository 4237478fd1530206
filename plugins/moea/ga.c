/* A genetic algorithm. In each generation, winners of tournaments breed as many children as there
 * are parents, and the better half of all survives, so the best is never lost. Objectives are
 * compared in order. A run evaluates population x (generations + 1) solutions.
 *
 * Of solutions with equal objectives, the newest ranks first and the others follow every distinct
 * one. So copies of the leader cannot take over, and the search drifts along plateaus.
 *
 * Vectors are varied by common/variation.h, and other genomes by the problem's own operators. */
#include "common/pareto.h"
#include "common/variation.h"

#include <string.h>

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

typedef struct population {
    fos_pool pool;
    size_t size, tournament;
    size_t *slots; /* the survivors', best first, then the free ones */
    size_t *scratch;
} population;

/* Of equal solutions, the newest must be listed first. */
static void rank(population *self, size_t count)
{
    size_t *slots = self->slots, distinct = 1, copies = 0;
    fos_order_by_keys(fos_pool_keys(&self->pool), slots, count, self->scratch);
    for (size_t i = 1; i < count; i++) {
        if (fos_pool_compare(&self->pool, slots[distinct - 1], slots[i]) == FOS_EQUAL)
            self->scratch[copies++] = slots[i];
        else
            slots[distinct++] = slots[i];
    }
    memcpy(slots + distinct, self->scratch, copies * sizeof *slots);
}

static size_t hold_tournament(const population *self)
{
    size_t best = self->size;
    for (size_t i = 0; i < self->tournament; i++) {
        size_t rival = fos_random_below(self->pool.random, self->size);
        best = rival < best ? rival : best;
    }
    return self->slots[best];
}

static void next_generation(population *self)
{
    size_t *children = self->slots + self->size;
    self->pool.budget = self->size;
    for (size_t born = 0; born < self->size;) {
        size_t parents[2]; /* assigned in turn: C leaves an initialiser's order open */
        parents[0] = hold_tournament(self);
        parents[1] = hold_tournament(self);
        born += fos_pool_breed(&self->pool, parents, children + born);
    }
    /* Children go first, to win their ties. */
    for (size_t i = 0; i < self->size; i++) {
        size_t parent = self->slots[i];
        self->slots[i] = children[i];
        children[i] = parent;
    }
    rank(self, 2 * self->size);
}

static void evolve(population *self, const settings *with)
{
    for (size_t i = 0; i < self->size; i++)
        fos_pool_create(&self->pool, i);
    rank(self, self->size);
    double record = *fos_pool_point(&self->pool, self->slots[0]);
    for (int generation = 0, idle = 0; generation < with->generations; generation++) {
        next_generation(self);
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

    population self = {.size = (size_t)with->population, .tournament = (size_t)with->tournament};
    size_t slots = 2 * self.size + 1; /* children come in pairs, and the size may be odd */
    self.pool =
        fos_pool_take(problem->vector_length ? &vectors : problem, slots, self.size, random, arena);
    self.slots = FOS_TAKE(arena, size_t, slots);
    self.scratch = FOS_TAKE(arena, size_t, slots);
    if (arena->failed)
        return fos_fail_memory(error);
    for (size_t i = 0; i < slots; i++)
        self.slots[i] = i;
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
    .methods =
        "a genetic algorithm with a population of {population} for {generations} generations",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
