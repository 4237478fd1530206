/* The searches that bound their memory. */
#include "../support.h"

#include "conformance/problems.h"

/* Each with the parameter that is its bound. */
static const struct {
    const char *name, *parameter;
} bounded[] = {{"paes", "archive"}, {"nsga2", "population"}};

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

TEST_MAIN(cmocka_unit_test(a_small_capacity_still_keeps_the_best_of_each_objective),
          cmocka_unit_test(less_capacity_than_objectives_is_refused),
          cmocka_unit_test(duplicates_never_displace_a_distinct_point))
