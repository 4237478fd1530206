/* SPEA2's selection, against worked examples and a plain reading of the paper. */
#include "../support.h"

#include "moea/strength.h"

#include <foschia/random.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 70, MOST_OBJECTIVES = 4 };

typedef struct selection {
    size_t slots[MOST]; /* fittest first */
    double raw[MOST], fitness[MOST];
} selection;

/* The points are distinct, and in lexicographic order. */
static selection selected(const double *points, size_t objectives, size_t count, size_t capacity)
{
    selection made;
    fos_arena arena = {0};
    fos_strength strength = fos_strength_take(count, objectives, &arena);
    assert_false(arena.failed);
    for (size_t i = 0; i < count; i++)
        made.slots[i] = i;
    fos_strength_select(&strength, (fos_keys){points, objectives, objectives}, made.slots, count,
                        capacity);
    for (size_t i = 0; i < count; i++) {
        made.raw[i] = strength.raw[i];
        made.fitness[i] = strength.fitness[i];
    }
    fos_arena_free(&arena);
    return made;
}

static bool survives(const selection *made, size_t capacity, size_t point)
{
    for (size_t i = 0; i < capacity; i++)
        if (made->slots[i] == point)
            return true;
    return false;
}

/* In tenths of each range, these are A (0, 8), B (2, 4), C (3, 10), D (5, 5), E (6, 0), F (10, 7).
 * A dominates C; B dominates C, D and F; D and E each dominate F. So the strengths are 1, 3, 0, 1,
 * 1 and 0. With six points k is 2, and the second nearest neighbours are B, A, D, E, B and C. */
static const double six[] = {0, 80, 0.2, 40, 0.3, 100, 0.5, 50, 0.6, 0, 1, 70};

static void fitness_is_the_dominators_strength_plus_density(void **state)
{
    (void)state;
    const double raw[] = {0, 0, 4, 3, 0, 5}, squared[] = {20, 20, 29, 26, 32, 58};
    selection made = selected(six, 2, 6, 6);
    for (size_t i = 0; i < 6; i++) {
        assert_close(made.raw[i], raw[i], 0, 0);
        assert_close(made.fitness[i], raw[i] + 1 / (sqrt(squared[i]) / 10 + 2), 1e-12, 0);
    }
}

static void the_fittest_dominated_points_fill_the_archive(void **state)
{
    (void)state;
    const size_t order[] = {4, 0, 1, 3, 2};
    assert_memory_equal(selected(six, 2, 6, 5).slots, order, sizeof order);
}

/* On a line at 0, 1, 6, 8, 11 and 16. The closest pair is 0 and 1, and 1 goes. Of 6 and 8, the
 * second neighbour of 8 is nearer, 3 against 5. Then 6, 11 and 16 all have a neighbour at 5, and
 * only 11 has two. */
static void truncation_settles_ties_by_the_next_neighbour(void **state)
{
    (void)state;
    const double line[] = {0, 16, 1, 15, 6, 10, 8, 8, 11, 5, 16, 0};
    const size_t dropped[] = {1, 3, 4, 2};
    for (size_t gone = 1; gone <= FOS_COUNT(dropped); gone++) {
        selection made = selected(line, 2, 6, 6 - gone);
        for (size_t i = 0; i < gone; i++)
            assert_false(survives(&made, 6 - gone, dropped[i]));
    }
}

typedef struct cloud {
    size_t count, objectives;
    double points[MOST * MOST_OBJECTIVES];
} cloud;

static double value(const cloud *of, size_t i, size_t k)
{
    return of->points[i * of->objectives + k];
}

/* Around a plane on which none dominates another, with objectives of very different sizes. */
static cloud draw_cloud(fos_random *random, double thickness)
{
    cloud made = {.count = 6 + fos_random_below(random, MOST - 5)};
    made.objectives = 2 + fos_random_below(random, MOST_OBJECTIVES - 1);
    double first = 0;
    for (size_t i = 0; i < made.count; i++) {
        double *point = made.points + i * made.objectives, sum = 0;
        first += fos_random_unit(random) / (double)made.count;
        for (size_t k = 0; k < made.objectives; k++) {
            double share = k == 0                    ? first
                           : k + 1 < made.objectives ? fos_random_unit(random)
                                                     : thickness * fos_random_unit(random) - sum;
            sum += share;
            point[k] = share * pow(1000, (double)k);
        }
    }
    return made;
}

static bool dominates(const cloud *of, size_t i, size_t j)
{
    for (size_t k = 0; k < of->objectives; k++)
        if (value(of, i, k) > value(of, j, k))
            return false;
    return i != j;
}

static double extreme(const cloud *of, size_t k, double (*pick)(double, double))
{
    double found = value(of, 0, k);
    for (size_t i = 1; i < of->count; i++)
        found = pick(found, value(of, i, k));
    return found;
}

static int ascending(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* The point itself is first, and those that are gone are last. */
static void sorted_distances(const cloud *of, const bool *is_gone, size_t i, double *distances)
{
    memset(distances, 0, of->count * sizeof *distances);
    for (size_t k = 0; k < of->objectives; k++) {
        double range = extreme(of, k, fmax) - extreme(of, k, fmin);
        for (size_t j = 0; j < of->count; j++)
            distances[j] = is_gone[j]
                               ? INFINITY
                               : hypot(distances[j], (value(of, i, k) - value(of, j, k)) / range);
    }
    qsort(distances, of->count, sizeof *distances, ascending);
}

static double plain_fitness(const cloud *of, size_t i)
{
    double raw = 0, distances[MOST];
    for (size_t j = 0; j < of->count; j++)
        for (size_t other = 0; other < of->count; other++)
            raw += dominates(of, j, i) && dominates(of, j, other);
    sorted_distances(of, (bool[MOST]){0}, i, distances);
    return raw + 1 / (distances[(size_t)sqrt((double)of->count)] + 2);
}

static void the_fittest_survive_in_order(void **state)
{
    (void)state;
    fos_random random = fos_random_start(1);
    for (int round = 0; round < 60; round++) {
        cloud all = draw_cloud(&random, 5);
        double fitness[MOST];
        size_t least = all.objectives, undominated = 0;
        for (size_t i = 0; i < all.count; i++)
            undominated += (fitness[i] = plain_fitness(&all, i)) < 1;
        least = undominated > least ? undominated : least;
        size_t capacity = least + fos_random_below(&random, all.count - least + 1);
        selection made = selected(all.points, all.objectives, all.count, capacity);
        for (size_t i = 0; i < capacity; i++)
            assert_close(made.fitness[made.slots[i]], fitness[made.slots[i]], 1e-12, 0);
        qsort(fitness, all.count, sizeof *fitness, ascending);
        for (size_t i = 0; i < capacity; i++)
            assert_close(made.fitness[made.slots[i]], fitness[i], 1e-12, 0);
    }
}

static size_t plain_most_crowded(const cloud *of, const bool *is_gone)
{
    size_t found = MOST;
    double least[MOST] = {INFINITY}, own[MOST];
    for (size_t i = 0; i < of->count; i++) {
        bool is_exempt = is_gone[i];
        for (size_t k = 0; k < of->objectives; k++)
            is_exempt |= value(of, i, k) == extreme(of, k, fmin);
        if (is_exempt)
            continue;
        sorted_distances(of, is_gone, i, own);
        size_t n = 0;
        while (n + 1 < of->count && own[n] == least[n])
            n++;
        if (own[n] < least[n]) {
            memcpy(least, own, of->count * sizeof *own);
            found = i;
        }
    }
    return found;
}

static void truncation_equals_sorting_all_distances_at_each_step(void **state)
{
    (void)state;
    fos_random random = fos_random_start(2);
    for (int round = 0; round < 30; round++) {
        cloud all = draw_cloud(&random, 0);
        size_t capacity = all.objectives + fos_random_below(&random, all.count - all.objectives);
        bool is_gone[MOST] = {0};
        for (size_t left = all.count; left > capacity; left--)
            is_gone[plain_most_crowded(&all, is_gone)] = true;
        selection made = selected(all.points, all.objectives, all.count, capacity);
        for (size_t i = 0; i < all.count; i++)
            assert_true(survives(&made, capacity, i) != is_gone[i]);
    }
}

TEST_MAIN(cmocka_unit_test(fitness_is_the_dominators_strength_plus_density),
          cmocka_unit_test(the_fittest_dominated_points_fill_the_archive),
          cmocka_unit_test(truncation_settles_ties_by_the_next_neighbour),
          cmocka_unit_test(the_fittest_survive_in_order),
          cmocka_unit_test(truncation_equals_sorting_all_distances_at_each_step))
