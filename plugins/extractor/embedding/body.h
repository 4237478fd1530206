/* The part of a network that computes one layer's output. */
#ifndef EMBEDDING_BODY_H
#define EMBEDDING_BODY_H

#include <foschia/network.h>

/* The position of a layer in a network's resolved data. */
int body_find_layer(const json_t *network, const char *name, size_t *position, fos_error *error);

/* New data with that layer and those that feed it. The others then need no weights and no memory,
 * and the layer may lie within a branch. */
json_t *body_up_to(const json_t *network, const char *name, fos_error *error);

#endif
