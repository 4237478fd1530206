/* The genetic algorithm's own promises, and its operators against their distributions. */
#include "../support.h"

#include <foschia/moea.h>

#include <math.h>
#include <string.h>

enum { GENES = 2000 };

/* The founders are all `low` and all `high` in turn. Children score worse than they do, so every
 * child is bred from founders. */
typedef struct nursery {
    float low, high;
    size_t founders, seen;
    void (*inspect)(struct nursery *self, const float *child);
    double hits, total, sum;
    float sibling[GENES];
} nursery;

static void found(void *context, fos_random *random, void *genome)
{
    (void)random;
    nursery *self = context;
    float value = self->founders++ % 2 ? self->high : self->low;
    for (size_t g = 0; g < GENES; g++)
        ((float *)genome)[g] = value;
}

static void observe(void *context, const void *genome, double *objective)
{
    nursery *self = context;
    const float *genes = genome;
    for (size_t g = 0; g < GENES; g++)
        assert_true(genes[g] >= 0 && genes[g] <= 1);
    if (self->seen >= self->founders)
        self->inspect(self, genes);
    memcpy(self->sibling, genes, sizeof self->sibling);
    *objective = (double)self->seen++;
}

/* Returns the best objective. The problems have no `vary`, so the search must bring its own. */
static double run(const fos_problem *problem, const char *params)
{
    fos_component *ga = test_component("moea", "ga", "{%s}", params);
    fos_random random = fos_random_start(1);
    fos_arena arena = {0};
    fos_front front;
    fos_error error;
    const fos_moea *api = ga->plugin->api;
    assert_succeeds(api->search(ga->params, problem, &random, &arena, &front, &error), error);
    double best = front.objectives[0];
    fos_arena_free(&arena);
    fos_component_free(ga);
    return best;
}

static void breed(nursery *self, const char *params)
{
    fos_problem problem = {.genome_size = sizeof self->sibling,
                           .objectives = 1,
                           .context = self,
                           .create = found,
                           .evaluate = observe,
                           .vector_length = GENES};
    run(&problem, params);
}

#define PAIR "'population': 2, 'generations': 60, 'tournament': 1, "

static void count_steps(nursery *self, const float *child)
{
    for (size_t g = 0; g < GENES; g++) {
        self->hits += child[g] != self->low;
        self->sum += fabsf(child[g] - self->low);
    }
    self->total += GENES;
}

/* The density of a step d is (n + 1) (1 - |d|)^n / 2, so its mean size is 1 / (n + 2). */
static void mutation_has_its_rate_and_its_mean_step(void **state)
{
    (void)state;
    nursery self = {.low = 0.5F, .high = 0.5F, .inspect = count_steps};
    breed(&self, PAIR "'crossover': 0, 'mutation': 0.25, 'mutation_index': 18");
    assert_close(self.hits / self.total, 0.25, 0.02, 0);
    assert_close(self.sum / self.hits, 1.0 / 20, 0.02, 0);
}

static void no_child_is_a_mere_copy(void **state)
{
    (void)state;
    nursery self = {.low = 1, .high = 1, .inspect = count_steps};
    breed(&self, PAIR "'mutation': 1e-12");
    assert_true(self.hits == 120);
}

static void count_narrow_spreads(nursery *self, const float *child)
{
    if (self->seen % 2 == 0 || child[0] == self->sibling[0])
        return;
    for (size_t g = 0; g < GENES; g++) {
        double spread = fabsf(child[g] - self->sibling[g]) / (self->high - self->low);
        if (spread < 2)
            assert_close(child[g] + self->sibling[g], self->low + self->high, 1e-6, 0);
        self->hits += spread < 0.8;
        self->sum += spread > 1.25;
    }
    self->total += GENES;
}

/* A spread below b <= 1 has the chance b^(n + 1) / 2, and so has one above 1 / b. */
static void sbx_keeps_the_mean_and_has_its_spread(void **state)
{
    (void)state;
    nursery self = {.low = 0.499F, .high = 0.501F, .inspect = count_narrow_spreads};
    breed(&self, PAIR "'crossover': 1, 'blend': 1, 'crossover_index': 3, 'mutation': 0");
    assert_close(self.hits / self.total, pow(0.8, 4) / 2, 0.04, 0);
    assert_close(self.sum / self.total, pow(0.8, 4) / 2, 0.04, 0);
}

static void count_cuts(nursery *self, const float *child)
{
    double cuts = 0;
    for (size_t g = 1; g < GENES; g++) {
        assert_true(child[g] == self->low || child[g] == self->high);
        cuts += child[g] != child[g - 1];
    }
    self->hits += cuts;
    self->total += cuts > 0 ? GENES - 1 : 0; /* a founder crossed with itself shows none */
}

static void cuts_have_their_rate(void **state)
{
    (void)state;
    nursery self = {.low = 0, .high = 1, .inspect = count_cuts};
    breed(&self, PAIR "'crossover': 1, 'cut': 0.1, 'blend': 0, 'mutation': 0");
    assert_close(self.hits / self.total, 0.1, 0.05, 0);
}

static void patience_stops_a_search_that_gains_nothing(void **state)
{
    (void)state;
    nursery patient = {.inspect = count_steps}, hasty = patient;
    breed(&patient, "'population': 5, 'generations': 40");
    breed(&hasty, "'population': 5, 'generations': 40, 'patience': 3");
    assert_int_equal(patient.seen, 5 * 41);
    assert_int_equal(hasty.seen, 5 * 4);
}

enum { DIMENSIONS = 10 };

static void scatter(void *context, fos_random *random, void *genome)
{
    (void)context;
    for (size_t g = 0; g < DIMENSIONS; g++)
        ((float *)genome)[g] = (float)fos_random_unit(random);
}

static void squared_distance(void *context, const void *genome, double *objective)
{
    ++*(size_t *)context;
    *objective = 0;
    for (size_t g = 0; g < DIMENSIONS; g++)
        *objective += pow(((const float *)genome)[g] - (double)g / (DIMENSIONS - 1), 2);
}

static void gains_renew_patience_until_the_minimum_is_near(void **state)
{
    (void)state;
    size_t evaluations = 0;
    fos_problem problem = {.genome_size = DIMENSIONS * sizeof(float),
                           .objectives = 1,
                           .context = &evaluations,
                           .create = scatter,
                           .evaluate = squared_distance,
                           .vector_length = DIMENSIONS};
    assert_true(run(&problem, "'generations': 1000, 'patience': 15") < 1e-3);
    assert_in_range(evaluations, 30 * 30, 30 * 300);
}

TEST_MAIN(cmocka_unit_test(mutation_has_its_rate_and_its_mean_step),
          cmocka_unit_test(no_child_is_a_mere_copy),
          cmocka_unit_test(sbx_keeps_the_mean_and_has_its_spread),
          cmocka_unit_test(cuts_have_their_rate),
          cmocka_unit_test(patience_stops_a_search_that_gains_nothing),
          cmocka_unit_test(gains_renew_patience_until_the_minimum_is_near))
