/* Cox's partial likelihood, against its definition and finite differences. */
#include "../support.h"

#include "common/cox.h"

#include <foschia/random.h>

#include <math.h>

enum { ROWS = 40, PADDED = 48 };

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

/* The loss and its derivatives, back in the cohort's own order. */
typedef struct answers {
    double loss, gradient[ROWS], curvature[ROWS], change[ROWS];
} answers;

static answers answers_for(const cohort *of, size_t rows, const double *direction)
{
    fos_arena arena = {0};
    fos_lineup lineup = fos_lineup_of(of->time, of->event, rows, &arena);
    double weights[PADDED] = {0}, log_hazard[PADDED] = {0}, found[3][PADDED];
    float along[PADDED] = {0};
    for (size_t place = 0; place < rows; place++) {
        weights[place] = of->weights[lineup.row_at[place]];
        log_hazard[place] = of->log_hazard[lineup.row_at[place]];
        along[place] = (float)direction[lineup.row_at[place]];
    }
    fos_cox cox = fos_cox_new(&lineup, weights, &arena);
    fos_hazards hazards = fos_hazards_new(rows, &arena);
    answers made = {.loss = fos_cox_loss(&cox, log_hazard, &hazards, NULL)};
    assert_true(fos_cox_loss(&cox, log_hazard, &hazards, found[0]) == made.loss);
    fos_cox_curvature(&cox, &hazards, found[1]);
    fos_cox_curve(&cox, &hazards, along, found[2]);
    for (size_t place = 0; place < rows; place++) {
        made.gradient[lineup.row_at[place]] = found[0][place];
        made.curvature[lineup.row_at[place]] = found[1][place];
        made.change[lineup.row_at[place]] = found[2][place];
    }
    fos_arena_free(&arena);
    return made;
}

static double loss_moved(cohort of, size_t row, double by, const double *direction, double along)
{
    of.log_hazard[row] += by;
    for (size_t r = 0; r < ROWS; r++)
        of.log_hazard[r] += along * direction[r];
    return loss_by_definition(&of);
}

static void the_loss_and_its_derivatives_follow_the_definition(void **state)
{
    (void)state;
    const double step = 1e-3;
    for (size_t rows = 1; rows <= ROWS; rows++) {
        cohort c = draw_cohort(rows);
        double direction[ROWS];
        for (size_t r = 0; r < ROWS; r++) {
            direction[r] = (double)(r % 5) / 4 - 0.5;
            c.weights[r] *= r < rows;
        }
        answers found = answers_for(&c, rows, direction);
        double loss = loss_by_definition(&c);
        assert_true(fabs(found.loss - loss) < 1e-11);
        for (size_t r = 0; r < rows; r++) {
            double above = loss_moved(c, r, step, direction, 0);
            double below = loss_moved(c, r, -step, direction, 0), mixed = 0;
            assert_true(fabs(found.gradient[r] - (above - below) / (2 * step)) < 1e-6);
            assert_true(fabs(found.curvature[r] - (above + below - 2 * loss) / (step * step)) <
                        1e-5);
            for (int corner = 0; corner < 4; corner++) {
                double own = corner & 1 ? 1 : -1, all = corner & 2 ? 1 : -1;
                mixed += own * all * loss_moved(c, r, own * step, direction, all * step);
            }
            assert_true(fabs(found.change[r] - mixed / (4 * step * step)) < 1e-5);
        }
    }
}

static void huge_hazards_do_not_overflow(void **state)
{
    (void)state;
    cohort c = {{3, 1, 2}, {1e4, 1e4, 1e4}, {1, 1, 1}, {true, true, true}};
    assert_true(fabs(answers_for(&c, 3, c.weights).loss - log(6)) < 1e-12);
}

/* Four are at risk of one event at time 1, and three of two at time 2. */
static void residuals_are_events_less_those_expected(void **state)
{
    (void)state;
    fos_arena arena = {0};
    const double *found =
        fos_cox_residuals((double[]){2, 1, 3, 2}, (bool[]){true, true, false, true}, 4, &arena);
    const double wanted[] = {1.0 / 12, 3.0 / 4, -11.0 / 12, 1.0 / 12};
    for (size_t r = 0; r < 4; r++)
        assert_true(fabs(found[r] - wanted[r]) < 1e-15);
    fos_arena_free(&arena);
}

TEST_MAIN(cmocka_unit_test(the_loss_and_its_derivatives_follow_the_definition),
          cmocka_unit_test(huge_hazards_do_not_overflow),
          cmocka_unit_test(residuals_are_events_less_those_expected))
