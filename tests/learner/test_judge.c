/* The loss of compact rules, whose odds are kept and added up in groups, against its definition. */
#include "models.h"

#include "learner/compact/loss.h"

#include <math.h>

enum { MOST_CLASSES = 150, SHARPNESS = 4 };

/* Each class has two rows, and one rule that always fires. */
static void check_losses(size_t classes, const fos_logic *logic)
{
    char letters[MOST_CLASSES][24];
    const char *names[MOST_CLASSES];
    fos_rule rules[MOST_CLASSES];
    for (size_t c = 0; c < classes; c++) {
        snprintf(letters[c], sizeof letters[c], "c%zu", c);
        names[c] = letters[c];
        rules[c] = (fos_rule){.consequent = c, .gene = 0.5F};
    }
    fos_error error;
    fos_table *table = blobs(2 * classes, 1, 2, 0, 1);
    assert_succeeds(fos_table_set_classes(table, (fos_names){names, classes}, &error), error);
    for (size_t r = 0; r < table->rows; r++)
        table->label[r] = (uint32_t)(r / 2);
    fos_evaluator *evaluator = fos_evaluator_new(logic, table, NULL, classes, &error);
    judge by = judge_new(evaluator, &table->arena);
    fos_random random = fos_random_start(classes);
    for (size_t change = 0; change < 2 * classes; change++) {
        /* Few weights, so that kept odds are often met again. */
        rules[fos_random_below(&random, classes)].gene = (float)fos_random_below(&random, 3) / 2;
        double total = 0, mean = 0;
        for (size_t c = 0; c < classes; c++) {
            total += exp(SHARPNESS * (double)rules[c].gene);
            mean += SHARPNESS * (double)rules[c].gene / (double)classes;
        }
        judge_hear(&by, rules, classes, SHARPNESS);
        assert_close(judge_loss(&by), log(total) - mean, 0, 1e-4);
    }
    fos_evaluator_free(evaluator);
    fos_table_free(table);
}

static void the_loss_follows_each_change_for_any_number_of_classes(void **state)
{
    (void)state;
    fos_component *set = test_component("set", "triangle", "{}");
    fos_component *inference = test_component("inference", "weighted_vote", "{'weights': 'tuned'}");
    fos_logic logic = fos_logic_of(*set, *inference);
    const size_t counts[] = {2, 5, FEW_CLASSES, FEW_CLASSES + 1, MOST_CLASSES};
    for (size_t i = 0; i < FOS_COUNT(counts); i++)
        check_losses(counts[i], &logic);
    fos_component_free(set);
    fos_component_free(inference);
}

TEST_MAIN(cmocka_unit_test(the_loss_follows_each_change_for_any_number_of_classes))
