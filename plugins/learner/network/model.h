/* A trained network: the tensors that are its own, and how its training went. It builds the network
 * afresh for each table that it scores, so it holds no memory for passes in between. */
#ifndef NETWORK_MODEL_H
#define NETWORK_MODEL_H

#include "columns.h"
#include "common/training/trained.h"
#include "target.h"

typedef struct predictor {
    fos_model model;
    settings settings;
    const fos_resources *resources;
    json_t *for_number; /* the data of the settings' network, if it is the model's own */
    columns coding;
    target number;
    trained weights;
    char pretrained_hash[17]; /* empty if it started from random weights */
    char *words;              /* what its layers say of themselves */
    fos_arena arena;
} predictor;

/* With no columns, target or tensors yet. A network on a table has no resources. With no classes it
 * predicts a number, and a squared error takes the place of a loss on classes. */
predictor *predictor_new(const settings *with, const fos_resources *resources, size_t classes,
                         fos_error *error);

/* As assembly_build, once it has any columns. The network must end with a score for each class,
 * or with the number. */
int predictor_assemble(const predictor *self, assembly *built, fos_error *error);

/* Makes room for the tensors, and an empty history. */
int predictor_lay_out(predictor *self, const assembly *built, fos_error *error);

#endif
