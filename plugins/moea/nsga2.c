/* NSGA-II (Deb et al. 2002). Parents win binary tournaments. Parents and children are then sorted
 * into non-dominated fronts, each ordered by crowding distance,
 *
 *     d(i) = sum over objectives of (next value - previous value) / the front's range,
 *
 * and the better half survives. Fronts are found by binary search over points in lexicographic
 * order (ENS-BS, Zhang et al. 2015).
 *
 * Departures:
 * - Of solutions with equal objectives, only the newest is ranked. The other copies follow every
 *   distinct point, so they fill spare room and no more, and the search drifts along plateaus.
 * - The best end of an objective outranks its worst end, so the best is never lost. */
#include "population.h"

#include <math.h>

#define NONE SIZE_MAX

typedef struct settings {
    int evaluations, population;
} settings;

/* A solution's standing is a sort key of these numbers; less is better. */
enum { NEWER_COPIES, FRONT, MINUS_DISTANCE, STANDING };

typedef struct population {
    fos_population all;
    double *standings;      /* of each slot */
    size_t *front_last;     /* of each front: the slot added last */
    size_t *front_previous; /* of each slot: the one added to its front before it, or NONE */
} population;

static double *standing(const population *self, size_t slot)
{
    return self->standings + slot * STANDING;
}

/* `slot` comes after all of the front in lexicographic order, and equals none of it. */
static bool front_dominates(const population *self, size_t front, size_t slot)
{
    for (size_t at = self->front_last[front]; at != NONE; at = self->front_previous[at]) {
        if (fos_pool_compare(&self->all.pool, at, slot) == FOS_DOMINATES)
            return true;
        /* With two objectives, the last member is the best in the second, so it speaks for all. */
        if (self->all.pool.problem->objectives <= 2)
            break;
    }
    return false;
}

static size_t join_front(population *self, size_t slot, size_t *fronts)
{
    size_t low = 0, high = *fronts;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (front_dominates(self, middle, slot))
            low = middle + 1;
        else
            high = middle;
    }
    if (low == *fronts)
        self->front_last[(*fronts)++] = NONE;
    self->front_previous[slot] = self->front_last[low];
    self->front_last[low] = slot;
    return low;
}

/* Of equal solutions, the newest must be listed first. */
static void assign_fronts(population *self, size_t count)
{
    fos_order_by_keys(fos_pool_keys(&self->all.pool), self->all.slots, count, self->all.scratch);
    size_t fronts = 0, front = 0, copies = 0;
    for (size_t i = 0; i < count; i++) {
        size_t slot = self->all.slots[i];
        bool repeats =
            i && fos_pool_compare(&self->all.pool, self->all.slots[i - 1], slot) == FOS_EQUAL;
        copies = repeats ? copies + 1 : 0;
        front = repeats ? front : join_front(self, slot, &fronts);
        double *key = standing(self, slot);
        key[NEWER_COPIES] = (double)copies;
        key[FRONT] = (double)front;
        key[MINUS_DISTANCE] = 0;
    }
}

static double gap(const population *self, size_t k, size_t lower, size_t upper)
{
    return fos_pareto_gap(fos_pool_point(&self->all.pool, lower)[k],
                          fos_pool_point(&self->all.pool, upper)[k]);
}

static void order_by_crowding(population *self, size_t *front, size_t count)
{
    size_t objectives = self->all.pool.problem->objectives;
    for (size_t k = 0; k < objectives; k++) {
        fos_keys objective = {self->all.pool.objectives + k, objectives, 1};
        fos_order_by_keys(objective, front, count, self->all.scratch);
        double range = gap(self, k, front[0], front[count - 1]);
        if (range == 0)
            continue;
        standing(self, front[0])[MINUS_DISTANCE] = -INFINITY;
        /* No inner point can gather more than 1 an objective. */
        standing(self, front[count - 1])[MINUS_DISTANCE] -= (double)objectives + 1;
        for (size_t i = 1; i + 1 < count; i++)
            standing(self, front[i])[MINUS_DISTANCE] -=
                gap(self, k, front[i - 1], front[i + 1]) / range;
    }
    fos_keys distance = {self->standings + MINUS_DISTANCE, STANDING, 1};
    fos_order_by_keys(distance, front, count, self->all.scratch);
}

static bool share_front(const population *self, size_t first, size_t second)
{
    const double *a = standing(self, first), *b = standing(self, second);
    return a[NEWER_COPIES] == b[NEWER_COPIES] && a[FRONT] == b[FRONT];
}

/* Moves the survivors to the start, best first. */
static void rank(void *context)
{
    population *self = context;
    size_t *slots = self->all.slots, count = self->all.count;
    assign_fronts(self, count);
    fos_order_by_keys((fos_keys){self->standings, STANDING, FRONT + 1}, slots, count,
                      self->all.scratch);
    for (size_t start = 0, end = 0; start < count && start < self->all.size; start = end) {
        while (end < count && share_front(self, slots[start], slots[end]))
            end++;
        order_by_crowding(self, slots + start, end - start);
    }
}

static int search(const void *params, const fos_problem *problem, fos_random *random,
                  fos_arena *arena, fos_front *front, fos_error *error)
{
    const settings *wanted = params;
    size_t size = (size_t)wanted->population;
    if (fos_pareto_check_capacity("population", size, problem, error))
        return -1;
    population self = {.all = fos_population_take(problem, size, size, (size_t)wanted->evaluations,
                                                  random, arena)};
    fos_population *all = &self.all;
    self.standings = fos_arena_take(arena, all->room, STANDING * sizeof(double));
    self.front_last = FOS_TAKE(arena, size_t, all->room);
    self.front_previous = FOS_TAKE(arena, size_t, all->room);
    if (arena->failed)
        return fos_fail_memory(error);
    return fos_population_search(all, rank, &self, arena, front, error);
}

static const fos_param schema[] = {
    FOS_EVALUATIONS(settings),
    FOS_INTEGER(settings, population, 100, 2, 100000, "solutions that survive each generation"),
};

static const fos_moea api = {.search = search};

static const fos_plugin plugin = {
    FOS_MOEA(&api),
    .name = "nsga2",
    .summary = "NSGA-II: generations ranked by dominance and crowding distance",
    .methods =
        "NSGA-II {@Deb K, Pratap A, Agarwal S, Meyarivan T. A fast and elitist multiobjective "
        "genetic algorithm: NSGA-II. IEEE Transactions on Evolutionary Computation "
        "2002;6(2):182–197.} with a population of {population} for {evaluations} evaluations",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
