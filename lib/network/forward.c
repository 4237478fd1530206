/* The forward pass. The leading steps, which keep nothing and treat each image alone, run on halves
 * of the batch, and halves of those, until their values fit a budget. So the wide early layers of
 * a frozen network cost little memory, and the narrow later ones still see many images at once. */
#include "private.h"

enum { VALUE_BUDGET_BYTES = 32 << 20 };

static int describe_epilogue(fos_network *network, const step *joined, fos_epilogue *epilogue,
                             fos_error *error)
{
    *epilogue = (fos_epilogue){.effects = joined->effects};
    if (joined->effects & FOS_EFFECT_ADD)
        epilogue->addend = network->values[joined->addend].data.values;
    if (joined->effects & FOS_EFFECT_SCALE) {
        fos_layer_pass scaler;
        if (network_open_call(network, joined->scaler, FOS_FORWARD, true, &scaler, error))
            return -1;
        epilogue->scale = scaler.prepared;
        epilogue->shift = epilogue->scale + scaler.plan->output.channels;
    }
    return 0;
}

static bool is_spent(const value *input, const step *joined)
{
    return !input->is_retained && input->last_reader < joined->end;
}

static int place_output(fos_network *network, const step *joined, size_t images, fos_error *error)
{
    const node *layer = &network->nodes[joined->first];
    value *input = &network->values[layer->inputs[0]];
    buffer_ref *output = &network->values[joined->end].data;
    if (output->values)
        return 0;
    if (layer->plan.in_place && input->data.is_pooled && !input->is_retained &&
        input->readers == 1) {
        *output = input->data;
        input->data.is_pooled = false;
        return 0;
    }
    return network_take(network, joined->end, images, output, error);
}

static int run_step(fos_network *network, const step *joined, size_t images, fos_error *error)
{
    node *layer = &network->nodes[joined->first];
    if (layer->runs_backward && layer->plan.kept) {
        layer->kept = pool_acquire(&network->activations, layer->plan.kept, error);
        if (!layer->kept)
            return -1;
    }
    fos_epilogue epilogue;
    fos_layer_pass call;
    if (describe_epilogue(network, joined, &epilogue, error) ||
        place_output(network, joined, images, error) ||
        network_open_call(network, joined->first, FOS_FORWARD, true, &call, error))
        return -1;
    call.batch = images;
    call.output = network->values[joined->end].data.values;
    call.epilogue = epilogue;
    for (size_t t = 0; layer->training && t < layer->plan.tensor_count; t++)
        if (layer->plan.tensors[t].is_statistic)
            node_forget_prepared(layer);
    if (layer->api->forward(layer->component->params, &call, error))
        return -1;

    for (const node *done = layer; done < &network->nodes[joined->end]; done++)
        for (size_t k = 0; k < done->api->inputs; k++)
            if (is_spent(&network->values[done->inputs[k]], joined))
                network_drop(network, &network->values[done->inputs[k]].data);
    return 0;
}

static int run_steps(fos_network *network, const step *from, const step *to, size_t images,
                     fos_error *error)
{
    for (; from < to; from++)
        if (run_step(network, from, images, error))
            return fos_fail_at(error, "layer '%s'", network->nodes[from->first].about.name);
    return 0;
}

/* The part of a value's memory that starts at an image. */
static buffer_ref from_image(const value *of, buffer_ref whole, size_t image)
{
    return (buffer_ref){.values = (char *)whole.values + image * value_bytes(of)};
}

/* The first cut from which every step's values fit the budget, or `to`. */
static const step *first_fitting(const fos_network *network, const step *from, const step *to,
                                 size_t images)
{
    size_t most = images == 1 ? SIZE_MAX : VALUE_BUDGET_BYTES / images;
    const step *fitting = to;
    for (const step *joined = to; joined > from;) {
        joined--;
        if (value_bytes(&network->values[joined->first]) > most ||
            value_bytes(&network->values[joined->end]) > most)
            break;
        if (network_is_cut(network, joined->first))
            fitting = joined;
    }
    return fitting;
}

/* The steps' input is in place. So may their output be; if not, it comes from the pool. */
static int run_in_parts(fos_network *network, const step *from, const step *to, size_t images,
                        fos_error *error)
{
    const step *fitting = first_fitting(network, from, to, images);
    if (fitting > from) {
        size_t start = from->first, middle = fitting[-1].end;
        buffer_ref input = network->values[start].data, output = network->values[middle].data;
        if (!output.values && network_take(network, middle, images, &output, error))
            return -1;
        for (size_t done = 0, part = (images + 1) / 2; done < images; part = images - done) {
            network->values[start].data = from_image(&network->values[start], input, done);
            network->values[middle].data = from_image(&network->values[middle], output, done);
            if (run_in_parts(network, from, fitting, part, error))
                return -1;
            done += part;
        }
        network->values[middle].data = output;
    }
    return run_steps(network, fitting, to, images, error);
}

static bool is_divisible(const fos_network *network, const step *joined)
{
    for (size_t i = joined->first; i < joined->end; i++) {
        const node *layer = &network->nodes[i];
        if (layer->runs_backward || (layer->training && node_varies(layer)))
            return false;
        for (size_t k = 0; k < layer->api->inputs; k++)
            if (network->values[layer->inputs[k]].is_retained)
                return false;
    }
    return true;
}

const void *fos_network_forward(fos_network *network, const fos_network_pass *pass,
                                fos_error *error)
{
    if (network_schedule(network, pass, error))
        return NULL;
    const step *first = network->steps, *end = first + network->step_count, *whole = first;
    for (const step *joined = first; joined < end && is_divisible(network, joined); joined++)
        if (network_is_cut(network, joined->end))
            whole = joined + 1;

    /* No layer writes to memory that is not from the pool, but for the output that it is handed.
     */
    network->values[pass->first].data.values = (void *)pass->input.values;
    if (run_in_parts(network, first, whole, pass->input.count, error) ||
        run_steps(network, whole, end, pass->input.count, error))
        return NULL;
    network->progress = AFTER_FORWARD;
    return network->values[network->pass.end].data.values;
}

const void *fos_network_output(const fos_network *network, size_t layer)
{
    if (network->progress == IDLE ||
        !(network->nodes[layer].api->loss || is_watched(network, layer)))
        return NULL;
    return network->values[layer + 1].data.values;
}
