/* A point dominates another if it is no worse in any objective and better in one: (1, 2) dominates
 * (1, 3), and is incomparable with (2, 1). In lexicographic order, only an earlier point can
 * dominate a later one (Kung, Luccio and Preparata 1975). */
#include "pareto.h"

#include <foschia/caller.h>

#include <stdio.h>
#include <string.h>

fos_pool fos_pool_take(const fos_problem *problem, size_t slots, size_t budget, fos_random *random,
                       fos_arena *arena)
{
    fos_pool pool = {.problem = problem, .random = random, .budget = budget};
    pool.genomes = fos_arena_take(arena, slots, problem->genome_size);
    pool.objectives = fos_arena_take(arena, slots, problem->objectives * sizeof(double));
    return pool;
}

static void *genome(const fos_pool *pool, size_t slot)
{
    return pool->genomes + slot * pool->problem->genome_size;
}

static void evaluate(fos_pool *pool, size_t slot)
{
    pool->problem->evaluate(pool->problem->context, genome(pool, slot), fos_pool_point(pool, slot));
    pool->budget = fos_is_interrupted() ? 0 : pool->budget - 1;
}

void fos_pool_create(fos_pool *pool, size_t slot)
{
    pool->problem->create(pool->problem->context, pool->random, genome(pool, slot));
    evaluate(pool, slot);
}

static void transfer(fos_pool *into, size_t to, const fos_pool *pool, size_t from)
{
    memcpy(genome(into, to), genome(pool, from), pool->problem->genome_size);
    memcpy(fos_pool_point(into, to), fos_pool_point(pool, from),
           pool->problem->objectives * sizeof(double));
}

void fos_pool_copy(fos_pool *pool, size_t to, size_t from)
{
    transfer(pool, to, pool, from);
}

void fos_pool_draw_pair(fos_pool *pool, size_t count, size_t pair[2])
{
    pair[0] = pair[1] = fos_random_below(pool->random, count);
    if (count > 1) {
        pair[1] = fos_random_below(pool->random, count - 1);
        pair[1] += pair[1] >= pair[0];
    }
}

size_t fos_pool_breed(fos_pool *pool, const size_t parents[2], const size_t children[2])
{
    pool->problem->vary(pool->problem->context, pool->random, genome(pool, parents[0]),
                        genome(pool, parents[1]), genome(pool, children[0]),
                        genome(pool, children[1]));
    size_t born = 0;
    while (born < 2 && pool->budget > 0)
        evaluate(pool, children[born++]);
    return born;
}

int fos_pareto_check_capacity(const char *parameter, size_t capacity, const fos_problem *problem,
                              fos_error *error)
{
    if (capacity >= problem->objectives)
        return 0;
    fos_error_set(error, "%s must be at least %zu, the number of objectives, not %zu", parameter,
                  problem->objectives, capacity);
    snprintf(error->parameter, sizeof error->parameter, "%s", parameter);
    return -1;
}

int fos_pool_front(const fos_pool *pool, size_t *slots, size_t count, fos_arena *arena,
                   fos_front *front, fos_error *error)
{
    if (fos_check_interrupt(error))
        return -1;
    size_t *scratch = FOS_TAKE(arena, size_t, count);
    if (!scratch)
        return fos_fail_memory(error);
    fos_order_by_keys(fos_pool_keys(pool), slots, count, scratch);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        size_t rival = 0;
        while (rival < kept && fos_pool_compare(pool, slots[rival], slots[i]) == FOS_INCOMPARABLE)
            rival++;
        if (rival == kept)
            slots[kept++] = slots[i];
    }

    fos_pool copy = fos_pool_take(pool->problem, kept, 0, NULL, arena);
    if (!copy.genomes || !copy.objectives)
        return fos_fail_memory(error);
    for (size_t i = 0; i < kept; i++)
        transfer(&copy, i, pool, slots[i]);
    *front = (fos_front){kept, copy.genomes, copy.objectives};
    return 0;
}
