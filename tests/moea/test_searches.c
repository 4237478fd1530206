/* What every search promises, checked on each one in the registry. */
#include "../support.h"

#include <foschia/moea.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { GENES = 12, MAX_OBJECTIVES = 30 };

typedef struct genome {
    double genes[GENES]; /* in [0, 1] */
    size_t generation;   /* how many ancestors it has in a line */
} genome;

/* A problem, and what a search did with it. */
typedef struct trial {
    size_t objectives;
    void (*score)(const double *genes, size_t objectives, double *point);
    size_t evaluations;
    double best[MAX_OBJECTIVES];   /* of each objective on its own */
    double leader[MAX_OBJECTIVES]; /* the best point, with objectives compared in order */
    fos_arena arena;
    fos_front front;
} trial;

static void create(void *context, fos_random *random, void *made)
{
    (void)context;
    genome *founder = made;
    founder->generation = 0;
    for (size_t g = 0; g < GENES; g++)
        founder->genes[g] = fos_random_unit(random);
}

static void mutate(genome *child, fos_random *random)
{
    double *gene = &child->genes[fos_random_below(random, GENES)];
    *gene = fmin(1, fmax(0, *gene + 0.2 * fos_random_normal(random)));
    child->generation++;
}

static void vary(void *context, fos_random *random, const void *first_parent,
                 const void *second_parent, void *first_child, void *second_child)
{
    (void)context;
    assert_true(first_child != first_parent && first_child != second_parent);
    assert_true(second_child != first_parent && second_child != second_parent);
    assert_ptr_not_equal(first_child, second_child);
    genome *first = memcpy(first_child, first_parent, sizeof(genome));
    genome *second = memcpy(second_child, second_parent, sizeof(genome));
    for (size_t g = fos_random_below(random, GENES); g < GENES; g++) {
        first->genes[g] = ((const genome *)second_parent)->genes[g];
        second->genes[g] = ((const genome *)first_parent)->genes[g];
    }
    mutate(first, random);
    mutate(second, random);
}

static void evaluate(void *context, const void *solution, double *point)
{
    trial *run = context;
    run->score(((const genome *)solution)->genes, run->objectives, point);
    for (size_t k = 0; k < run->objectives; k++)
        run->best[k] = run->evaluations ? fmin(run->best[k], point[k]) : point[k];
    size_t first = 0;
    while (first + 1 < run->objectives && point[first] == run->leader[first])
        first++;
    if (run->evaluations++ == 0 || point[first] < run->leader[first])
        memcpy(run->leader, point, run->objectives * sizeof *point);
}

/* Zitzler, Deb and Thiele (2000). The fronts are 1 - sqrt(x), convex, and 1 - x^2, concave. */
static double zdt_distance(const double *genes)
{
    double sum = 0;
    for (size_t g = 1; g < GENES; g++)
        sum += genes[g];
    return 1 + 9 * sum / (GENES - 1);
}

static void zdt1(const double *genes, size_t objectives, double *point)
{
    (void)objectives;
    point[0] = genes[0];
    point[1] = zdt_distance(genes) * (1 - sqrt(genes[0] / zdt_distance(genes)));
}

static void zdt2(const double *genes, size_t objectives, double *point)
{
    (void)objectives;
    point[0] = genes[0];
    point[1] = zdt_distance(genes) * (1 - pow(genes[0] / zdt_distance(genes), 2));
}

/* Leading ones, trailing zeros (Laumanns et al. 2004), negated: GENES + 1 points sum to -GENES. */
static void lotz(const double *genes, size_t objectives, double *point)
{
    (void)objectives;
    size_t ones = 0, zeros = 0;
    while (ones < GENES && genes[ones] >= 0.5)
        ones++;
    while (zeros < GENES && genes[GENES - 1 - zeros] < 0.5)
        zeros++;
    point[0] = -(double)ones;
    point[1] = -(double)zeros;
}

/* Objective k is the squared distance to the k-th of several targets, rounded to make ties. */
static void targets(const double *genes, size_t objectives, double *point)
{
    for (size_t k = 0; k < objectives; k++) {
        double sum = 0;
        for (size_t g = 0; g < GENES; g++)
            sum += pow(genes[g] - (double)((k + 1) >> g % 5 & 1), 2);
        point[k] = round(20 * sum);
    }
}

static void flat(const double *genes, size_t objectives, double *point)
{
    (void)genes;
    memset(point, 0, objectives * sizeof *point);
}

/* Finite, but with a range that is not. */
static void vast(const double *genes, size_t objectives, double *point)
{
    (void)objectives;
    point[0] = (2 * genes[0] - 1) * 1.7e308;
    point[1] = -point[0];
}

static const genome *solution(const trial *run, size_t i)
{
    return (const genome *)run->front.genomes + i;
}

static void check_front(const trial *run, bool only_the_leader)
{
    const size_t objectives = run->objectives;
    double best[MAX_OBJECTIVES];
    assert_in_range(run->front.count, 1, only_the_leader ? 1 : SIZE_MAX);
    for (size_t i = 0; i < run->front.count; i++) {
        const double *point = run->front.objectives + i * objectives;
        double rescored[MAX_OBJECTIVES];
        run->score(solution(run, i)->genes, objectives, rescored);
        assert_memory_equal(point, rescored, objectives * sizeof *point);
        for (size_t k = 0; k < objectives; k++)
            best[k] = i ? fmin(best[k], point[k]) : point[k];

        /* An earlier point wins at the first difference, and loses at another. */
        for (const double *earlier = run->front.objectives; earlier < point;
             earlier += objectives) {
            size_t k = 0;
            while (k < objectives && earlier[k] == point[k])
                k++;
            assert_true(k < objectives && earlier[k] < point[k]);
            while (k < objectives && earlier[k] <= point[k])
                k++;
            assert_true(k < objectives);
        }
    }
    assert_memory_equal(best, only_the_leader ? run->leader : run->best, objectives * sizeof *best);
}

static int attempt(const fos_component *search, trial *run, uint64_t seed, fos_error *error)
{
    fos_problem problem = {sizeof(genome), run->objectives, run, create, vary, evaluate, 0, 0};
    fos_random random = fos_random_start(seed);
    const fos_moea *api = search->plugin->api;
    return api->search(search->params, &problem, &random, &run->arena, &run->front, error);
}

static const fos_plugin *plugin_of(const char *name)
{
    fos_error error;
    return fos_registry_find(test_registry(), "moea", name, &error);
}

static bool finds_one(const char *name)
{
    return ((const fos_moea *)plugin_of(name)->api)->finds_one;
}

/* A search that counts generations gets a nearby budget that they fill. */
static fos_component *with_budget(const char *name, size_t *budget, const char *more)
{
    const fos_plugin *plugin = plugin_of(name);
    for (size_t p = 0; p < plugin->param_count; p++)
        if (strcmp(plugin->params[p].name, "evaluations") == 0)
            return test_component("moea", name, "{'evaluations': %zu%s}", *budget, more);
    size_t population = *budget < 25 ? 2 : 25, generations = (*budget - 1) / population;
    *budget = population * (generations + 1);
    return test_component("moea", name, "{'population': %zu, 'generations': %zu%s}", population,
                          generations, more);
}

/* Every run is held to its budget and to the rules of a front. `more` adds parameters. */
static void solve(const char *name, trial *run, size_t budget, const char *more, uint64_t seed)
{
    fos_component *search = with_budget(name, &budget, more);
    fos_error error;
    assert_succeeds(attempt(search, run, seed, &error), error);
    fos_component_free(search);
    assert_int_equal(run->evaluations, budget);
    check_front(run, finds_one(name));
}

static void spends_any_budget_on_any_number_of_objectives(const char *name)
{
    const size_t budgets[] = {1, 2, 3, 99, 100, 101, 1501}, counts[] = {1, 2, 3, MAX_OBJECTIVES};
    for (size_t b = 0; b < FOS_COUNT(budgets); b++)
        for (size_t c = 0; c < FOS_COUNT(counts); c++) {
            trial run = {.objectives = counts[c], .score = targets};
            solve(name, &run, budgets[b], "", b);
            fos_arena_free(&run.arena);
        }
}

static void minimises_one_objective(const char *name)
{
    trial run = {.objectives = 1, .score = targets};
    solve(name, &run, 10000, "", 1);
    assert_true(run.front.objectives[0] == 0);
    fos_arena_free(&run.arena);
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

static void covers_convex_and_concave_fronts(const char *name)
{
    trial runs[] = {{.objectives = 2, .score = zdt1}, {.objectives = 2, .score = zdt2}};
    const double ideal[] = {2.0 / 3, 1.0 / 3};
    for (size_t i = 0; i < FOS_COUNT(runs); i++) {
        solve(name, &runs[i], 20000, "", 2);
        assert_close(hypervolume(&runs[i].front), ideal[i], 0, 0.02);
        fos_arena_free(&runs[i].arena);
    }
}

static void finds_a_whole_discrete_front(const char *name)
{
    trial run = {.objectives = 2, .score = lotz};
    solve(name, &run, 20000, "", 3);
    assert_int_equal(run.front.count, GENES + 1);
    for (size_t i = 0; i < run.front.count; i++)
        assert_true(run.front.objectives[2 * i] + run.front.objectives[2 * i + 1] == -GENES);
    fos_arena_free(&run.arena);
}

/* The first gene decides the first objective, which leaves the others to the second. */
static void coarse_then_fine(const double *genes, size_t objectives, double *point)
{
    (void)objectives;
    point[0] = genes[0] < 0.5;
    point[1] = genes[0] + round(zdt_distance(genes));
}

static void settles_ties_by_the_next_objective(const char *name)
{
    trial run = {.objectives = 2, .score = coarse_then_fine};
    solve(name, &run, 10000, "", 7);
    assert_true(run.front.objectives[0] == 0);
    assert_close(run.front.objectives[1], 1.5, 0, 0.05);
    fos_arena_free(&run.arena);
}

static void drifts_along_a_plateau(const char *name)
{
    trial run = {.objectives = 2, .score = flat};
    solve(name, &run, 5000, "", 4);
    assert_true(solution(&run, 0)->generation >= 40);
    fos_arena_free(&run.arena);
}

static void copes_with_an_overflowing_range(const char *name)
{
    trial run = {.objectives = 2, .score = vast};
    solve(name, &run, 2000, "", 5);
    assert_true(finds_one(name) || run.front.count > 2);
    fos_arena_free(&run.arena);
}

static void depends_on_the_seed_alone(const char *name)
{
    trial runs[3];
    for (size_t i = 0; i < FOS_COUNT(runs); i++) {
        runs[i] = (trial){.objectives = 2, .score = zdt1};
        solve(name, &runs[i], 300, "", i / 2);
    }
    assert_int_equal(runs[0].front.count, runs[1].front.count);
    assert_memory_equal(runs[0].front.genomes, runs[1].front.genomes,
                        runs[0].front.count * sizeof(genome));
    assert_memory_not_equal(runs[0].front.genomes, runs[2].front.genomes, sizeof(genome));
    for (size_t i = 0; i < FOS_COUNT(runs); i++)
        fos_arena_free(&runs[i].arena);
}

typedef struct promise {
    void (*check)(const char *name);
    bool needs_a_front;
} promise;

static void check_every_search(void **state)
{
    const promise *made = *state;
    size_t checked = 0;
    for (size_t i = 0; i < fos_registry_count(test_registry()); i++) {
        const fos_plugin *plugin = fos_registry_plugin(test_registry(), i);
        if (strcmp(plugin->kind, "moea") != 0 || (made->needs_a_front && finds_one(plugin->name)))
            continue;
        print_message("# %s\n", plugin->name);
        made->check(plugin->name);
        checked++;
    }
    assert_true(checked > 0);
}

#define PROMISE(check, needs_a_front)                                                              \
    {                                                                                              \
#check, check_every_search, NULL, NULL, &(promise)                                         \
        {                                                                                          \
            check, needs_a_front                                                                   \
        }                                                                                          \
    }
#define EVERY_SEARCH(check) PROMISE(check, false)
#define EVERY_FRONT(check) PROMISE(check, true)

/* The searches that bound their memory, each with the parameter that does so. */
static const struct {
    const char *name, *room;
} bounded[] = {{"paes", "archive"}, {"nsga2", "population"}};

static void little_room_still_keeps_the_best_of_each_objective(void **state)
{
    (void)state;
    for (size_t i = 0; i < FOS_COUNT(bounded); i++)
        for (size_t objectives = 2; objectives <= 5; objectives++)
            for (size_t room = objectives; room <= objectives + 2; room++) {
                char more[64];
                snprintf(more, sizeof more, ", '%s': %zu", bounded[i].room, room);
                trial run = {.objectives = objectives, .score = targets};
                solve(bounded[i].name, &run, 1001, more, room);
                assert_in_range(run.front.count, 2, room);
                fos_arena_free(&run.arena);
            }
}

static void less_room_than_objectives_is_refused(void **state)
{
    (void)state;
    for (size_t i = 0; i < FOS_COUNT(bounded); i++) {
        fos_component *search =
            test_component("moea", bounded[i].name, "{'%s': 2}", bounded[i].room);
        trial run = {.objectives = 3, .score = targets};
        fos_error error;
        assert_int_equal(attempt(search, &run, 0, &error), -1);
        assert_contains(error.message, "must be at least 3");
        assert_string_equal(error.parameter, bounded[i].room);
        fos_arena_free(&run.arena);
        fos_component_free(search);
    }
}

/* With a slot for each point of the front, one surviving duplicate would leave a point out. */
static void duplicates_never_displace_a_distinct_point(void **state)
{
    (void)state;
    for (size_t i = 0; i < FOS_COUNT(bounded); i++) {
        char more[64];
        snprintf(more, sizeof more, ", '%s': %d", bounded[i].room, GENES + 1);
        trial run = {.objectives = 2, .score = lotz};
        solve(bounded[i].name, &run, 20000, more, 6);
        assert_int_equal(run.front.count, GENES + 1);
        fos_arena_free(&run.arena);
    }
}

TEST_MAIN(EVERY_SEARCH(spends_any_budget_on_any_number_of_objectives),
          EVERY_SEARCH(minimises_one_objective), EVERY_FRONT(covers_convex_and_concave_fronts),
          EVERY_FRONT(finds_a_whole_discrete_front),
          EVERY_SEARCH(settles_ties_by_the_next_objective), EVERY_SEARCH(drifts_along_a_plateau),
          EVERY_SEARCH(copes_with_an_overflowing_range), EVERY_SEARCH(depends_on_the_seed_alone),
          cmocka_unit_test(little_room_still_keeps_the_best_of_each_objective),
          cmocka_unit_test(less_room_than_objectives_is_refused),
          cmocka_unit_test(duplicates_never_displace_a_distinct_point))
