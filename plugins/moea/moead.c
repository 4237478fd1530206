/* MOEA/D (Zhang and Li 2007). Each subproblem has weights w, and holds the best solution that it
 * has met by the Tchebycheff distance from the ideal point z*, which has the best value seen of
 * each objective:
 *
 *     g(x) = max over objectives of w (f(x) - z*) / (nadir - z*)
 *
 * The nadir has the population's worst values at the start of the generation, so the units of an
 * objective do not matter. With w = (1/4, 3/4), z* = (0, 10) and the nadir (1, 50), the point
 * (0.8, 20) has g = max(0.2, 0.1875). In turn, each subproblem takes two parents from those with
 * the nearest weights, and offers them the children. The result is an archive of the non-dominated
 * solutions among all that were evaluated.
 *
 * As in Li and Zhang (2009), the whole population sometimes stands in for the neighbourhood, and a
 * child replaces only a few solutions, so that it cannot take over.
 *
 * Departures:
 * - Both children of a pair are evaluated, since the problem makes two.
 * - A child wins a tie unless it is dominated. So a weight of 0 still prefers the better solution,
 *   and the search drifts along plateaus.
 * - The archive is bounded, and is thinned as in paes.c. */
#include "common/archive.h"
#include "decomposition.h"

typedef struct settings {
    int evaluations, population, neighbours, replacements, archive, divisions;
    double locality;
} settings;

typedef struct population {
    const settings *with;
    fos_archive archive; /* its spare slots hold the subproblems' solutions */
    fos_decomposition subproblems;
    size_t *everyone, *beaten;
} population;

typedef struct group {
    const size_t *members; /* subproblems */
    size_t count;
} group;

static size_t slot_of(const population *self, size_t subproblem)
{
    return fos_archive_spare(&self->archive) + subproblem;
}

static bool improves(const population *self, size_t subproblem, size_t child)
{
    const fos_pool *pool = &self->archive.pool;
    size_t held = slot_of(self, subproblem);
    double offered = fos_tchebycheff(&self->subproblems, subproblem, fos_pool_point(pool, child));
    double present = fos_tchebycheff(&self->subproblems, subproblem, fos_pool_point(pool, held));
    return offered < present ||
           (offered == present && fos_pool_compare(pool, child, held) != FOS_DOMINATED);
}

/* The child goes to a random few of the subproblems that it improves. */
static void replace(population *self, group among, size_t child)
{
    fos_pool *pool = &self->archive.pool;
    size_t count = 0;
    for (size_t i = 0; i < among.count; i++)
        if (improves(self, among.members[i], child))
            self->beaten[count++] = among.members[i];
    for (int done = 0; done < self->with->replacements && count > 0; done++) {
        size_t pick = fos_random_below(pool->random, count);
        fos_pool_copy(pool, slot_of(self, self->beaten[pick]), child);
        self->beaten[pick] = self->beaten[--count];
    }
}

static void breed(population *self, size_t subproblem)
{
    fos_archive *archive = &self->archive;
    fos_pool *pool = &archive->pool;
    fos_decomposition *all = &self->subproblems;
    group among = {self->everyone, all->count};
    if (fos_random_chance(pool->random, self->with->locality))
        among = (group){all->neighbours + subproblem * all->neighbourhood, all->neighbourhood};
    size_t parents[2];
    fos_pool_draw_pair(pool, among.count, parents);
    for (size_t i = 0; i < FOS_COUNT(parents); i++)
        parents[i] = slot_of(self, among.members[parents[i]]);
    const size_t children[] = {archive->slots[archive->count], archive->slots[archive->count + 1]};
    size_t born = fos_pool_breed(pool, parents, children);
    for (size_t i = 0; i < FOS_COUNT(children) && i < born; i++) {
        fos_decomposition_observe(all, fos_pool_point(pool, children[i]));
        replace(self, among, children[i]);
        fos_archive_offer(archive, children[i]);
    }
}

static void evolve(population *self)
{
    fos_archive *archive = &self->archive;
    fos_pool *pool = &archive->pool;
    size_t count = self->subproblems.count;
    for (size_t i = 0; i < count && pool->budget > 0; i++) {
        size_t founder = archive->slots[archive->count];
        fos_pool_create(pool, founder);
        fos_pool_copy(pool, slot_of(self, i), founder);
        fos_archive_offer(archive, founder);
    }
    while (pool->budget > 0) {
        fos_decomposition_survey(&self->subproblems, fos_pool_point(pool, slot_of(self, 0)));
        for (size_t i = 0; i < count && pool->budget > 0; i++)
            breed(self, i);
    }
}

static int search(const void *params, const fos_problem *problem, fos_random *random,
                  fos_arena *arena, fos_front *front, fos_error *error)
{
    const settings *with = params;
    population self = {.with = with};
    size_t count = (size_t)with->population, neighbours = (size_t)with->neighbours;
    if (fos_pareto_check_capacity("population", count, problem, error) ||
        fos_archive_open(&self.archive, problem, (size_t)with->archive, (size_t)with->divisions,
                         count, random, arena, error))
        return -1;
    self.archive.pool.budget = (size_t)with->evaluations;
    self.subproblems = fos_decomposition_take(
        problem->objectives, count, neighbours < count ? neighbours : count, random, arena);
    self.everyone = FOS_TAKE(arena, size_t, count);
    self.beaten = FOS_TAKE(arena, size_t, count);
    if (arena->failed)
        return fos_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        self.everyone[i] = i;
    evolve(&self);
    return fos_pool_front(&self.archive.pool, self.archive.slots, self.archive.count, arena, front,
                          error);
}

static const fos_param schema[] = {
    FOS_EVALUATIONS(settings),
    FOS_INTEGER(settings, population, 100, 2, 10000, "subproblems, each with one solution"),
    FOS_INTEGER(settings, neighbours, 20, 2, 1000,
                "the most subproblems in a neighbourhood, with its own"),
    FOS_NUMBER(settings, locality, 0.9, 0, 1,
               "chance of breeding within the neighbourhood, and not the whole population"),
    FOS_INTEGER(settings, replacements, 2, 1, 10000, "the most solutions that one child replaces"),
    FOS_ARCHIVE(settings),
};

static const fos_moea api = {.search = search};

static const fos_plugin plugin = {
    FOS_MOEA(&api),
    .name = "moead",
    .summary =
        "MOEA/D: a subproblem for each weighting of the objectives, bred with its neighbours",
    .methods =
        "MOEA/D {@Zhang Q, Li H. MOEA/D: a multiobjective evolutionary algorithm based on "
        "decomposition. IEEE Transactions on Evolutionary Computation 2007;11(6):712–731.|Li H, "
        "Zhang Q. Multiobjective optimization problems with complicated Pareto sets, MOEA/D and "
        "NSGA-II. IEEE Transactions on Evolutionary Computation 2009;13(2):284–302.} with "
        "{population} Tchebycheff subproblems on normalised objectives for {evaluations} "
        "evaluations",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
