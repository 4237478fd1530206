/* Decides, for one pass, where gradients flow, what backward will need, and which layers run as
 * part of an earlier one. A layer is absorbed only if nothing else wants the value between them. */
#include "private.h"

static int check_pass(const fos_network *network, const fos_network_pass *pass, fos_error *error)
{
    if (pass->input.count < 1 || pass->input.count > network->size.batch)
        return fos_fail(error, "this network takes batches of 1 to %zu, not %zu",
                        network->size.batch, pass->input.count);
    if (pass->first >= pass->end || pass->end > network->layer_count)
        return fos_fail(error, "a network of %zu layers cannot run those from %zu to before %zu",
                        network->layer_count, pass->first, pass->end);
    size_t split = network_is_cut(network, pass->first) ? pass->end : pass->first;
    if (!network_is_cut(network, split))
        return fos_fail(error,
                        "the network cannot be split before layer '%s', since a branch passes "
                        "it; choose a layer outside the branch",
                        network->nodes[split].about.name);
    const value *input = &network->values[pass->first];
    if (!fos_shape_equal(pass->input.shape, input->shape) || pass->input.element != input->element)
        return fos_fail(error, "layer '%s' takes %s in %s, not %s in %s",
                        network->nodes[pass->first].about.name, fos_shape_text(input->shape).text,
                        fos_element_name(input->element), fos_shape_text(pass->input.shape).text,
                        fos_element_name(pass->input.element));
    if (pass->mode == FOS_EXPLAIN && (pass->watched < pass->first || pass->watched >= pass->end))
        return fos_fail(error, "the watched layer must be among those that run");
    return 0;
}

static void forget_pass(fos_network *network)
{
    pool_release_all(&network->activations);
    for (size_t v = 0; v <= network->layer_count; v++) {
        value *old = &network->values[v];
        old->has_gradient = old->is_retained = false;
        old->data = old->gradient = (buffer_ref){0};
    }
    for (size_t i = 0; i < network->layer_count; i++) {
        node *layer = &network->nodes[i];
        layer->training = layer->learns = layer->runs_backward = false;
        layer->kept = NULL;
    }
}

static void trace_layer(fos_network *network, size_t index)
{
    const fos_network_pass *pass = &network->pass;
    node *layer = &network->nodes[index];
    value *output = &network->values[index + 1];
    layer->training = pass->mode == FOS_TRAIN && !layer->about.frozen;
    layer->runs_backward = layer->learns = layer->training && node_can_learn(layer);
    for (size_t k = 0; k < layer->api->inputs; k++)
        layer->runs_backward |= network->values[layer->inputs[k]].has_gradient;

    unsigned needs = (layer->runs_backward ? layer->plan.needs : 0) |
                     (layer->learns ? layer->plan.needs_to_learn : 0) |
                     (layer->api->loss ? FOS_NEEDS_INPUT : 0);
    for (size_t k = 0; k < layer->api->inputs; k++)
        network->values[layer->inputs[k]].is_retained |= (needs & FOS_NEEDS_INPUT) != 0;
    output->is_retained = is_watched(network, index) || needs & FOS_NEEDS_OUTPUT;
    output->has_gradient = is_watched(network, index) || layer->runs_backward;
}

/* Extends the step by the next layer, if it can. */
static bool absorb(const fos_network *network, step *joined)
{
    size_t between = joined->end;
    if (between == network->pass.end)
        return false;
    const node *next = &network->nodes[between];
    const value *passed = &network->values[between];
    unsigned effect = next->plan.effect & network->nodes[joined->first].plan.absorbs;
    /* Effects apply in the order of their bits, so a later one must exceed all before it. */
    if (effect <= joined->effects || passed->is_retained || passed->readers != 1 ||
        passed->last_reader != between)
        return false;
    if ((effect == FOS_EFFECT_SCALE && next->training) ||
        (effect == FOS_EFFECT_HALVE && next->runs_backward))
        return false;
    if (effect == FOS_EFFECT_SCALE)
        joined->scaler = between;
    if (effect == FOS_EFFECT_ADD)
        joined->addend = next->inputs[next->inputs[0] == between];
    joined->effects |= effect;
    joined->end++;
    return true;
}

int network_schedule(fos_network *network, const fos_network_pass *pass, fos_error *error)
{
    network->progress = IDLE;
    network->pass = *pass;
    network->pass.end = pass->end ? pass->end : network->layer_count;
    pass = &network->pass;
    if (check_pass(network, pass, error))
        return -1;
    forget_pass(network);
    network->values[pass->first].has_gradient = pass->to_input && pass->mode != FOS_INFER;
    for (size_t i = pass->first; i < pass->end; i++)
        trace_layer(network, i);

    network->step_count = 0;
    for (size_t i = pass->first; i < pass->end;) {
        step *joined = &network->steps[network->step_count++];
        *joined = (step){.first = i, .end = i + 1};
        while (absorb(network, joined))
            continue;
        i = joined->end;
    }
    return 0;
}
