/* A trained network: the tensors that are its own, and how its training went. It builds the network
 * afresh for each table that it scores, so it holds no memory for passes in between. */
#ifndef NETWORK_MODEL_H
#define NETWORK_MODEL_H

#include "common/training/trained.h"

typedef struct classifier {
    fos_model model;
    const settings *settings;
    const fos_resources *resources;
    trained weights;
    char pretrained_hash[17]; /* empty if it started from random weights */
} classifier;

/* As assembly_build, for a network that must end with a score for each class. */
int classifier_assemble(assembly *built, const settings *with, const fos_resources *resources,
                        size_t classes, fos_error *error);

/* With room for the tensors, and an empty history. */
classifier *classifier_new(const assembly *built, fos_error *error);

fos_model *classifier_load(const void *params, const json_t *state, fos_names classes,
                           const fos_resources *resources, fos_error *error);

#endif
