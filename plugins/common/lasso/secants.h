/* Blocks' models leave out how each class bears on the others. Recent steps show that, and the
 * two loops of L-BFGS (Nocedal 1980) add it, one before the models are minimised and one after.
 * They touch only the coefficients that are not 0, where the penalty is smooth. */
#ifndef LASSO_SECANTS_H
#define LASSO_SECANTS_H

#include "block.h"

typedef struct lasso_secants {
    lasso_block *blocks, *end;
    size_t count; /* of the steps recalled; set it to 0 to forget them */
    double shares[LASSO_RECALLED], curvatures[LASSO_RECALLED]; /* between the loops */
} lasso_secants;

/* Corrects the gradients of the centred models. */
void lasso_secants_before(lasso_secants *self, lasso_penalty penalty);

/* Corrects the points of the minimised models. None crosses 0. */
void lasso_secants_after(const lasso_secants *self, lasso_penalty penalty);

/* Called before the members' values and gradients change, and then after. */
void lasso_secants_leave(lasso_secants *self);
void lasso_secants_arrive(lasso_secants *self);

#endif
