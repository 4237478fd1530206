/* The losses of a pass: checks each one's targets, and starts the gradients at its inputs. */
#include "private.h"

enum { LABELS_AT_ONCE = 4096 };

static const char *target_name(fos_target_kind kind)
{
    switch (kind) {
    case FOS_TARGET_CLASS:
        return "a class for each image";
    case FOS_TARGET_PIXEL_CLASSES:
        return "a class for each pixel";
    case FOS_TARGET_NUMBERS:
        return "numbers";
    default:
        return "no targets";
    }
}

static int check_labels(const fos_network *network, const fos_target_plan *wanted,
                        const int *labels, fos_error *error)
{
    const fos_device *device = network->device;
    bool by_pixel = wanted->kind == FOS_TARGET_PIXEL_CLASSES;
    size_t each = by_pixel ? fos_shape_count(wanted->shape) : 1;
    size_t total = network->pass.input.count * each;
    int least = by_pixel ? FOS_UNLABELLED : 0, chunk[LABELS_AT_ONCE];
    for (size_t done = 0; done < total; done += LABELS_AT_ONCE) {
        size_t count = total - done < LABELS_AT_ONCE ? total - done : LABELS_AT_ONCE;
        if (device->copy_out(device->context, chunk, labels + done, count * sizeof *chunk, error))
            return -1;
        for (size_t i = 0; i < count; i++)
            if (chunk[i] < least || chunk[i] >= (int)wanted->classes)
                return fos_fail(error,
                                "image %zu has class %d, and the network scores only 0 to %zu",
                                (done + i) / each + 1, chunk[i], wanted->classes - 1);
    }
    return 0;
}

static int check_targets(const fos_network *network, const fos_target_plan *wanted,
                         const fos_targets *given, fos_error *error)
{
    if (given->kind != wanted->kind)
        return fos_fail(error, "it needs %s, and is given %s; choose a loss that suits the data",
                        target_name(wanted->kind), target_name(given->kind));
    if (wanted->kind != FOS_TARGET_CLASS && !fos_shape_equal(given->shape, wanted->shape))
        return fos_fail(error, "it needs targets of %s, not %s", fos_shape_text(wanted->shape).text,
                        fos_shape_text(given->shape).text);
    if (wanted->kind == FOS_TARGET_NUMBERS)
        return 0;
    return check_labels(network, wanted, given->labels, error);
}

static int run_loss(fos_network *network, size_t index, const fos_targets *targets, double *loss,
                    fos_error *error)
{
    const node *layer = &network->nodes[index];
    buffer_ref made[FOS_MAX_INPUTS] = {0};
    fos_layer_pass call;
    if (check_targets(network, &layer->plan.target, targets, error) ||
        network_open_call(network, index, FOS_FORWARD, true, &call, error) ||
        network_place_gradients(network, layer, made, error))
        return -1;
    for (size_t k = 0; k < FOS_MAX_INPUTS; k++)
        call.input_gradients[k] = made[k].values;
    if (layer->api->loss(layer->component->params, &call, targets, loss, error))
        return -1;
    return network_add_gradients(network, layer, made, error);
}

int fos_network_loss(fos_network *network, const fos_targets *targets, size_t count, double *losses,
                     fos_error *error)
{
    const fos_network_pass *pass = &network->pass;
    bool is_ready = network->progress == AFTER_FORWARD || network->progress == AFTER_LOSS;
    if (!is_ready || !network->nodes[pass->end - 1].api->loss)
        return fos_fail(error, "a loss must follow a forward pass that ends with a loss layer");
    size_t wanted = 0;
    for (size_t i = pass->first; i < pass->end; i++)
        wanted += network->nodes[i].api->loss != NULL;
    if (count != wanted)
        return fos_fail(error, "the network has %zu loss%s, and is given targets for %zu", wanted,
                        wanted == 1 ? "" : "es", count);
    network->progress = AFTER_FORWARD;
    network_drop_gradients(network);
    for (size_t i = pass->first; i < pass->end; i++)
        if (network->nodes[i].api->loss && run_loss(network, i, targets++, losses++, error))
            return fos_fail_at(error, "layer '%s'", network->nodes[i].about.name);
    network->progress = AFTER_LOSS;
    return 0;
}
