/* A table's columns as a network's input: categories one-hot, each input fenced by the training
 * rows and then in their standard scores, and a missing value at their mean. */
#ifndef NETWORK_COLUMNS_H
#define NETWORK_COLUMNS_H

#include "common/inputs.h"
#include "common/standard.h"

/* With no inputs for a network on pictures. Its memory is in the arena that it was made with. */
typedef struct columns {
    fos_inputs inputs;
    double *lows, *highs; /* the ends of each input's fence */
    standard scale;
} columns;

int columns_fit(columns *self, const fos_table *training, fos_arena *arena, fos_error *error);

/* Adds its fields to a model's state, or returns -1 when out of memory. */
int columns_save(const columns *self, json_t *state);
int columns_load(columns *self, const json_t *state, fos_arena *arena, fos_error *error);

/* The input of each row of a table, row after row. */
const float *columns_encode(const columns *self, const fos_table *table, fos_arena *arena,
                            fos_error *error);

#endif
