/* The models shrink as their loss grows, but the loss and the error need not agree on their order.
 * The first is the chosen one. Another stays only if it is smaller and errs more than that, and
 * errs less than every smaller one, which leaves them all in order of error. */
#include "front.h"

#include <foschia/metrics.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int count_errors(const fos_model *model, const fos_table *training, const double *weights,
                        double *scores, double *wrong, fos_error *error)
{
    if (model->methods->apply(model, training, scores, error))
        return -1;
    fos_tally tally;
    fos_tally_scores(&tally, scores, training);
    *wrong = 0;
    for (size_t c = 0; c < training->classes; c++)
        *wrong += weights[c] * (tally.of_class[c].actual - tally.of_class[c].right);
    return 0;
}

int front_settle(fos_fit *fit, const fos_table *training, const json_t *class_weights,
                 fos_error *error)
{
    double weights[FOS_MAX_CLASSES], least = INFINITY, of_chosen = 0, wrong = 0;
    if (fos_weigh_classes(class_weights, training, weights, error))
        return -1;
    const fos_model *chosen = fit->models[0];
    double *scores = calloc(training->rows, training->classes * sizeof *scores);
    int status = scores ? count_errors(chosen, training, weights, scores, &of_chosen, error)
                        : fos_fail_memory(error);
    for (size_t i = fit->count; i-- > 1 && status == 0;) {
        fos_model *model = fit->models[i];
        status = count_errors(model, training, weights, scores, &wrong, error);
        if (wrong < least && wrong > of_chosen &&
            model->size.conditions < chosen->size.conditions) {
            least = wrong;
            continue;
        }
        model->methods->free(model);
        memmove(fit->models + i, fit->models + i + 1, (--fit->count - i) * sizeof(fos_model *));
    }
    free(scores);
    fit->chosen = 0;
    return status;
}
