/* What training leaves of a network: the tensors that are its own, and how it went. */
#ifndef TRAINING_TRAINED_H
#define TRAINING_TRAINED_H

#include "assembly.h"

/* Start from {0}, and free it after a failure too. */
typedef struct trained {
    fos_array *owned; /* in PyTorch's order */
    size_t owned_count;
    size_t parameters; /* frozen ones too */
    bool needs_pretrained;
    json_t *history;   /* an object for each epoch */
    size_t kept_epoch; /* from 1; 0 for the starting weights */
    fos_arena arena;
} trained;

/* Makes room for the tensors, and an empty history. */
int trained_lay_out(trained *self, const assembly *built, fos_error *error);
void trained_free(trained *self);

/* Copies the network's present tensors. */
int trained_keep(trained *self, const assembly *built, size_t epoch, fos_error *error);

#endif
