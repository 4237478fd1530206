/* A trained network: the tensors that are its own, and how its training went. It builds the network
 * afresh for each table that it scores, so it holds no memory for passes in between. */
#ifndef NETWORK_MODEL_H
#define NETWORK_MODEL_H

#include "columns.h"
#include "common/training/trained.h"

typedef struct classifier {
    fos_model model;
    settings settings;
    const fos_resources *resources;
    columns coding;
    trained weights;
    char pretrained_hash[17]; /* empty if it started from random weights */
    char *words;              /* what its layers say of themselves */
    fos_arena arena;
} classifier;

/* With no columns and no tensors yet. A network on a table has no resources. */
classifier *classifier_new(const settings *with, const fos_resources *resources, size_t classes,
                           fos_error *error);

/* As assembly_build, once it has any columns. The network must end with a score for each class. */
int classifier_assemble(const classifier *self, assembly *built, fos_error *error);

/* Makes room for the tensors, and an empty history. */
int classifier_lay_out(classifier *self, const assembly *built, fos_error *error);

#endif
