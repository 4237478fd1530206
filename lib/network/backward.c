/* The loss and the backward pass. Each layer hands back what was kept for it as soon as it has run,
 * so the gradients mostly live in the memory of activations that are done with. */
#include "private.h"

static const value *watched_value(const fos_network *network)
{
    bool is_watching = network->progress != IDLE && network->pass.mode == FOS_EXPLAIN;
    return is_watching ? &network->values[network->pass.watched + 1] : NULL;
}

const float *fos_network_watched_output(const fos_network *network)
{
    return watched_value(network) ? watched_value(network)->data.values : NULL;
}

const float *fos_network_watched_gradient(const fos_network *network)
{
    return watched_value(network) ? watched_value(network)->gradient.values : NULL;
}

const float *fos_network_input_gradient(const fos_network *network)
{
    bool is_done = network->progress == AFTER_BACKWARD;
    return is_done ? network->values[network->pass.first].gradient.values : NULL;
}

static int check_labels(const int *labels, size_t batch, size_t classes, fos_error *error)
{
    for (size_t i = 0; i < batch; i++)
        if (labels[i] < 0 || (size_t)labels[i] >= classes)
            return fos_fail(error, "image %zu has class %d, and the network scores only 0 to %zu",
                            i + 1, labels[i], classes - 1);
    return 0;
}

int fos_network_loss(fos_network *network, const fos_targets *targets, double *loss,
                     fos_error *error)
{
    bool is_ready = network->progress == AFTER_FORWARD || network->progress == AFTER_LOSS;
    if (!is_ready || !network->nodes[network->pass.end - 1].api->loss)
        return fos_fail(error, "a loss must follow a forward pass that ends with a loss layer");
    size_t last = network->pass.end - 1, batch = network->pass.batch;
    const node *layer = &network->nodes[last];
    value *scores = &network->values[layer->inputs[0]];
    fos_layer_pass call;
    if (check_labels(targets->labels, batch, fos_shape_count(scores->shape), error) ||
        network_open_call(network, last, FOS_FORWARD, true, &call, error))
        return -1;
    if (scores->has_gradient && !scores->gradient.values &&
        network_take(network, layer->inputs[0], batch, &scores->gradient, error))
        return -1;
    call.input_gradients[0] = scores->gradient.values;
    *loss = layer->api->loss(layer->component->params, &call, targets);
    network->progress = AFTER_LOSS;
    return 0;
}

static int place_tensor_gradients(node *layer, fos_layer_pass *call, fos_error *error)
{
    for (size_t t = 0; layer->learns && t < layer->plan.tensor_count; t++) {
        fos_tensor *tensor = &layer->tensors[t];
        if (tensor->is_statistic)
            continue;
        if (buffer_reserve(&layer->gradients[t], tensor->count * sizeof(float), error))
            return -1;
        call->tensor_gradients[t] = tensor->gradient = layer->gradients[t].memory;
    }
    return 0;
}

/* A value that several layers read gets the sum of their gradients, from the last to the first. */
static void deliver(fos_network *network, value *input, holding *gradient)
{
    if (!input->gradient.values) {
        input->gradient = *gradient;
        return;
    }
    memory_add(input->gradient.values, gradient->values,
               network->pass.batch * fos_shape_count(input->shape));
    network_drop(network, gradient);
}

static int run_layer(fos_network *network, size_t index, fos_error *error)
{
    node *layer = &network->nodes[index];
    value *output = &network->values[index + 1];
    bool is_watched = network->pass.mode == FOS_EXPLAIN && network->pass.watched == index;
    holding made[FOS_MAX_INPUTS] = {0};
    bool reaches_inputs = false;
    for (size_t k = 0; k < layer->api->inputs; k++) {
        if (!network->values[layer->inputs[k]].has_gradient)
            continue;
        reaches_inputs = true;
        if (k == 0 && layer->plan.in_place && output->gradient.is_lent && !is_watched) {
            made[k] = output->gradient;
            output->gradient.is_lent = false;
        } else if (network_take(network, layer->inputs[k], network->pass.batch, &made[k], error)) {
            return -1;
        }
    }

    fos_layer_pass call;
    if (network_open_call(network, index, FOS_BACKWARD, reaches_inputs, &call, error) ||
        place_tensor_gradients(layer, &call, error))
        return -1;
    call.output = output->data.values;
    call.output_gradient = output->gradient.values;
    for (size_t k = 0; k < FOS_MAX_INPUTS; k++)
        call.input_gradients[k] = made[k].values;
    layer->api->backward(layer->component->params, &call);

    for (size_t k = 0; k < FOS_MAX_INPUTS; k++)
        if (made[k].values)
            deliver(network, &network->values[layer->inputs[k]], &made[k]);
    if (!is_watched)
        network_drop(network, &output->gradient);
    if (!is_watched && index + 1 < network->pass.end)
        network_drop(network, &output->data);
    stock_give(&network->activations, layer->kept);
    return 0;
}

int fos_network_backward(fos_network *network, const float *output_gradient, fos_error *error)
{
    const fos_network_pass *pass = &network->pass;
    if (network->progress == IDLE || network->progress == AFTER_BACKWARD || pass->mode == FOS_INFER)
        return fos_fail(error, "each backward pass must follow its own forward pass, in training "
                               "or explaining");
    if (!output_gradient && network->progress != AFTER_LOSS)
        return fos_fail(error, "a backward pass needs the output's gradient, or a loss before it");
    size_t end = pass->end;
    if (output_gradient) {
        network_drop(network, &network->values[network->nodes[end - 1].inputs[0]].gradient);
        network->values[end].gradient.values = (float *)output_gradient; /* only read */
    } else {
        end--; /* the loss has done the last layer's part */
    }
    network->progress = AFTER_BACKWARD;
    for (size_t t = 0; pass->mode == FOS_TRAIN && t < network->tensor_count; t++)
        network->tensors[t].gradient = NULL;
    for (size_t i = end; i-- > pass->first;)
        if (network->nodes[i].runs_backward && run_layer(network, i, error))
            return fos_fail_at(error, "layer '%s'", network->nodes[i].about.name);
    return 0;
}
