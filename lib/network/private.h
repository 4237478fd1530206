/* What the engine's files share. Value 0 is the images, and value i + 1 is layer i's output. */
#ifndef NETWORK_PRIVATE_H
#define NETWORK_PRIVATE_H

#include "memory.h"

#include <foschia/network.h>

typedef struct node {
    fos_network_layer about;
    fos_component *component;
    const fos_layer *api;
    size_t inputs[FOS_MAX_INPUTS]; /* values */
    fos_layer_plan plan;

    fos_tensor *tensors; /* its part of the network's */
    buffer values[FOS_MAX_TENSORS], gradients[FOS_MAX_TENSORS];
    buffer prepared[2];
    bool is_prepared[2];

    /* Of the current pass. */
    bool training, learns, runs_backward;
    void *kept;
} node;

/* Memory of the pool, or of someone else. */
typedef struct buffer_ref {
    void *values;
    bool is_pooled;
} buffer_ref;

typedef struct value {
    fos_shape shape;
    fos_element element;
    size_t readers, last_reader;

    /* Of the current pass. */
    bool has_gradient;
    bool is_retained; /* outlives its last reader's forward */
    buffer_ref data, gradient;
} value;

/* One call of a layer's `forward`, which also stands for the layers that it absorbs. */
typedef struct step {
    size_t first, end;
    unsigned effects;
    size_t scaler, addend; /* a layer and a value, as the effects need */
} step;

typedef enum progress { IDLE, AFTER_FORWARD, AFTER_LOSS, AFTER_BACKWARD } progress;

struct fos_network {
    fos_arena arena;
    const fos_device *device;
    fos_network_size size;
    fos_element precision;
    size_t layer_count, tensor_count;
    node *nodes;
    value *values;
    fos_tensor *tensors;

    buffer_pool activations;
    buffer scratch, thread_scratch;

    fos_network_pass pass; /* the current one, with its end filled in */
    progress progress;
    step *steps;
    size_t step_count;
};

/* architecture.c: the layers and their plans, with no tensors yet. */
fos_network *network_plan(const fos_architecture *architecture, fos_network_size size,
                          const fos_device *device, fos_error *error);

/* tensors.c */
int network_make_tensors(fos_network *network, fos_error *error);

/* schedule.c: checks the pass, and sets the steps and all that is "of the current pass". */
int network_schedule(fos_network *network, const fos_network_pass *pass, fos_error *error);

/* calls.c: a layer's pass, with its tensors, its scratch and, if asked, what it prepares. */
int network_open_call(fos_network *network, size_t layer, fos_direction direction, bool prepare,
                      fos_layer_pass *call, fos_error *error);
/* calls.c: memory from the pool for a value or its gradient. */
int network_take(fos_network *network, size_t value_index, size_t images, buffer_ref *ref,
                 fos_error *error);
void network_drop(fos_network *network, buffer_ref *ref);

/* backward.c: gives memory to each wanted gradient of a layer's inputs that has none in `made`. */
int network_place_gradients(fos_network *network, const node *layer, buffer_ref *made,
                            fos_error *error);
/* backward.c: adds those gradients, once they are computed, to what the inputs have so far. */
int network_add_gradients(fos_network *network, const node *layer, buffer_ref *made,
                          fos_error *error);
void network_drop_gradients(fos_network *network);

/* Of one image. */
static inline size_t value_bytes(const value *of)
{
    return fos_shape_count(of->shape) * fos_element_size(of->element);
}

static inline bool network_is_cut(const fos_network *network, size_t layer)
{
    return layer == network->layer_count || network->nodes[layer].about.is_cut;
}

static inline bool is_watched(const fos_network *network, size_t layer)
{
    return network->pass.mode == FOS_EXPLAIN && network->pass.watched == layer;
}

static inline bool node_can_learn(const node *layer)
{
    for (size_t t = 0; t < layer->plan.tensor_count; t++)
        if (!layer->plan.tensors[t].is_statistic)
            return !layer->about.frozen;
    return false;
}

/* Whether training changes it, or makes it draw. */
static inline bool node_varies(const node *layer)
{
    return !layer->about.frozen && (layer->plan.tensor_count > 0 || layer->plan.is_random);
}

static inline void node_forget_prepared(node *layer)
{
    layer->is_prepared[FOS_FORWARD] = layer->is_prepared[FOS_BACKWARD] = false;
}

#endif
