/* A network's tensors, and the way between PyTorch's order and each layer's own. */
#include "private.h"

#include <foschia/random.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static int make_tensor(fos_network *network, size_t index, size_t t, fos_error *error)
{
    node *layer = &network->nodes[index];
    const fos_tensor_plan *plan = &layer->plan.tensors[t];
    size_t length = strlen(layer->about.name) + strlen(plan->name) + sizeof ".";
    char *name = FOS_TAKE(&network->arena, char, length);
    if (!name)
        return fos_fail_memory(error);
    snprintf(name, length, "%s.%s", layer->about.name, plan->name);

    fos_tensor *tensor = &layer->tensors[t];
    *tensor = (fos_tensor){.name = name, .layer = index, .rank = plan->rank};
    tensor->is_statistic = plan->is_statistic;
    double count = 1;
    for (size_t axis = 0; axis < plan->rank; axis++)
        count *= (double)(tensor->shape[axis] = plan->shape[axis]);
    if (count > INT32_MAX)
        return fos_fail(error, "its %s would have %.0f values, which is too many; pool its input",
                        plan->name, count);
    tensor->count = (size_t)count;
    if (buffer_reserve(&layer->values[t], tensor->count * sizeof(float), error))
        return -1;
    tensor->values = memset(layer->values[t].memory, 0, tensor->count * sizeof(float));
    return 0;
}

int network_make_tensors(fos_network *network, fos_error *error)
{
    fos_tensor *next = FOS_TAKE(&network->arena, fos_tensor, network->tensor_count);
    if (!next)
        return fos_fail_memory(error);
    network->tensors = next;
    for (size_t i = 0; i < network->layer_count; i++) {
        node *layer = &network->nodes[i];
        layer->tensors = next;
        next += layer->plan.tensor_count;
        for (size_t t = 0; t < layer->plan.tensor_count; t++)
            if (make_tensor(network, i, t, error))
                return fos_fail_at(error, "layer '%s'", layer->about.name);
    }
    return 0;
}

size_t fos_network_tensor_count(const fos_network *network)
{
    return network->tensor_count;
}

const fos_tensor *fos_network_tensor_at(const fos_network *network, size_t tensor)
{
    return &network->tensors[tensor];
}

void fos_network_initialise(fos_network *network, size_t layer, uint64_t seed)
{
    node *chosen = &network->nodes[layer];
    fos_random random = fos_random_start(fos_seed_derive(seed, chosen->about.name, 0));
    for (size_t t = 0; t < chosen->plan.tensor_count; t++) {
        const fos_tensor_plan *plan = &chosen->plan.tensors[t];
        const fos_tensor *tensor = &chosen->tensors[t];
        for (size_t i = 0; i < tensor->count; i++)
            tensor->values[i] =
                plan->centre + plan->spread * (float)(2 * fos_random_unit(&random) - 1);
    }
    node_forget_prepared(chosen);
}

static const fos_tensor_plan *plan_of(const fos_network *network, const fos_tensor *tensor)
{
    const node *layer = &network->nodes[tensor->layer];
    return &layer->plan.tensors[tensor - layer->tensors];
}

/* Copies each value from PyTorch's order to the layer's, or back. */
static void reorder(const fos_tensor_plan *plan, size_t count, bool inward, const char *from,
                    char *to)
{
    if (plan->extents[0] == 0) {
        memcpy(to, from, count * sizeof(float));
        return;
    }
    size_t index[FOS_MAX_RANK] = {0}, own = 0;
    for (size_t theirs = 0; theirs < count; theirs++) {
        memcpy(to + (inward ? own : theirs) * sizeof(float),
               from + (inward ? theirs : own) * sizeof(float), sizeof(float));
        for (size_t axis = FOS_MAX_RANK; axis-- > 0;) {
            own += plan->strides[axis];
            if (++index[axis] < plan->extents[axis])
                break;
            own -= index[axis] * plan->strides[axis];
            index[axis] = 0;
        }
    }
}

static bool is_shape(size_t rank, const size_t *shape, size_t wanted_rank, const size_t *wanted)
{
    return rank == wanted_rank && memcmp(shape, wanted, rank * sizeof *shape) == 0;
}

static const char *show_shape(size_t rank, const size_t *shape, char *text, size_t size)
{
    text[0] = '\0';
    for (size_t axis = 0; axis < rank; axis++) {
        size_t used = strlen(text);
        snprintf(text + used, size - used, "%s%zu", axis ? ", " : "", shape[axis]);
    }
    return text;
}

static bool are_finite(const char *values, size_t count)
{
    unsigned faults = 0;
    for (size_t i = 0; i < count; i++) {
        float number;
        memcpy(&number, values + i * sizeof number, sizeof number);
        faults |= !isfinite(number);
    }
    return !faults;
}

int fos_network_import(fos_network *network, size_t tensor, size_t rank, const size_t *shape,
                       const void *values, fos_error *error)
{
    const fos_tensor *own = &network->tensors[tensor];
    const fos_tensor_plan *plan = plan_of(network, own);
    bool has_extents = plan->extents[FOS_MAX_RANK - 1] != 0;
    char given[128], wanted[128];
    if (!is_shape(rank, shape, own->rank, own->shape) &&
        !(has_extents && is_shape(rank, shape, FOS_MAX_RANK, plan->extents)))
        return fos_fail(error,
                        "tensor '%s' has shape [%s], and the network needs [%s]; give weights "
                        "that were made for this network and input size",
                        own->name, show_shape(rank, shape, given, sizeof given),
                        show_shape(own->rank, own->shape, wanted, sizeof wanted));
    if (!are_finite(values, own->count))
        return fos_fail(error, "tensor '%s' has a value that is not finite; replace the weights",
                        own->name);
    reorder(plan, own->count, true, values, (char *)own->values);
    node_forget_prepared(&network->nodes[own->layer]);
    return 0;
}

void fos_network_export(const fos_network *network, size_t tensor, const float *own, float *values)
{
    const fos_tensor *chosen = &network->tensors[tensor];
    reorder(plan_of(network, chosen), chosen->count, false, (const char *)own, (char *)values);
}
