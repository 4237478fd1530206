/* Minimises a loss under one penalty after another, each time from the last answer. */
#ifndef LASSO_DESCENT_H
#define LASSO_DESCENT_H

#include "loss.h"
#include "quadratic.h"

static inline bool lasso_has_many_classes(const lasso_sample *sample)
{
    return sample->functions > 8;
}

/* The working set's limit, which keeps its Hessian within 32 MB. Of many classes, it is each one's.
 */
enum { LASSO_MAX_COEFFICIENTS = 2048 };

typedef enum lasso_ending {
    LASSO_REACHED,
    LASSO_STALLED,
    LASSO_CROWDED /* it needs more coefficients than the limit, or than the arena could give */
} lasso_ending;

typedef struct lasso_descent lasso_descent;

/* Starts with the intercepts fitted and all else 0. Lives in `arena`, and takes more from it as it
 * goes. NULL if that fails. */
lasso_descent *lasso_descent_new(const lasso_sample *sample, uint32_t held_out, fos_arena *arena);

/* Before any run: the least l1 at which every coefficient is 0, and the input that enters below. */
double lasso_descent_threshold(lasso_descent *self, size_t *input);

/* Runs until no slope is steeper than `tolerance`. */
lasso_ending lasso_descent_run(lasso_descent *self, lasso_penalty penalty, double tolerance);

/* The summed loss of the held-out rows: that of `all`, less that of the rows that it was fitted on.
 * For survival this is Verweij and van Houwelingen's, which needs no risk sets within the fold. */
double lasso_descent_test(const lasso_descent *self, const lasso_loss *all);

/* `coefficients` starts as zeros. Each function has one for each input, and then the intercept. */
void lasso_descent_write(const lasso_descent *self, double *coefficients);

#endif
