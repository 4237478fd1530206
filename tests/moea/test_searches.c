/* The searches that bound their memory. */
#include "../support.h"

#include "conformance/problems.h"

#include <math.h>

/* Each with the parameter that is its bound. */
static const struct {
    const char *name, *parameter;
} bounded[] = {
    {"paes", "archive"}, {"nsga2", "population"}, {"spea2", "archive"}, {"moead", "archive"}};

static void with_capacity(size_t capacity,
                          void (*check)(subject *on, size_t capacity, const char *parameter))
{
    for (size_t i = 0; i < FOS_COUNT(bounded); i++) {
        fos_component *search =
            test_component("moea", bounded[i].name, "{'%s': %zu}", bounded[i].parameter, capacity);
        subject on = subject_open(test_registry(), search, capacity);
        check(&on, capacity, bounded[i].parameter);
        subject_close(&on);
        fos_component_free(search);
    }
}

static void keeps_the_ends(subject *on, size_t capacity, const char *parameter)
{
    (void)parameter;
    for (size_t objectives = capacity < 4 ? 2 : capacity - 2; objectives <= capacity;
         objectives++) {
        quest run = {.objectives = objectives, .score = score_targets};
        quest_solve(on, &run, 1001);
        assert_in_range(run.front.count, 2, capacity);
        assert_true(quest_kept_the_ends(&run));
    }
}

static void a_small_capacity_still_keeps_the_best_of_each_objective(void **state)
{
    (void)state;
    for (size_t capacity = 2; capacity <= 7; capacity++)
        with_capacity(capacity, keeps_the_ends);
}

static void refuses_three(subject *on, size_t capacity, const char *parameter)
{
    quest run = {.objectives = capacity + 1, .score = score_targets};
    assert_int_equal(quest_try(on, &run, 100), -1);
    assert_contains(on->error.message, "must be at least 3");
    assert_string_equal(on->error.parameter, parameter);
}

static void less_capacity_than_objectives_is_refused(void **state)
{
    (void)state;
    with_capacity(2, refuses_three);
}

static void fills_its_capacity(subject *on, size_t capacity, const char *parameter)
{
    (void)parameter;
    quest run = {.objectives = 2, .score = score_lotz};
    quest_solve(on, &run, 20000);
    assert_int_equal(run.front.count, capacity);
}

/* With a slot for each point of the front, one surviving duplicate would leave a point out. */
static void duplicates_never_displace_a_distinct_point(void **state)
{
    (void)state;
    with_capacity(GENES + 1, fills_its_capacity);
}

/* Powers of two scale without rounding. */
static void score_lopsided(const float *genes, size_t objectives, double *point)
{
    score_zdt1(genes, objectives, point);
    point[0] *= 0x1p-30;
    point[1] *= 0x1p40;
}

static void ignores_units(subject *on, size_t capacity, const char *parameter)
{
    (void)capacity, (void)parameter;
    quest plain = {.objectives = 2, .score = score_zdt1};
    quest lopsided = {.objectives = 2, .score = score_lopsided};
    fos_random start = on->random;
    quest_solve(on, &plain, 5000);
    on->random = start;
    quest_solve(on, &lopsided, 5000);
    assert_int_equal(plain.trail, lopsided.trail);
    assert_int_equal(plain.front.count, lopsided.front.count);
}

static void the_units_of_an_objective_change_no_step(void **state)
{
    (void)state;
    with_capacity(20, ignores_units);
}

/* ZDT1's front is 1 - sqrt(x) for x in [0, 1], and is 1.48 long. */
static void lies_along_zdt1(subject *on, size_t capacity, const char *parameter)
{
    (void)capacity, (void)parameter;
    quest run = {.objectives = 2, .score = score_zdt1};
    quest_solve(on, &run, 20000);
    const double *before = (const double[]){0, 1};
    for (size_t i = 0; i < run.front.count; i++) {
        const double *point = run.front.objectives + 2 * i;
        assert_close(point[1], 1 - sqrt(point[0]), 0, 0.03);
        assert_close(hypot(point[0] - before[0], point[1] - before[1]), 0, 0, 0.15);
        before = point;
    }
    assert_close(before[0], 1, 0, 0.02);
}

static void a_known_front_is_found_from_end_to_end(void **state)
{
    (void)state;
    with_capacity(64, lies_along_zdt1);
}

TEST_MAIN(cmocka_unit_test(the_units_of_an_objective_change_no_step),
          cmocka_unit_test(a_known_front_is_found_from_end_to_end),
          cmocka_unit_test(a_small_capacity_still_keeps_the_best_of_each_objective),
          cmocka_unit_test(less_capacity_than_objectives_is_refused),
          cmocka_unit_test(duplicates_never_displace_a_distinct_point))
