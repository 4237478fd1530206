/* Small networks for tests, and a twin of the engine that fuses nothing and reuses nothing. */
#ifndef TESTS_GRAPHS_H
#define TESTS_GRAPHS_H

#include "twins.h"

#include <foschia/network.h>

enum { MAX_LAYERS = 48, CLASSES = 3 };

/* Layer i is named "l" and i. `from` is NULL, or names as JSON without the brackets. */
typedef struct line {
    const char *plugin, *params, *from;
} line;

/* A network's data, from lines that end with {0}. In their JSON, ' stands for ". */
json_t *graph_data(const line *lines, size_t side, size_t channels);

/* Residual blocks, chains and pools in a random order, with random layers frozen. */
json_t *graph_draw(fos_random *random);

typedef struct graph {
    fos_arena arena;
    json_t *data; /* resolved */
    fos_network *network;
    size_t batch, layer_count;
    float *images;
    fos_targets targets;

    /* The twin's. Value 0 is the images, and value i + 1 is layer i's output. */
    double *values[MAX_LAYERS + 1], *tensors[MAX_LAYERS * FOS_MAX_TENSORS];
    bool training;
    size_t first; /* the first layer that graph_loss computes again */
} graph;

/* Takes the data over, and draws tensors, images and labels. */
void graph_open(graph *made, json_t *data, size_t batch, fos_random *random);
void graph_close(graph *done);

/* Builds the network again, with the same tensors and one layer frozen or thawed. */
void graph_freeze(graph *of, size_t layer, bool frozen);

/* `values` as a whole batch of a value. */
fos_batch graph_batch(const graph *of, size_t value, const float *values);

/* Values in one batch. */
size_t graph_count(const graph *of, size_t value);

/* Gives the twin the network's tensors as they now are. */
void graph_copy_tensors(graph *of);

/* The twin's loss, which also fills its values. `context` is the graph. */
double graph_loss(void *context);

#endif
