/* Cox's partial likelihood, against its definition and finite differences. */
#include "../support.h"

#include "common/cox.h"

#include <foschia/random.h>

#include <math.h>

enum { ROWS = 40 };

typedef struct cohort {
    double time[ROWS], log_hazard[ROWS], weights[ROWS];
    bool event[ROWS];
} cohort;

/* With tied times, and rows of no weight. */
static cohort draw_cohort(uint64_t seed)
{
    fos_random random = fos_random_start(seed);
    cohort made;
    for (size_t r = 0; r < ROWS; r++) {
        made.time[r] = (double)fos_random_below(&random, 15);
        made.event[r] = fos_random_below(&random, 3) > 0;
        made.log_hazard[r] = 4 * fos_random_unit(&random);
        made.weights[r] = (double)fos_random_below(&random, 4) / 2;
    }
    return made;
}

static double loss_by_definition(const cohort *of)
{
    double loss = 0;
    for (size_t i = 0; i < ROWS; i++) {
        double at_risk = 0;
        for (size_t j = 0; j < ROWS; j++)
            at_risk += of->time[j] >= of->time[i] ? of->weights[j] * exp(of->log_hazard[j]) : 0;
        if (of->event[i] && of->weights[i] > 0)
            loss += of->weights[i] * (log(at_risk) - of->log_hazard[i]);
    }
    return loss;
}

static void the_loss_and_its_derivatives_follow_the_definition(void **state)
{
    (void)state;
    const double step = 1e-3;
    for (uint64_t seed = 0; seed < 20; seed++) {
        cohort c = draw_cohort(seed);
        fos_arena arena = {0};
        fos_cox *cox = fos_cox_new(c.time, c.event, ROWS, &arena);
        double gradient[ROWS], curvature[ROWS], loss = loss_by_definition(&c);
        assert_true(fabs(fos_cox_loss(cox, c.log_hazard, c.weights, gradient, curvature) - loss) <
                    1e-11);
        for (size_t r = 0; r < ROWS; r++) {
            cohort up = c, down = c;
            up.log_hazard[r] += step;
            down.log_hazard[r] -= step;
            double above = loss_by_definition(&up), below = loss_by_definition(&down);
            assert_true(fabs(gradient[r] - (above - below) / (2 * step)) < 1e-6);
            assert_true(fabs(curvature[r] - (above + below - 2 * loss) / (step * step)) < 1e-5);
        }
        fos_arena_free(&arena);
    }
}

static void huge_hazards_do_not_overflow(void **state)
{
    (void)state;
    fos_arena arena = {0};
    fos_cox *cox = fos_cox_new((double[]){3, 1, 2}, (bool[]){true, true, true}, 3, &arena);
    assert_true(fabs(fos_cox_loss(cox, (double[]){1e4, 1e4, 1e4}, NULL, NULL, NULL) - log(6)) <
                1e-12);
    fos_arena_free(&arena);
}

TEST_MAIN(cmocka_unit_test(the_loss_and_its_derivatives_follow_the_definition),
          cmocka_unit_test(huge_hazards_do_not_overflow))
