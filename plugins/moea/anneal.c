/* Simulated annealing of the first objective, which leaves a front behind.
 *
 * The chain holds one solution. It takes the better of two children if that is worse by no more
 * than -T ln u, for a uniform u. Ties are settled by the other objectives in order. A warm-up finds
 * the temperature T at which a set share of worse children is taken, so the objective's unit and
 * origin do not matter. T then falls geometrically.
 *
 * Every child is offered to an archive of non-dominated solutions. The last evaluations improve
 * it: the frozen chain descends each other objective in turn, which carries the front to its ends,
 * and then the archive's members breed as in PAES. */
#include "common/archive.h"

#include <math.h>

/* The warm-up's share of the chain's evaluations. */
#define WARM_UP 0.1
/* About how far the warm-up can move ln T. */
#define ADAPTATION 40.0
/* The share of the front's evaluations that the descents may spend without a gain. */
#define PATIENCE 0.3

enum { USUAL_EFFORT = 50000 };

typedef struct settings {
    int evaluations, archive, divisions;
    double acceptance, cooling, front_share;
} settings;

typedef struct chain {
    fos_archive archive;
    size_t current; /* a slot of the archive's pool */
    size_t goal;    /* the objective that it minimises */
    double temperature;
} chain;

/* How much worse a solution is than its rival, in the goal. */
static double rise(const chain *self, size_t slot, size_t rival)
{
    const fos_pool *pool = &self->archive.pool;
    return fos_pool_point(pool, slot)[self->goal] - fos_pool_point(pool, rival)[self->goal];
}

static bool is_worse(const chain *self, size_t slot, size_t rival)
{
    const fos_pool *pool = &self->archive.pool;
    const double *first = fos_pool_point(pool, slot), *second = fos_pool_point(pool, rival);
    size_t k = self->goal;
    for (size_t next = 0; next < pool->problem->objectives && first[k] == second[k]; next++)
        k = next;
    return first[k] > second[k];
}

static void move_to(chain *self, size_t slot)
{
    fos_pool_copy(&self->archive.pool, self->current, slot);
}

typedef struct step_result {
    double rise;
    bool taken;
} step_result;

static step_result step(chain *self)
{
    fos_archive *archive = &self->archive;
    fos_pool *pool = &archive->pool;
    const size_t parents[] = {self->current, self->current};
    const size_t children[] = {archive->slots[archive->count], archive->slots[archive->count + 1]};
    bool twins = fos_pool_breed(pool, parents, children) == 2;
    fos_archive_offer(archive, children[0]);
    if (twins)
        fos_archive_offer(archive, children[1]);

    size_t better = children[twins && is_worse(self, children[0], children[1])];
    step_result made = {rise(self, better, self->current), !is_worse(self, better, self->current)};
    if (made.rise > 0)
        made.taken = made.rise < -self->temperature * log(1 - fos_random_unit(pool->random));
    if (made.taken)
        move_to(self, better);
    return made;
}

/* Each worse child that is taken lowers T, and each that is refused raises it. */
static void warm_up(chain *self, size_t evaluations, double acceptance)
{
    double rate = 2 * ADAPTATION / sqrt(acceptance) / (double)(evaluations + 100);
    for (self->archive.pool.budget = evaluations; self->archive.pool.budget > 0;) {
        step_result last = step(self);
        if (last.rise <= 0 || isinf(last.rise))
            continue;
        if (self->temperature == 0)
            self->temperature = acceptance * last.rise;
        self->temperature *= exp(rate * (acceptance - last.taken));
    }
}

static void cool(chain *self, size_t evaluations, double cooling)
{
    double factor = pow(cooling, -2 / (double)(evaluations + 1));
    for (self->archive.pool.budget = evaluations; self->archive.pool.budget > 0;) {
        step(self);
        self->temperature *= factor;
    }
}

static void descend(chain *self, size_t goal, double patience)
{
    const size_t *budget = &self->archive.pool.budget;
    self->goal = goal;
    self->temperature = 0;
    for (size_t at_gain = *budget; *budget > 0 && (double)(at_gain - *budget) < patience;)
        if (step(self).rise < 0)
            at_gain = *budget;
}

static int search(const void *params, const fos_problem *problem, fos_random *random,
                  fos_arena *arena, fos_front *front, fos_error *error)
{
    const settings *wanted = params;
    chain self = {.temperature = 0};
    fos_archive *archive = &self.archive;
    if (fos_archive_open(archive, problem, (size_t)wanted->archive, (size_t)wanted->divisions, 1,
                         random, arena, error))
        return -1;
    size_t effort = problem->effort ? problem->effort : USUAL_EFFORT;
    archive->pool.budget = wanted->evaluations ? (size_t)wanted->evaluations : effort;
    self.current = fos_archive_spare(archive);
    fos_pool_create(&archive->pool, archive->slots[0]);
    move_to(&self, archive->slots[0]);
    fos_archive_offer(archive, archive->slots[0]);

    size_t for_front = (size_t)(wanted->front_share * (double)archive->pool.budget);
    size_t for_chain = archive->pool.budget - for_front;
    size_t for_warm_up = (size_t)(WARM_UP * (double)for_chain);
    warm_up(&self, for_warm_up, wanted->acceptance);
    cool(&self, for_chain - for_warm_up, wanted->cooling);

    archive->pool.budget = for_front;
    for (size_t k = 1; k < problem->objectives; k++)
        descend(&self, k, PATIENCE * (double)for_front / (double)(problem->objectives - 1));
    while (archive->pool.budget > 0)
        fos_archive_breed(archive);
    return fos_pool_front(&archive->pool, archive->slots, archive->count, arena, front, error);
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, evaluations, 0, 0, 2000000000,
                "how many solutions are evaluated; 0 for what the learner suggests, or else 50000"),
    FOS_NUMBER(settings, acceptance, 0.4, 0.001, 0.9,
               "the share of worse children that are taken before the cooling starts"),
    FOS_NUMBER(settings, cooling, 15, 1, 1e9, "the first temperature over the last"),
    FOS_NUMBER(settings, front_share, 0.2, 0, 1,
               "the share of the evaluations that improve the front, after the cooling"),
    FOS_ARCHIVE(settings),
};

static const fos_moea api = {.search = search};

static const fos_plugin plugin = {
    FOS_MOEA(&api),
    .name = "anneal",
    .summary = "Simulated annealing of the first objective, with an archive for the front",
    .methods = "simulated annealing {@Kirkpatrick S, Gelatt CD, Vecchi MP. Optimization by "
               "simulated annealing. Science 1983;220(4598):671–680.}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
