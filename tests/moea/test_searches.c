/* The searches that bound their memory. */
#include "../support.h"

#include "conformance/problems.h"

/* Each with the parameter that is its bound. */
static const struct {
    const char *name, *room;
} bounded[] = {{"paes", "archive"}, {"nsga2", "population"}};

static void with_room(size_t room, void (*check)(subject *on, size_t room, const char *parameter))
{
    for (size_t i = 0; i < FOS_COUNT(bounded); i++) {
        fos_component *search =
            test_component("moea", bounded[i].name, "{'%s': %zu}", bounded[i].room, room);
        subject on = subject_open(test_registry(), search, room);
        check(&on, room, bounded[i].room);
        subject_close(&on);
        fos_component_free(search);
    }
}

static void keeps_the_ends(subject *on, size_t room, const char *parameter)
{
    (void)parameter;
    for (size_t objectives = room < 4 ? 2 : room - 2; objectives <= room; objectives++) {
        quest run = {.objectives = objectives, .score = score_targets};
        quest_solve(on, &run, 1001);
        assert_in_range(run.front.count, 2, room);
        assert_true(quest_kept_the_ends(&run));
    }
}

static void little_room_still_keeps_the_best_of_each_objective(void **state)
{
    (void)state;
    for (size_t room = 2; room <= 7; room++)
        with_room(room, keeps_the_ends);
}

static void refuses_three(subject *on, size_t room, const char *parameter)
{
    quest run = {.objectives = room + 1, .score = score_targets};
    assert_int_equal(quest_try(on, &run, 100), -1);
    assert_contains(on->error.message, "must be at least 3");
    assert_string_equal(on->error.parameter, parameter);
}

static void less_room_than_objectives_is_refused(void **state)
{
    (void)state;
    with_room(2, refuses_three);
}

static void fills_its_room(subject *on, size_t room, const char *parameter)
{
    (void)parameter;
    quest run = {.objectives = 2, .score = score_lotz};
    quest_solve(on, &run, 20000);
    assert_int_equal(run.front.count, room);
}

/* With a slot for each point of the front, one surviving duplicate would leave a point out. */
static void duplicates_never_displace_a_distinct_point(void **state)
{
    (void)state;
    with_room(GENES + 1, fills_its_room);
}

TEST_MAIN(cmocka_unit_test(little_room_still_keeps_the_best_of_each_objective),
          cmocka_unit_test(less_room_than_objectives_is_refused),
          cmocka_unit_test(duplicates_never_displace_a_distinct_point))
