/* One tree of a forest, kept small and laid out for voting. */
#ifndef FOREST_TREE_H
#define FOREST_TREE_H

#include "common/cart.h"

#include <jansson.h>

#define TREE_MAX_INPUTS (1U << 23)

/* A leaf sends every value left, to itself, so that a walk needs no test for leaves. */
typedef struct tree_node {
    double threshold; /* greater values go right */
    uint32_t left;    /* the right child follows it */
    unsigned input : 23, missing_go_right : 1, label : 8;
} tree_node;

/* Breadth first, so the children of split k, counting from 0, are nodes 2k + 1 and 2k + 2. */
typedef struct tree {
    tree_node *nodes;
    size_t count;
} tree;

static inline bool tree_splits_at(const tree *of, size_t node)
{
    return of->nodes[node].left != node;
}

/* The nodes live in `arena`. */
int tree_copy(fos_cart_tree grown, tree *copy, fos_arena *arena, fos_error *error);
int tree_load(const json_t *saved, size_t inputs, size_t classes, tree *loaded, fos_arena *arena,
              fos_error *error);

/* NULL when out of memory. */
json_t *tree_save(const tree *of);

/* Is given one tree's labels for `count` rows from `first` on. */
typedef void tally_leaves(void *context, size_t first, size_t count, const uint32_t *labels);

/* Tallies each row's leaf in each tree, in the order of the trees. */
void trees_count(const tree *trees, size_t count, const fos_table *inputs, tally_leaves *tally,
                 void *context);

/* Adds 1 to `upper` for each class that a row may get, whatever its `unknown` inputs are, and to
 * `lower` if there is just one. `queue` has room for the tree's nodes. */
void tree_bound(const tree *voter, const fos_table *inputs, size_t row, const bool *unknown,
                uint32_t *queue, double *lower, double *upper);

#endif
