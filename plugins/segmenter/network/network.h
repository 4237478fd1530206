/* The two halves of segmenter.network, as fos_learning_segmenter has them. */
#ifndef SEGMENTER_NETWORK_H
#define SEGMENTER_NETWORK_H

#include "views.h"

json_t *learn_outlines(const void *params, const fos_examples *examples,
                       const fos_resources *resources, fos_random *random, fos_error *error);

void *open_finder(const void *params, const json_t *state, const char *arrays, fos_error *error);
int find_lesion(void *workspace, const fos_series *series, uint8_t *mask, double *certainties,
                fos_error *error);
void close_finder(void *workspace);

#endif
