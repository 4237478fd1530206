/* One small decision tree, which predicts, saves and describes itself. */
#ifndef TREE_MODEL_H
#define TREE_MODEL_H

#include "common/cart.h"
#include "common/inputs.h"

#include <foschia/learner.h>

enum { MAX_NODES = 2 * FOS_CART_MAX_LEAVES - 1 };

typedef struct node {
    size_t left; /* the right child follows it; 0 in a leaf */
    size_t input;
    double threshold; /* values up to it go left; DBL_MAX parts the present from the missing */
    bool missing_go_left, met_missing;
    size_t rows;    /* of a leaf: the training rows in it */
    double *values; /* of a leaf: each class's share, or the mean of the target */
} node;

typedef struct decision_tree {
    fos_model model;
    fos_inputs inputs; /* those that its splits use; without a split, any one */
    node nodes[MAX_NODES];
    size_t count;
    fos_arena arena; /* holds the tree too */
} decision_tree;

static inline size_t value_count(const decision_tree *self)
{
    return self->model.classes ? self->model.classes : 1;
}

static inline size_t child_of(const node *split, double value)
{
    return split->left + (isnan(value) ? !split->missing_go_left : value > split->threshold);
}

/* Its nodes are zeros, with room for their values. */
decision_tree *decision_tree_new(size_t classes, fos_error *error);

/* Once the nodes and inputs are in place. */
void decision_tree_measure(decision_tree *self);

fos_model *decision_tree_load(const void *params, const json_t *state, fos_names classes,
                              fos_error *error);

#endif
