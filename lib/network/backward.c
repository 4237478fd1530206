/* The backward pass. Each layer hands back what was kept for it as soon as it has run, so the
 * gradients mostly live in the memory of activations that are done with. */
#include "private.h"

const void *fos_network_watched_gradient(const fos_network *network)
{
    bool is_watching = network->progress != IDLE && network->pass.mode == FOS_EXPLAIN;
    return is_watching ? network->values[network->pass.watched + 1].gradient.values : NULL;
}

const void *fos_network_input_gradient(const fos_network *network)
{
    bool is_done = network->progress == AFTER_BACKWARD;
    return is_done ? network->values[network->pass.first].gradient.values : NULL;
}

static int place_tensor_gradients(const fos_network *network, node *layer, fos_layer_pass *call,
                                  fos_error *error)
{
    for (size_t t = 0; layer->learns && t < layer->plan.tensor_count; t++) {
        fos_tensor *tensor = &layer->tensors[t];
        if (tensor->is_statistic)
            continue;
        if (buffer_reserve(network->device, &layer->gradients[t], tensor->count * sizeof(float),
                           error))
            return -1;
        call->tensor_gradients[t] = tensor->gradient = layer->gradients[t].memory;
    }
    return 0;
}

int network_place_gradients(fos_network *network, const node *layer, buffer_ref *made,
                            fos_error *error)
{
    for (size_t k = 0; k < layer->api->inputs; k++)
        if (network->values[layer->inputs[k]].has_gradient && !made[k].values &&
            network_take(network, layer->inputs[k], network->pass.input.count, &made[k], error))
            return -1;
    return 0;
}

int network_add_gradients(fos_network *network, const node *layer, buffer_ref *made,
                          fos_error *error)
{
    const fos_device *device = network->device;
    for (size_t k = 0; k < layer->api->inputs; k++) {
        value *input = &network->values[layer->inputs[k]];
        if (!input->gradient.values) {
            input->gradient = made[k];
            continue;
        }
        if (device->add(device->context, input->element, input->gradient.values, made[k].values,
                        network->pass.input.count * fos_shape_count(input->shape), error))
            return -1;
        network_drop(network, &made[k]);
    }
    return 0;
}

void network_drop_gradients(fos_network *network)
{
    for (size_t v = network->pass.first; v <= network->pass.end; v++)
        network_drop(network, &network->values[v].gradient);
}

static int run_layer(fos_network *network, size_t index, fos_error *error)
{
    node *layer = &network->nodes[index];
    value *output = &network->values[index + 1];
    bool keeps_output = is_watched(network, index);
    buffer_ref made[FOS_MAX_INPUTS] = {0};
    if (layer->plan.in_place && network->values[layer->inputs[0]].has_gradient &&
        output->gradient.is_pooled && !keeps_output) {
        made[0] = output->gradient;
        output->gradient.is_pooled = false;
    }
    bool reaches_inputs = false;
    for (size_t k = 0; k < layer->api->inputs; k++)
        reaches_inputs |= network->values[layer->inputs[k]].has_gradient;

    fos_layer_pass call;
    if (network_place_gradients(network, layer, made, error) ||
        network_open_call(network, index, FOS_BACKWARD, reaches_inputs, &call, error) ||
        place_tensor_gradients(network, layer, &call, error))
        return -1;
    call.output = output->data.values;
    call.output_gradient = output->gradient.values;
    for (size_t k = 0; k < FOS_MAX_INPUTS; k++)
        call.input_gradients[k] = made[k].values;
    if (layer->api->backward(layer->component->params, &call, error) ||
        network_add_gradients(network, layer, made, error))
        return -1;

    if (!keeps_output)
        network_drop(network, &output->gradient);
    if (!keeps_output && index + 1 < network->pass.end)
        network_drop(network, &output->data);
    pool_release(&network->activations, layer->kept);
    return 0;
}

int fos_network_backward(fos_network *network, const void *output_gradient, fos_error *error)
{
    const fos_network_pass *pass = &network->pass;
    if (network->progress == IDLE || network->progress == AFTER_BACKWARD || pass->mode == FOS_INFER)
        return fos_fail(error, "each backward pass must follow its own forward pass, in training "
                               "or explaining");
    if (!output_gradient && network->progress != AFTER_LOSS)
        return fos_fail(error, "a backward pass needs the output's gradient, or a loss before it");
    if (output_gradient) {
        network_drop_gradients(network);
        network->values[pass->end].gradient.values = (void *)output_gradient; /* only read */
    }
    network->progress = IDLE;
    for (size_t t = 0; pass->mode == FOS_TRAIN && t < network->tensor_count; t++)
        network->tensors[t].gradient = NULL;
    /* No gradient reaches the output of a loss, which has done its own layer's part, nor a branch
     * that leads away from a given gradient. */
    for (size_t i = pass->end; i-- > pass->first;)
        if (network->nodes[i].runs_backward && network->values[i + 1].gradient.values &&
            run_layer(network, i, error))
            return fos_fail_at(error, "layer '%s'", network->nodes[i].about.name);
    network->progress = AFTER_BACKWARD;
    return 0;
}
