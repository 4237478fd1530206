/* Gathers the memory for one call of a layer. */
#include "private.h"

#include <foschia/random.h>
#include <foschia/tasks.h>

enum { CACHE_LINE = 64 };

int network_open_call(fos_network *network, size_t layer, fos_direction direction, bool prepare,
                      fos_layer_pass *call, fos_error *error)
{
    node *chosen = &network->nodes[layer];
    const fos_layer_plan *plan = &chosen->plan;
    size_t stride = (plan->thread_scratch[direction] + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    size_t prepared_size = prepare ? plan->prepared[direction] : 0;
    buffer *prepared = &chosen->prepared[direction];
    if (buffer_reserve(network->device, &network->scratch, plan->scratch[direction], error) ||
        buffer_reserve(network->device, &network->thread_scratch, stride * fos_tiles_threads(),
                       error) ||
        buffer_reserve(network->device, prepared, prepared_size, error))
        return -1;

    *call = (fos_layer_pass){
        .plan = plan,
        .batch = network->pass.input.count,
        .training = chosen->training,
        .seed = fos_seed_derive(network->pass.seed, chosen->about.name, 0),
        .prepared = prepared_size ? prepared->memory : NULL,
        .scratch = network->scratch.memory,
        .thread_scratch = network->thread_scratch.memory,
        .thread_stride = stride,
        .kept = chosen->kept,
    };
    for (size_t t = 0; t < plan->tensor_count; t++)
        call->tensors[t] = chosen->tensors[t].values;
    for (size_t k = 0; k < chosen->api->inputs; k++)
        call->inputs[k] = network->values[chosen->inputs[k]].data.values;
    if (prepared_size && !chosen->is_prepared[direction]) {
        if (chosen->api->prepare(chosen->component->params, call, direction, prepared->memory,
                                 error))
            return -1;
        chosen->is_prepared[direction] = true;
    }
    return 0;
}

int network_take(fos_network *network, size_t value_index, size_t images, buffer_ref *ref,
                 fos_error *error)
{
    size_t size = images * value_bytes(&network->values[value_index]);
    ref->values = pool_acquire(&network->activations, size, error);
    ref->is_pooled = ref->values;
    return ref->values ? 0 : -1;
}

void network_drop(fos_network *network, buffer_ref *ref)
{
    if (ref->is_pooled)
        pool_release(&network->activations, ref->values);
    *ref = (buffer_ref){0};
}
