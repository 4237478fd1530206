/* A network's life, and what it says of its layers. */
#include "private.h"

#include <foschia/suggestion.h>

#include <stdlib.h>
#include <string.h>

static int check_classes(const fos_network *network, fos_error *error)
{
    size_t classes = network->size.classes;
    for (size_t i = 0; classes && i < network->layer_count; i++) {
        const fos_network_layer *layer = &network->nodes[i].about;
        if (layer->target.kind == FOS_TARGET_CLASS && layer->target.classes != classes)
            return fos_fail(error,
                            "layer '%s': it is given %zu scores, and the data has %zu classes; put "
                            "fos.layer.dense() before it, with no units",
                            layer->name, layer->target.classes, classes);
    }
    return 0;
}

fos_network *fos_network_new(const fos_architecture *architecture, fos_network_size size,
                             const fos_device *device, fos_error *error)
{
    fos_network *network = network_plan(architecture, size, device, error);
    if (network && (check_classes(network, error) || network_make_tensors(network, error))) {
        fos_network_free(network);
        return NULL;
    }
    return network;
}

void fos_network_free(fos_network *network)
{
    if (!network)
        return;
    for (size_t i = 0; i < network->layer_count; i++) {
        node *layer = &network->nodes[i];
        fos_component_free(layer->component);
        for (size_t t = 0; t < FOS_MAX_TENSORS; t++) {
            buffer_free(network->device, &layer->values[t]);
            buffer_free(network->device, &layer->gradients[t]);
        }
        buffer_free(network->device, &layer->prepared[FOS_FORWARD]);
        buffer_free(network->device, &layer->prepared[FOS_BACKWARD]);
    }
    pool_free(&network->activations);
    buffer_free(network->device, &network->scratch);
    buffer_free(network->device, &network->thread_scratch);
    fos_arena_free(&network->arena);
    free(network);
}

size_t fos_network_layer_count(const fos_network *network)
{
    return network->layer_count;
}

const fos_network_layer *fos_network_layer_at(const fos_network *network, size_t layer)
{
    return &network->nodes[layer].about;
}

int fos_network_find_layer(const fos_network *network, const char *name, size_t *layer,
                           fos_error *error)
{
    const char *nearest = network->nodes[0].about.name;
    for (*layer = 0; *layer < network->layer_count; ++*layer) {
        const char *rivals[] = {nearest, network->nodes[*layer].about.name};
        if (strcmp(rivals[1], name) == 0)
            return 0;
        nearest = rivals[fos_nearest_name(name, rivals, 2)];
    }
    const fos_suggestion near = fos_suggest(name, &nearest, 1);
    return fos_fail(error, "the network has no layer '%s'%s", name, near.is_near ? near.text : "");
}

size_t fos_network_fixed_layers(const fos_network *network)
{
    size_t cut = 0;
    for (size_t i = 0; i < network->layer_count; i++) {
        const node *layer = &network->nodes[i];
        if (layer->about.is_cut)
            cut = i;
        if (node_varies(layer))
            break;
    }
    return cut;
}

void fos_network_updated(fos_network *network)
{
    for (size_t i = 0; i < network->layer_count; i++)
        if (!network->nodes[i].about.frozen)
            node_forget_prepared(&network->nodes[i]);
}
