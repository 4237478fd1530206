/* MOEA/D's weights, neighbourhoods and Tchebycheff distances, and whom a child replaces. */
#include "../support.h"

#include "conformance/problems.h"
#include "moea/decomposition.h"

#include <math.h>

static fos_decomposition decomposed(size_t objectives, size_t count, size_t neighbourhood,
                                    fos_arena *arena)
{
    fos_random random = fos_random_start(count);
    fos_decomposition made =
        fos_decomposition_take(objectives, count, neighbourhood, &random, arena);
    assert_false(arena->failed);
    return made;
}

/* The weights are (1, 0), (3/4, 1/4) and so on to (0, 1). The ideal is (0, 10) and the nadir
 * (1, 50), so (0.8, 20) is (0.8, 0.25) in units of their ranges. */
static void tchebycheff_is_the_greatest_weighted_share_of_a_range(void **state)
{
    (void)state;
    fos_arena arena = {0};
    fos_decomposition all = decomposed(2, 5, 2, &arena);
    const double population[] = {0, 50, 0.2, 40, 0.5, 30, 0.8, 20, 1, 10};
    const double distances[] = {0.8, 0.6, 0.4, 0.2, 0.25}, *point = population + 6;
    fos_decomposition_survey(&all, population);
    for (size_t i = 0; i < all.count; i++)
        assert_close(fos_tchebycheff(&all, i, point), distances[i], 1e-12, 0);

    /* The ideal moves to (0, 0) at once. The nadir waits for the next survey. */
    fos_decomposition_observe(&all, (double[]){4, 0});
    assert_close(fos_tchebycheff(&all, 3, point), 0.75 * 20 / 50, 1e-12, 0);
    assert_close(fos_tchebycheff(&all, 0, point), 0.8, 1e-12, 0);
    fos_arena_free(&arena);
}

static void an_objective_without_a_range_counts_once_it_varies(void **state)
{
    (void)state;
    fos_arena arena = {0};
    fos_decomposition all = decomposed(2, 3, 2, &arena);
    const double population[] = {0, 7, 1, 7, 2, 7}, worse[] = {0, 7.001};
    fos_decomposition_survey(&all, population);
    assert_close(fos_tchebycheff(&all, 1, population + 2), 0.25, 0, 0);
    fos_decomposition_observe(&all, worse);
    assert_close(fos_tchebycheff(&all, 1, worse), 0.5, 0, 0);
    fos_arena_free(&arena);
}

static double distance(const fos_decomposition *all, size_t first, size_t second)
{
    double sum = 0;
    for (size_t k = 0; k < all->objectives; k++)
        sum = hypot(sum, all->weights[first * all->objectives + k] -
                             all->weights[second * all->objectives + k]);
    return sum;
}

static void weights_are_the_finest_lattice_that_fits(void **state)
{
    (void)state;
    const struct {
        size_t objectives, count, divisions, on_lattice;
    } cases[] = {{2, 100, 99, 100}, {3, 91, 12, 91}, {3, 104, 12, 91},
                 {3, 105, 13, 105}, {5, 100, 4, 70}, {30, 40, 1, 30}};
    for (size_t c = 0; c < FOS_COUNT(cases); c++) {
        fos_arena arena = {0};
        fos_decomposition all = decomposed(cases[c].objectives, cases[c].count, 2, &arena);
        for (size_t i = 0; i < all.count; i++) {
            double sum = 0, off = 0;
            for (size_t k = 0; k < all.objectives; k++) {
                double weight = all.weights[i * all.objectives + k];
                assert_true(weight >= 0);
                sum += weight;
                off += fabs(remainder(weight * (double)cases[c].divisions, 1));
            }
            assert_close(sum, 1, 1e-12, 0);
            assert_true((off < 1e-9) == (i < cases[c].on_lattice));
            for (size_t j = 0; j < i; j++)
                assert_true(distance(&all, i, j) > 1e-6);
        }
        fos_arena_free(&arena);
    }
}

static void no_outsider_is_nearer_than_a_neighbour(void **state)
{
    (void)state;
    enum { MOST = 60 };
    fos_random random = fos_random_start(1);
    for (size_t round = 0; round < 50; round++) {
        fos_arena arena = {0};
        size_t count = 5 + fos_random_below(&random, MOST - 5);
        size_t size = 2 + fos_random_below(&random, count - 1);
        fos_decomposition all = decomposed(1 + round % 5, count, size, &arena);
        for (size_t i = 0; i < count; i++) {
            const size_t *neighbours = all.neighbours + i * size;
            bool is_inside[MOST] = {0};
            double reach = 0;
            assert_int_equal(neighbours[0], i);
            for (size_t n = 0; n < size; n++) {
                assert_false(is_inside[neighbours[n]]);
                is_inside[neighbours[n]] = true;
                reach = fmax(reach, distance(&all, i, neighbours[n]));
            }
            for (size_t j = 0; j < count; j++)
                assert_true(is_inside[j] || distance(&all, i, j) > reach - 1e-12);
        }
        fos_arena_free(&arena);
    }
}

/* A genome is its number in the order of birth. The first child is the best in both objectives,
 * and the later ones are the worst, so the founders and that child are the only parents. */
enum { FOUNDERS = 10, STAR = FOUNDERS };

typedef struct lineage {
    size_t born, matings;
    bool bred_late[STAR + 1];
} lineage;

static void number(void *context, fos_random *random, void *made)
{
    (void)random;
    *(uint64_t *)made = ((lineage *)context)->born++;
}

static void mate(void *context, fos_random *random, const void *first_parent,
                 const void *second_parent, void *first_child, void *second_child)
{
    lineage *self = context;
    const uint64_t parents[] = {*(const uint64_t *)first_parent, *(const uint64_t *)second_parent};
    for (size_t i = 0; i < FOS_COUNT(parents); i++) {
        assert_in_range(parents[i], 0, STAR);
        self->bred_late[parents[i]] |= self->matings > 0;
    }
    self->matings++;
    number(context, random, first_child);
    number(context, random, second_child);
}

static void judge(void *context, const void *solution, double *point)
{
    (void)context;
    uint64_t birth = *(const uint64_t *)solution;
    point[0] = point[1] = birth < STAR ? 1 : birth == STAR ? 0 : 2;
}

/* A bit for each founder that was replaced. */
static unsigned replaced(const char *params)
{
    fos_component *moead = test_component(
        "moea", "moead", "{'population': %d, 'evaluations': 2000, %s}", FOUNDERS, params);
    subject on = subject_open(test_registry(), moead, 1);
    lineage seen = {0};
    fos_problem problem = {sizeof(uint64_t), 2, &seen, number, mate, judge, 0, 0};
    fos_front front;
    const fos_moea *api = on.api;
    assert_succeeds(api->search(on.params, &problem, &on.random, &on.arena, &front, &on.error),
                    on.error);
    subject_close(&on);
    fos_component_free(moead);
    unsigned bits = 0;
    for (unsigned i = 0; i < FOUNDERS; i++)
        bits |= (unsigned)!seen.bred_late[i] << i;
    return bits;
}

static void a_child_replaces_a_few_of_its_neighbours(void **state)
{
    (void)state;
    assert_int_equal(replaced("'neighbours': 4, 'locality': 1, 'replacements': 9"), 0xf);
    assert_int_equal(replaced("'neighbours': 4, 'locality': 0, 'replacements': 10"), 0x3ff);
    unsigned few = replaced("'neighbours': 4, 'locality': 1, 'replacements': 2");
    assert_true(few <= 0xf && __builtin_popcount(few) == 2);
}

static void fewer_subproblems_than_objectives_are_refused(void **state)
{
    (void)state;
    fos_component *moead = test_component("moea", "moead", "{'population': 2}");
    subject on = subject_open(test_registry(), moead, 1);
    assert_int_equal(quest_try(&on, &(quest){.objectives = 3, .score = score_targets}, 100), -1);
    assert_contains(on.error.message, "population must be at least 3");
    subject_close(&on);
    fos_component_free(moead);
}

TEST_MAIN(cmocka_unit_test(tchebycheff_is_the_greatest_weighted_share_of_a_range),
          cmocka_unit_test(an_objective_without_a_range_counts_once_it_varies),
          cmocka_unit_test(weights_are_the_finest_lattice_that_fits),
          cmocka_unit_test(no_outsider_is_nearer_than_a_neighbour),
          cmocka_unit_test(a_child_replaces_a_few_of_its_neighbours),
          cmocka_unit_test(fewer_subproblems_than_objectives_are_refused))
