/* The LASSO and the elastic net, for classes, a number or survival. On standard scores of the
 * inputs, and with free intercepts, they minimise
 *
 *     mean loss + penalty (l1_ratio sum |b| + (1 - l1_ratio) sum b^2 / 2).
 *
 * For a number and one input of covariance c, the LASSO's b is c, moved towards 0 by the penalty.
 */
#ifndef LASSO_LASSO_H
#define LASSO_LASSO_H

#include "common/class_list.h"
#include "common/folds.h"
#include "common/inputs.h"
#include "common/standard.h"

#include <foschia/learner.h>

typedef struct lasso_settings {
    double penalty, l1_ratio;
    int folds, choose;
    const json_t *class_weights;
} lasso_settings;

enum { LASSO_BEST, LASSO_SIMPLEST };
extern const char *const lasso_choices[];

#define LASSO_SCHEMA                                                                               \
    FOS_NUMBER(lasso_settings, penalty, 0, 0, 1e100,                                               \
               "its strength, on the mean loss; 0 chooses it on inner folds"),                     \
        FOS_NUMBER(lasso_settings, l1_ratio, 1, 0.01, 1,                                           \
                   "the L1 share of the penalty; below 1 it is the elastic net"),                  \
        FOS_INTEGER(lasso_settings, folds, 5, 2, FOS_MAX_FOLDS,                                    \
                    "how many inner folds; each keeps its patients whole"),                        \
        FOS_CHOICE(lasso_settings, choose, "best", lasso_choices,                                  \
                   "the penalty of least held-out loss, or the largest within a standard error"),  \
        FOS_CLASS_WEIGHTS(lasso_settings)

/* A noun phrase, for a plugin's `methods`. */
#define LASSO_METHODS                                                                                \
    "a {outcome=classes?logistic }{outcome=number?linear }{outcome=survival?Cox }regression"         \
    "{outcome=survival? {@Cox DR. Regression models and life-tables. Journal of the Royal "          \
    "Statistical Society B 1972;34(2):187–220.}}, penalised by "                                   \
    "{l1_ratio=1?the LASSO {@Tibshirani R. Regression shrinkage and selection via the lasso. "       \
    "Journal of the Royal Statistical Society B 1996;58(1):267–288.}|the elastic net {@Zou H, "    \
    "Hastie T. Regularization and variable selection via the elastic net. Journal of the Royal "     \
    "Statistical Society B 2005;67(2):301–320.} with an L1 share of {l1_ratio}}, on standardised " \
    "features{missing=false?|, with the mean for a missing value}, and with {penalty=0?the "         \
    "{choose=best?penalty of "                                                                       \
    "least deviance|largest penalty within one standard error of the least deviance}{-choose} in "   \
    "{folds}-fold cross-validation on the training {units}|a penalty of {penalty}}"

/* All of it is in the arena. */
typedef struct lasso_fit {
    fos_inputs inputs;
    standard scale;
    class_list seen;
    double *coefficients; /* of each function, a pinned one too: the inputs', then the intercept */
    double penalty;       /* the one used */
    size_t first;         /* the input that is first to enter as the penalty falls */
    bool converged;
    bool is_idle; /* on the inner folds, it did no better than without features */
} lasso_fit;

int lasso_regress(const lasso_settings *with, const fos_table *training, fos_random *random,
                  lasso_fit *fit, fos_arena *arena, fos_error *error);

/* Writes the features that have a coefficient, the largest first, to `features`, which has room
 * for all. Where none has, it gives the first to enter. Returns how many, or 0 if the arena fails.
 */
size_t lasso_features(const lasso_fit *fit, size_t *features, fos_arena *arena);

#endif
