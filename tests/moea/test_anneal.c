/* What annealing does beyond the promises that every search keeps. */
#include "../support.h"

#include <foschia/moea.h>

enum { PERIOD = 3, LAST = 10 * PERIOD };

/* A walk from 0 to LAST, one step at a time, down a slope with a ridge after each hollow. */
typedef struct walk {
    double unit, origin;
    size_t effort, evaluations;
} walk;

static void create(void *context, fos_random *random, void *made)
{
    (void)context;
    (void)random;
    *(int64_t *)made = 0;
}

static int64_t beside(fos_random *random, const void *parent)
{
    int64_t place = *(const int64_t *)parent + (fos_random_chance(random, 0.5) ? 1 : -1);
    return place < 0 || place > LAST ? *(const int64_t *)parent : place;
}

static void vary(void *context, fos_random *random, const void *first_parent,
                 const void *second_parent, void *first_child, void *second_child)
{
    (void)context;
    *(int64_t *)first_child = beside(random, first_parent);
    *(int64_t *)second_child = beside(random, second_parent);
}

static void evaluate(void *context, const void *genome, double *objectives)
{
    walk *self = context;
    int64_t place = *(const int64_t *)genome, hollows = place / PERIOD;
    self->evaluations++;
    objectives[0] = self->origin + self->unit * (double)(place % PERIOD - hollows);
}

/* Returns where the best solution lies. */
static int64_t anneal(walk *self, const char *params)
{
    fos_component *search = test_component("moea", "anneal", "{%s}", params);
    fos_problem problem = {.genome_size = sizeof(int64_t),
                           .objectives = 1,
                           .context = self,
                           .create = create,
                           .vary = vary,
                           .evaluate = evaluate,
                           .effort = self->effort};
    fos_random random = fos_random_start(1);
    fos_arena arena = {0};
    fos_front front;
    fos_error error;
    const fos_moea *api = search->plugin->api;
    assert_succeeds(api->search(search->params, &problem, &random, &arena, &front, &error), error);
    int64_t best = *(const int64_t *)front.genomes;
    fos_arena_free(&arena);
    fos_component_free(search);
    return best;
}

static void climbs_ridges_that_stop_a_descent(void **state)
{
    (void)state;
    assert_int_equal(anneal(&(walk){.unit = 1}, "'front_share': 1"), 0);
    assert_int_equal(anneal(&(walk){.unit = 1}, ""), LAST);
}

static void finds_its_temperature_in_any_unit(void **state)
{
    (void)state;
    assert_int_equal(anneal(&(walk){.unit = 1e-9, .origin = 1}, ""), LAST);
    assert_int_equal(anneal(&(walk){.unit = 1e200, .origin = -1e203}, ""), LAST);
}

static void spends_its_budget_or_else_the_problems(void **state)
{
    (void)state;
    const struct {
        const char *params;
        size_t effort, spent;
    } cases[] = {{"'evaluations': 321", 777, 321}, {"", 777, 777}, {"", 0, 50000}};
    for (size_t i = 0; i < FOS_COUNT(cases); i++) {
        walk run = {.unit = 1, .effort = cases[i].effort};
        anneal(&run, cases[i].params);
        assert_int_equal(run.evaluations, cases[i].spent);
    }
}

TEST_MAIN(cmocka_unit_test(climbs_ridges_that_stop_a_descent),
          cmocka_unit_test(finds_its_temperature_in_any_unit),
          cmocka_unit_test(spends_its_budget_or_else_the_problems))
