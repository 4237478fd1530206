/* The number that a network predicts. It learns it in standard scores of the training rows. */
#ifndef NETWORK_TARGET_H
#define NETWORK_TARGET_H

#include "fence.h"

#include <foschia/table.h>

#include <jansson.h>

/* With no name for a network that predicts classes. */
typedef struct target {
    const char *name; /* in the arena that it was made with */
    double mean, deviation;
    fence learnt; /* a wild value counts as the nearest that is not */
} target;

int target_fit(target *self, const fos_table *training, fos_arena *arena, fos_error *error);

/* Adds its field to a model's state, or returns -1 when out of memory. */
int target_save(const target *self, json_t *state);
int target_load(target *self, const json_t *state, fos_arena *arena, fos_error *error);

float target_score(const target *self, double value);
/* Finite, for a finite score. */
double target_value(const target *self, float score);

#endif
