#include "../support.h"

#include <foschia/metrics.h>
#include <foschia/random.h>

#include <math.h>
#include <string.h>

enum { CLASSES = 3, MOST_ROWS = 40 };

static fos_table *truth_of(size_t rows)
{
    fos_error error;
    fos_table *truth = fos_table_new(rows, 0, NULL, &error);
    assert_non_null(truth);
    truth->classes = CLASSES;
    return truth;
}

static void metrics_equal_scikit_learns(void **state)
{
    (void)state;
    static const uint32_t labels[] = {0, 0, 0, 0, 1, 1, 1, 2, 2, 2};
    /* With a tie, and an uncovered row. */
    static const double scores[] = {.7, .2, .1, .5, .5, 0,  .2, .6, .2, 0,  0,  0,  .2, .6, .2,
                                    .1, .8, .1, .5, .2, .3, .1, .2, .7, .3, .4, .3, 0,  0,  1};
    fos_table *truth = truth_of(FOS_COUNT(labels));
    memcpy(truth->label, labels, sizeof labels);
    fos_measures all;
    fos_error error;
    assert_succeeds(fos_measure(scores, truth, FOS_NO_POSITIVE, &all, NULL, NULL, &error), error);
    assert_close(all.metrics[FOS_ACCURACY], 0.6, 1e-12, 0);
    assert_close(all.metrics[FOS_BALANCED_ACCURACY], 0.611111111111111, 1e-12, 0);
    assert_close(all.metrics[FOS_MACRO_F1], 0.6476190476190476, 1e-12, 0);
    assert_close(all.metrics[FOS_MCC], 0.44136741475237473, 1e-12, 0);
    assert_close(all.metrics[FOS_AUC],
                 (0.6458333333333333 + 0.7857142857142857 + 0.9761904761904763) / 3, 1e-12, 0);
    assert_true(isnan(all.metrics[FOS_SENSITIVITY]));
    assert_close(all.metrics[FOS_BRIER], 0.22533333333333333, 1e-12, 0);

    assert_succeeds(fos_measure(scores, truth, 1, &all, NULL, NULL, &error), error);
    assert_close(all.metrics[FOS_AUC], 0.7857142857142857, 1e-12, 0);
    assert_close(all.metrics[FOS_SENSITIVITY], 2.0 / 3, 1e-12, 0);
    assert_close(all.metrics[FOS_SPECIFICITY], 4.0 / 7, 1e-12, 0);
    assert_close(all.metrics[FOS_BRIER], 0.1801111111111111, 1e-12, 0);
    fos_table_free(truth);
}

static void check_group(const fos_table *truth, const double *scores, size_t positive,
                        uint32_t left, const fos_measures *all, const double *influence)
{
    size_t rows[MOST_ROWS], count = 0;
    double kept[MOST_ROWS * CLASSES];
    for (size_t r = 0; r < truth->rows; r++) {
        if (truth->group[r] == left)
            continue;
        memcpy(kept + count * CLASSES, scores + r * CLASSES, CLASSES * sizeof *kept);
        rows[count++] = r;
    }
    fos_error error;
    fos_table *rest = fos_table_take(truth, rows, count, NULL, 0, &error);
    fos_measures without;
    assert_succeeds(fos_measure(kept, rest, positive, &without, NULL, NULL, &error), error);
    for (size_t m = 0; m < FOS_METRIC_COUNT; m++) {
        double change = without.metrics[m] - all->metrics[m];
        assert_close(influence[m], isnan(change) ? 0 : change, 0, 1e-12);
    }
    fos_table_free(rest);
}

static void influence_equals_measuring_again_without_the_group(void **state)
{
    (void)state;
    fos_random random = fos_random_start(5);
    for (int round = 0; round < 200; round++) {
        fos_table *truth = truth_of(4 + fos_random_below(&random, MOST_ROWS - 3));
        double scores[MOST_ROWS * CLASSES], influence[MOST_ROWS * FOS_METRIC_COUNT];
        for (size_t r = 0; r < truth->rows; r++) {
            truth->label[r] = (uint32_t)fos_random_below(&random, CLASSES);
            truth->group[r] = 1000 * (uint32_t)(r < 2 ? 7 - r : fos_random_below(&random, 8));
            for (size_t c = 0; c < CLASSES; c++)
                scores[r * CLASSES + c] = (double)fos_random_below(&random, 4);
        }
        size_t positive = round % 2 ? 1 : FOS_NO_POSITIVE, groups, checked = 0;
        fos_measures all;
        fos_error error;
        assert_succeeds(fos_measure(scores, truth, positive, &all, influence, &groups, &error),
                        error);
        bool seen[8] = {0};
        for (size_t r = 0; r < truth->rows; r++) {
            if (!seen[truth->group[r] / 1000])
                check_group(truth, scores, positive, truth->group[r], &all,
                            influence + FOS_METRIC_COUNT * checked++);
            seen[truth->group[r] / 1000] = true;
        }
        assert_int_equal(checked, groups);
        fos_table_free(truth);
    }
}

TEST_MAIN(cmocka_unit_test(metrics_equal_scikit_learns),
          cmocka_unit_test(influence_equals_measuring_again_without_the_group))
