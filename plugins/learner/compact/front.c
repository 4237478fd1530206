/* The search's models shrink as their loss grows, but a smooth loss and the error need not agree on
 * their order. A model stays only if it errs less than every smaller one, which also leaves them in
 * order of error. */
#include "front.h"

#include <foschia/metrics.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double weighted_errors(const double *scores, const fos_table *training,
                              const double *weights)
{
    fos_tally tally;
    fos_tally_scores(&tally, scores, training);
    double wrong = 0;
    for (size_t c = 0; c < training->classes; c++)
        wrong += weights[c] * (tally.of_class[c].actual - tally.of_class[c].right);
    return wrong;
}

int front_settle(fos_fit *fit, const fos_table *training, const json_t *class_weights,
                 fos_error *error)
{
    double weights[FOS_MAX_CLASSES], least = INFINITY;
    if (fos_weigh_classes(class_weights, training, weights, error))
        return -1;
    double *scores = calloc(training->rows, training->classes * sizeof *scores);
    int status = scores ? 0 : fos_fail_memory(error);
    for (size_t i = fit->count; i-- > 0 && status == 0;) {
        fos_model *model = fit->models[i];
        status = model->methods->apply(model, training, scores, error);
        double wrong = weighted_errors(scores, training, weights);
        if (wrong < least) {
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
