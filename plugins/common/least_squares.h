/* Ridge regression by the sweep operator (Goodnight 1979), with which a column can leave the model
 * again at the cost of one pass over the matrix. */
#ifndef COMMON_LEAST_SQUARES_H
#define COMMON_LEAST_SQUARES_H

#include <foschia/base.h>

typedef struct squares {
    size_t count;  /* of columns; the target follows them */
    size_t stride; /* of the matrix */
    double
        *matrix; /* the products of the columns and the target, swept on the columns that are in */
    double *pivot, *ridge;
    bool *is_in;
    size_t anchor_count;
    double *anchors; /* further rows, `stride` apart, which are penalties and no data */
} squares;

/* For up to `most` columns and as many anchors. The caller tests `arena->failed`. */
squares squares_new(size_t most, fos_arena *arena);

/* Starts a fit of `count` columns to the one after them. The list has room for three more. Columns
 * have `length` floats, in whole lanes. */
void squares_start(squares *self, const float **columns, size_t count, size_t length);

/* Until the fit: the product of two columns, of which either may be the target. */
double squares_product(const squares *self, size_t first, size_t second);

/* A row of zeros for the caller to fill: a value for each column, and then the target. */
double *squares_anchor(squares *self);

/* Brings every column in, each with the `ridge` that the caller has set. */
void squares_fit(squares *self);

/* What the ridge and the anchors charge for some coefficients. */
double squares_penalty(const squares *self, const double *coefficients);

/* 0 for a column that is not in. */
double squares_coefficient(const squares *self, size_t column);

/* The sum of the squared errors and the penalty. */
double squares_loss(const squares *self);

/* What leaving a column out would add to that. */
double squares_worth(const squares *self, size_t column);
void squares_drop(squares *self, size_t column);

/* What bringing in a new column would take off the loss. `products` are its own with each column
 * and then the target, and `square` is that with itself, plus its ridge. */
double squares_gain(const squares *self, const double *products, double square);

/* Adds to the coefficients the fit of what they miss of the target, given as `residual`. */
void squares_correct(squares *self, const float *const *columns, const float *residual,
                     size_t length, double *coefficients);

double dot_product(const float *first, const float *second, size_t length);

/* The same for every pair, with far fewer loads. `products[j][i]` is of `first[i]` and `second[j]`.
 */
void dot_products(const float *const *first, size_t first_count, const float *const *second,
                  size_t second_count, size_t length, double *const *products);

#endif
