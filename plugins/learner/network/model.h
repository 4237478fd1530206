/* A trained network: the tensors that are its own, and how its training went. It builds the network
 * afresh for each table that it scores, so it holds no memory for passes in between. */
#ifndef NETWORK_MODEL_H
#define NETWORK_MODEL_H

#include "assembly.h"

typedef struct trained {
    fos_model model;
    const settings *settings;
    const fos_resources *resources;
    fos_array *owned; /* in PyTorch's order */
    size_t owned_count;
    bool needs_pretrained;
    char pretrained_hash[17]; /* empty if it started from random weights */
    json_t *history;          /* an object for each epoch */
    size_t kept_epoch;        /* from 1; 0 for the starting weights */
    fos_arena arena;
} trained;

/* With room for the tensors, and an empty history. */
trained *trained_new(const assembly *built, fos_error *error);

/* Copies the network's present tensors. */
int trained_keep(trained *model, const assembly *built, size_t epoch, fos_error *error);

fos_model *trained_load(const void *params, const json_t *state, fos_names classes,
                        const fos_resources *resources, fos_error *error);

#endif
