/* What moea.h promises. quest_solve holds every front to its rules. */
#include "problems.h"
#include "suite.h"

#include <math.h>
#include <string.h>
#include <time.h>

static bool finds_one(const subject *on)
{
    return ((const fos_moea *)on->api)->finds_one;
}

static quest solved(subject *on, scorer *score, size_t objectives, size_t budget)
{
    quest run = {.objectives = objectives, .score = score};
    quest_solve(on, &run, budget);
    return run;
}

/* With `may_refuse`, it need not take a tiny budget, or other than two objectives. */
static void for_each_size(subject *on, bool may_refuse,
                          void (*check)(const subject *, const quest *))
{
    const size_t budgets[] = {1, 2, 3, 99, 100, 101, 1501}, counts[] = {1, 2, 3, MAX_OBJECTIVES};
    for (size_t i = 0; i < FOS_COUNT(budgets) * FOS_COUNT(counts); i++) {
        subject round = subject_round(on, i);
        quest run = {.objectives = counts[i % FOS_COUNT(counts)], .score = score_targets};
        int status = quest_try(&round, &run, budgets[i / FOS_COUNT(counts)]);
        MUST_SUCCEED(status && (!may_refuse || (run.objectives == 2 && run.budget > 1000)),
                     &round.error);
        if (status)
            subject_must_refuse(&round, true, "a problem");
        else
            check(on, &run);
        subject_close(&round);
    }
}

static void check_within(const subject *on, const quest *run)
{
    (void)on;
    MUST(run->evaluations > 0, "it evaluated nothing");
}

static void returns_a_front(subject *on)
{
    for_each_size(on, true, check_within);
}

/* Searches are compared at equal budgets. It may finish the generation in hand. */
static void stops_at_its_budget(subject *on)
{
    const size_t budgets[] = {300, 2000};
    for (size_t i = 0; i < FOS_COUNT(budgets); i++) {
        quest run = solved(on, score_zdt1, 2, budgets[i]);
        if (!run.budget)
            excused("it takes neither `evaluations`, nor `generations` and `population`");
        MUST(run.evaluations <= run.budget + population_of(on), "it made %zu evaluations of %zu",
             run.evaluations, run.budget);
    }
}

static void check_spent(const subject *on, const quest *run)
{
    (void)on;
    MUST(!run->budget || run->evaluations == run->budget, "it made %zu evaluations of %zu",
         run->evaluations, run->budget);
}

static void spends_its_budget(subject *on)
{
    for_each_size(on, false, check_spent);
}

static void check_ends(const subject *on, const quest *run)
{
    MUST(finds_one(on) || quest_kept_the_ends(run),
         "the front lacks the best value that was seen of one of %zu objectives", run->objectives);
}

static void keeps_the_ends(subject *on)
{
    for_each_size(on, true, check_ends);
}

/* A random genome scores 80 on average, and under 55 one time in ten. */
static void minimises(subject *on)
{
    for (int attempt = 0; attempt < 5; attempt++) {
        quest run = solved(on, score_targets, 2, 2000);
        MUST(run.front.objectives[0] < 55, "its best is %g, which chance would beat; it saw %g",
             run.front.objectives[0], run.best[0]);
    }
}

static void respects_a_vector(subject *on)
{
    quest run = {.objectives = 2, .score = score_zdt1, .is_vector = true};
    quest_solve(on, &run, 3000);
}

static void follows_the_seed(subject *on)
{
    uint64_t first = solved(on, score_zdt1, 2, 300).trail;
    MUST(solved(on, score_zdt1, 2, 300).trail != first, "two random streams gave the same search");
}

static uint64_t trail_of(void *on)
{
    return solved(on, score_zdt1, 2, 300).trail;
}

/* The clock's seconds and the process's number are the usual seeds. */
static void ignores_other_seeds(subject *on)
{
    uint64_t elsewhere = measured_apart(trail_of, on);
    for (time_t then = time(NULL); time(NULL) == then;)
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    MUST(trail_of(on) == elsewhere, "one random stream gave another search in another process, a "
                                    "second later; look for a seed that was not passed in");
}

static void finds_the_minimum(subject *on)
{
    double found = solved(on, score_targets, 1, 10000).front.objectives[0];
    MUST(found == 0, "it stopped at %g, and the minimum is 0", found);
}

/* The area that the front dominates below (1, 1); it needs both closeness and spread. */
static double hypervolume(const fos_front *front)
{
    double area = 0, ceiling = 1;
    for (size_t i = 0; i < front->count; i++) {
        const double *point = front->objectives + 2 * i;
        area += (1 - point[0]) * fmax(0, ceiling - point[1]);
        ceiling = fmin(ceiling, point[1]);
    }
    return area;
}

static void covers_fronts(subject *on)
{
    if (finds_one(on))
        excused("it finds one solution");
    scorer *const problems[] = {score_zdt1, score_zdt2};
    const double ideal[] = {2.0 / 3, 1.0 / 3};
    for (size_t i = 0; i < FOS_COUNT(problems); i++) {
        quest run = solved(on, problems[i], 2, 20000);
        MUST(hypervolume(&run.front) >= ideal[i] - 0.02,
             "its hypervolume on ZDT%zu is %.3f of %.3f", i + 1, hypervolume(&run.front), ideal[i]);
    }
    quest run = solved(on, score_lotz, 2, 20000);
    size_t optimal = 0;
    for (size_t i = 0; i < run.front.count; i++)
        optimal += run.front.objectives[2 * i] + run.front.objectives[2 * i + 1] == -GENES;
    MUST(optimal == GENES + 1, "it found %zu of the %d points of a discrete front", optimal,
         GENES + 1);
}

/* The first gene decides the first objective, which leaves the others to the second. */
static void coarse_then_fine(const float *genes, size_t objectives, double *point)
{
    (void)objectives;
    point[0] = genes[0] < 0.5;
    point[1] = genes[0] + round(zdt_distance(genes));
}

static void settles_ties(subject *on)
{
    const double *found = solved(on, coarse_then_fine, 2, 10000).front.objectives;
    MUST(found[0] == 0 && found[1] <= 1.55, "it stopped at (%g, %g), and (0, 1.5) is possible",
         found[0], found[1]);
}

static void flat(const float *genes, size_t objectives, double *point)
{
    (void)genes;
    memset(point, 0, objectives * sizeof *point);
}

static void drifts(subject *on)
{
    quest run = solved(on, flat, 2, 5000);
    size_t generation = quest_solution(&run, 0)->generation;
    MUST(generation >= 40, "among equals it kept one of generation %zu", generation);
}

/* Finite, but with a range that is not. */
static void vast(const float *genes, size_t objectives, double *point)
{
    (void)objectives;
    point[0] = (2 * genes[0] - 1) * 1.7e308;
    point[1] = -point[0];
}

static void takes_any_range(subject *on)
{
    size_t count = solved(on, vast, 2, 2000).front.count;
    MUST(finds_one(on) || count > 2, "it kept %zu solutions where none is dominated", count);
}

static uint64_t digest(subject *on)
{
    quest run = solved(on, score_zdt1, 2, 2000);
    return hashed(run.trail, run.front.objectives, 2 * run.front.count * sizeof(double));
}

static const promise promises[] = {
    PROMISE(returns_a_front, "returns an ordered front in which none dominates or equals another"),
    PROMISE(minimises, "minimises, better than chance"),
    PROMISE(respects_a_vector, "keeps the genes of a vector within [0, 1]"),
    PROMISE(follows_the_seed, "draws from the random stream that it is given"),
    PROMISE(ignores_other_seeds, "searches alike at any time, in any process"),
    PROMISE(stops_at_its_budget, "stops at its budget"),
    AIM(spends_its_budget, "spends any budget exactly, on any number of objectives"),
    AIM(keeps_the_ends, "never loses the best solution of an objective"),
    AIM(finds_the_minimum, "finds the minimum of one objective"),
    AIM(covers_fronts, "covers convex, concave and discrete fronts"),
    AIM(settles_ties, "settles ties by the next objective"),
    AIM(drifts, "drifts along a plateau"),
    AIM(takes_any_range, "spreads over objectives whose range overflows"),
};

SUITE(moea, promises, digest);
