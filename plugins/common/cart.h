/* Trees with binary splits, for classes, or for a target in standard scores with every label 0. One
 * grower sorts a table once and grows many trees. */
#ifndef COMMON_CART_H
#define COMMON_CART_H

#include <foschia/random.h>
#include <foschia/table.h>

#include <math.h>

enum { FOS_CART_MAX_LEAVES = 256 }; /* as a limit */

typedef struct fos_cart_limits {
    size_t depth;    /* the most splits on a path */
    size_t min_leaf; /* the least weight of a leaf; at least 1 */
    size_t tried;    /* how many columns a node draws, and more until one splits it; 0 for all */
    size_t leaves;   /* the most leaves, gained by the best splits first; 0 for no limit */
} fos_cart_limits;

typedef struct fos_cart_node {
    size_t left;    /* the right child follows it; 0 in a leaf */
    uint32_t label; /* the heaviest class; the first of equals */
    bool missing_go_left;
    size_t column;
    double threshold;     /* values up to it go left; DBL_MAX parts the present from the missing */
    double margin;        /* from the threshold to the nearest value among the node's rows, or 0 */
    double gain;          /* the fall in impurity, times the node's share of the root's weight */
    const uint32_t *rows; /* those that count here; a leaf's ascend */
    size_t count;
} fos_cart_node;

/* Borrowed from the grower, until it grows another. */
typedef struct fos_cart_tree {
    fos_cart_node *nodes; /* the root first */
    size_t count;
    const double *root_gains; /* of each column: what its best split of the root would gain */
} fos_cart_tree;

/* For one thread. The table must outlive it. */
typedef struct fos_cart fos_cart;

/* Whether every threshold is tried, or in a large node only some; see bins.h. */
typedef enum fos_cart_splits { FOS_CART_EXACT, FOS_CART_BINNED } fos_cart_splits;

/* Lives in `arena`. Refuses a table with no rows, columns or outcome. */
fos_cart *fos_cart_new(const fos_table *table, fos_cart_splits splits, fos_arena *arena,
                       fos_error *error);

/* Draws as many groups as the table has, with replacement. Writes how often each row was drawn. */
void fos_cart_bootstrap(fos_cart *cart, fos_random *random, uint32_t *weights);

/* A row counts `weights[row]` times, and some row must count. Does not allocate. `random` is used
 * only to draw columns. */
fos_cart_tree fos_cart_grow(fos_cart *cart, const uint32_t *weights, const fos_cart_limits *limits,
                            fos_random *random);

#endif
