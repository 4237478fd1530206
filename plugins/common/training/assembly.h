/* A network that is built and given its weights. */
#ifndef TRAINING_ASSEMBLY_H
#define TRAINING_ASSEMBLY_H

#include "settings.h"

#include <foschia/learner.h>
#include <foschia/network.h>

enum { MAX_CHANNELS = 24 };

/* Start from {0}, and free it after a failure too. */
typedef struct assembly {
    const settings *settings;
    const fos_resources *resources;
    fos_network *network;
    fos_network_size size;
    bool marks_pretrained;
    bool owns_all; /* set it after building, for a model that must do without the pretrained file */
    float scale[MAX_CHANNELS], offset[MAX_CHANNELS]; /* from a grey level to each input channel */
} assembly;

/* The name or path of the weights to start from; NULL for random ones. */
const char *pretrained_source(const settings *with);

/* The tensors are all 0 until the calls below. The input may have more channels than the network's
 * data gives, and their normalisation then repeats. */
int assembly_build(assembly *built, const settings *with, const fos_resources *resources,
                   fos_network_size size, fos_error *error);
/* The same for a network that will not learn. It has no resources, so its tensors come from
 * assembly_read, or from assembly_start if they are all random. */
int assembly_build_fixed(assembly *built, const settings *with, fos_network_size size,
                         fos_error *error);
void assembly_free(assembly *built);

/* Turns one image's grey levels, which each channel holds, into the network's input. */
void assembly_normalise(const assembly *built, float *image);

/* Whether the layer's tensors start from the pretrained file. */
bool assembly_is_pretrained(const assembly *built, const fos_network_layer *layer);

/* Whether a model must hold the tensor, because it is no copy of the pretrained file's. */
bool assembly_owns(const assembly *built, size_t tensor);

/* Where training starts: pretrained layers from the resources' file, and the others drawn. */
int assembly_start(assembly *built, uint64_t seed, fos_error *error);

/* As after training. `owned` has an array for each tensor that a model holds, in order. */
int assembly_restore(assembly *built, const fos_array *owned, fos_error *error);

/* Every tensor, from a safetensors file. */
int assembly_read(assembly *built, const char *path, fos_error *error);

#endif
