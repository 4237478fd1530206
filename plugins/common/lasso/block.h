/* Some of the working set's coefficients, with the quadratic model of the loss along them. */
#ifndef LASSO_BLOCK_H
#define LASSO_BLOCK_H

#include "quadratic.h"

enum { LASSO_RECALLED = 8 }; /* steps */

typedef struct lasso_member {
    size_t function, column;
    double value, gradient;
    /* How those two changed in recent steps, the latest first. Only secants.c reads them. */
    double moved[LASSO_RECALLED], bent[LASSO_RECALLED];
} lasso_member;

typedef struct lasso_block {
    size_t first, end; /* its functions */
    lasso_member *members;
    lasso_quadratic model; /* has as many coefficients as there are members */
} lasso_block;

/* For so many members. False if the arena fails. */
bool lasso_block_make_room(lasso_block *self, size_t count, fos_arena *arena);

/* Puts the model at the members' point, and returns its steepest slope there. */
double lasso_block_centre(lasso_block *self, lasso_penalty penalty);

#endif
