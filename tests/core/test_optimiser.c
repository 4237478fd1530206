#include "../support.h"

#include <foschia/optimiser.h>
#include <foschia/random.h>
#include <foschia/tasks.h>

#include <math.h>

static void update(const fos_optimiser *optimiser, float *values, const float *gradient,
                   float *moments, size_t count)
{
    fos_error error;
    assert_succeeds(
        fos_optimiser_update(optimiser, fos_cpu(), values, gradient, moments, count, &error),
        error);
}

static void sgd_takes_the_steps_worked_by_hand(void **state)
{
    (void)state;
    fos_optimiser sgd = {.method = FOS_SGD, .rate = 0.1, .momentum = 0.5, .weight_decay = 0.25};
    float value = 2, moment = 0;
    update(&sgd, &value, &(float){1}, &moment, 1); /* m = 1 + 0.5 */
    assert_close(value, 1.85, 1e-6, 0);
    update(&sgd, &value, &(float){-3}, &moment, 1); /* m = 0.75 - 3 + 0.4625 */
    assert_close(value, 2.02875, 1e-6, 0);
}

static void adam_takes_the_steps_worked_by_hand(void **state)
{
    (void)state;
    fos_optimiser adam = {.method = FOS_ADAM, .rate = 0.1, .momentum = 0.9, .step = 1};
    float values[] = {1, 1}, moments[4] = {0};
    update(&adam, values, (float[]){2, 0}, moments, 2);
    assert_close(values[0], 0.9, 1e-6, 0);
    assert_close(values[1], 1, 0, 0);
    adam.step++;
    update(&adam, values, (float[]){-1, 0}, moments, 2);
    assert_close(values[0], 0.9 - 0.1 * (0.08 / 0.19) / sqrt(0.004996 / 0.001999), 1e-6, 0);
}

static void adamw_decays_apart_from_the_gradient(void **state)
{
    (void)state;
    fos_optimiser adamw = {FOS_ADAMW, .rate = 0.1, .momentum = 0.9, .weight_decay = 0.5, .step = 1};
    float values[] = {2, 2}, moments[4] = {0};
    update(&adamw, values, (float[]){2, 0}, moments, 2);
    assert_close(values[0], 2 * 0.95 - 0.1, 1e-6, 0);
    assert_close(values[1], 2 * 0.95, 1e-6, 0);
    adamw.step++;
    adamw.rate = 0.4;
    update(&adamw, values, (float[]){-1, 0}, moments, 2);
    assert_close(values[0], 1.8 * 0.8 - 0.4 * (0.08 / 0.19) / sqrt(0.004996 / 0.001999), 1e-6, 0);
    assert_close(values[1], 1.9 * 0.8, 1e-6, 0);
}

static void one_cycle_has_the_rates_worked_by_hand(void **state)
{
    (void)state;
    assert_close(fos_one_cycle(1, 20), 0.04, 1e-12, 0);
    /* A fifth of the way up: the cosine of 36 degrees is half the golden ratio. */
    assert_close(fos_one_cycle(2, 20), 1 - 0.48 * (1 + (1 + sqrt(5)) / 4), 1e-12, 0);
    assert_close(fos_one_cycle(6, 20), 1, 1e-12, 0);
    assert_close(fos_one_cycle(13, 20), 0.500002, 1e-12, 0);
    assert_close(fos_one_cycle(20, 20), 4e-6, 1e-12, 0);
    for (uint64_t steps = 1; steps < 12; steps++)
        for (uint64_t step = 1; step <= steps; step++)
            assert_true(fos_one_cycle(step, steps) > 0 && fos_one_cycle(step, steps) <= 1);
}

static void every_value_moves_as_it_would_alone(void **state)
{
    (void)state;
    enum { COUNT = 70001 };
    fos_error error;
    assert_succeeds(fos_tiles_grant(3, &error), error);
    for (fos_descent method = FOS_ADAM; method <= FOS_ADAMW; method++) {
        fos_arena arena = {0};
        float *values = FOS_TAKE(&arena, float, COUNT), *alone = FOS_TAKE(&arena, float, COUNT);
        float *gradient = FOS_TAKE(&arena, float, COUNT);
        size_t each = fos_optimiser_moments(&(fos_optimiser){.method = method});
        float *moments = fos_arena_take(&arena, COUNT, each * sizeof(float));
        float *own = fos_arena_take(&arena, COUNT, each * sizeof(float));
        fos_random random = fos_random_start(1);
        for (fos_optimiser with = {method, 0.01, 0.9, 0.001, 1}; with.step <= 3; with.step++) {
            for (size_t i = 0; i < COUNT; i++) {
                gradient[i] = (float)fos_random_normal(&random);
                update(&with, &alone[i], &gradient[i], &own[each * i], 1);
            }
            update(&with, values, gradient, moments, COUNT);
        }
        assert_memory_equal(values, alone, COUNT * sizeof(float));
        fos_arena_free(&arena);
    }
    assert_succeeds(fos_tiles_grant(1, &error), error);
}

TEST_MAIN(cmocka_unit_test(sgd_takes_the_steps_worked_by_hand),
          cmocka_unit_test(adam_takes_the_steps_worked_by_hand),
          cmocka_unit_test(adamw_decays_apart_from_the_gradient),
          cmocka_unit_test(one_cycle_has_the_rates_worked_by_hand),
          cmocka_unit_test(every_value_moves_as_it_would_alone))
