/* A network's tensors, and the way between PyTorch's order and each layer's own. */
#include "private.h"

#include <foschia/random.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Values pass to and from the device in chunks, so that no tensor is ever held twice. */
enum { CHUNK = 1 << 13 };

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
    const fos_device *device = network->device;
    if (buffer_reserve(device, &layer->values[t], tensor->count * sizeof(float), error))
        return -1;
    tensor->values = layer->values[t].memory;
    return device->zero(device->context, tensor->values, tensor->count * sizeof(float), error);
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

static size_t chunk_at(const fos_tensor *tensor, size_t done)
{
    return tensor->count - done < CHUNK ? tensor->count - done : CHUNK;
}

int fos_network_initialise(fos_network *network, size_t layer, uint64_t seed, fos_error *error)
{
    const fos_device *device = network->device;
    node *chosen = &network->nodes[layer];
    node_forget_prepared(chosen);
    fos_random random = fos_random_start(fos_seed_derive(seed, chosen->about.name, 0));
    float chunk[CHUNK];
    for (size_t t = 0; t < chosen->plan.tensor_count; t++) {
        const fos_tensor_plan *plan = &chosen->plan.tensors[t];
        const fos_tensor *tensor = &chosen->tensors[t];
        for (size_t done = 0; done < tensor->count; done += CHUNK) {
            size_t count = chunk_at(tensor, done);
            for (size_t i = 0; i < count; i++)
                chunk[i] = plan->centre + plan->spread * (float)(2 * fos_random_unit(&random) - 1);
            if (device->copy_in(device->context, tensor->values + done, chunk,
                                count * sizeof *chunk, error))
                return -1;
        }
    }
    return 0;
}

static const fos_tensor_plan *plan_of(const fos_network *network, const fos_tensor *tensor)
{
    const node *layer = &network->nodes[tensor->layer];
    return &layer->plan.tensors[tensor - layer->tensors];
}

static size_t extents_rank(const fos_tensor_plan *plan)
{
    size_t rank = 0;
    while (rank < FOS_MAX_RANK && plan->extents[rank])
        rank++;
    return rank;
}

/* Walks a tensor in the layer's order, and tracks each value's place in PyTorch's. Its axes run
 * from the one that changes fastest in the layer's memory. */
typedef struct cursor {
    size_t rank, place;
    struct cursor_axis {
        size_t extent, own_stride, stride, index;
    } axes[FOS_MAX_RANK];
} cursor;

static cursor cursor_start(const fos_tensor_plan *plan, size_t count)
{
    cursor made = {.rank = extents_rank(plan)};
    if (made.rank == 0)
        return (cursor){.rank = 1, .axes = {{.extent = count, .stride = 1}}};
    for (size_t placed = 0, stride = 1; placed < made.rank; placed++) {
        size_t axis = made.rank - 1 - placed, at = placed;
        for (; at > 0 && made.axes[at - 1].own_stride > plan->strides[axis]; at--)
            made.axes[at] = made.axes[at - 1];
        made.axes[at] = (struct cursor_axis){plan->extents[axis], plan->strides[axis], stride, 0};
        stride *= plan->extents[axis];
    }
    return made;
}

/* Values that follow one another in the layer's order, and lie `stride` apart in PyTorch's. */
typedef struct run {
    size_t place, count, stride;
} run;

static inline run cursor_next(cursor *self, size_t most)
{
    size_t left = self->axes[0].extent - self->axes[0].index, steps = left < most ? left : most;
    run next = {self->place, steps, self->axes[0].stride};
    for (struct cursor_axis *axis = self->axes; axis < self->axes + self->rank; axis++, steps = 1) {
        self->place += steps * axis->stride;
        axis->index += steps;
        if (axis->index < axis->extent)
            break;
        self->place -= axis->index * axis->stride;
        axis->index = 0;
    }
    return next;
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
    char given[128], wanted[128];
    if (!is_shape(rank, shape, own->rank, own->shape) &&
        !(rank > 0 && is_shape(rank, shape, extents_rank(plan), plan->extents)))
        return fos_fail(error,
                        "tensor '%s' has shape [%s], and the network needs [%s]; give weights "
                        "that were made for this network and input size",
                        own->name, show_shape(rank, shape, given, sizeof given),
                        show_shape(own->rank, own->shape, wanted, sizeof wanted));
    if (!are_finite(values, own->count))
        return fos_fail(error, "tensor '%s' has a value that is not finite; replace the weights",
                        own->name);
    node_forget_prepared(&network->nodes[own->layer]);
    const fos_device *device = network->device;
    cursor at = cursor_start(plan, own->count);
    float chunk[CHUNK];
    for (size_t done = 0; done < own->count; done += CHUNK) {
        size_t count = chunk_at(own, done);
        for (size_t i = 0; i < count;)
            for (run r = cursor_next(&at, count - i); r.count--; r.place += r.stride)
                memcpy(&chunk[i++], (const char *)values + r.place * sizeof(float), sizeof(float));
        if (device->copy_in(device->context, own->values + done, chunk, count * sizeof *chunk,
                            error))
            return -1;
    }
    return 0;
}

int fos_network_export(const fos_network *network, size_t tensor, const float *own, float *values,
                       fos_error *error)
{
    const fos_device *device = network->device;
    const fos_tensor *chosen = &network->tensors[tensor];
    cursor at = cursor_start(plan_of(network, chosen), chosen->count);
    float chunk[CHUNK];
    for (size_t done = 0; done < chosen->count; done += CHUNK) {
        size_t count = chunk_at(chosen, done);
        if (device->copy_out(device->context, chunk, own + done, count * sizeof *chunk, error))
            return -1;
        for (size_t i = 0; i < count;)
            for (run r = cursor_next(&at, count - i); r.count--; r.place += r.stride)
                values[r.place] = chunk[i++];
    }
    return 0;
}

int fos_network_start(fos_network *network, size_t layer, const fos_layer_sample *sample,
                      fos_error *error)
{
    const node *chosen = &network->nodes[layer];
    const fos_layer *api = chosen->about.plugin->api;
    const fos_tensor *own = chosen->tensors;
    size_t first = (size_t)(own - network->tensors), count = chosen->plan.tensor_count;
    fos_arena arena = {0};
    float *values[FOS_MAX_TENSORS] = {0};
    int status = 0;
    for (size_t t = 0; !status && t < count; t++) {
        values[t] = FOS_TAKE(&arena, float, own[t].count);
        status = values[t] ? fos_network_export(network, first + t, own[t].values, values[t], error)
                           : fos_fail_memory(error);
    }
    if (!status && api->start)
        status = api->start(chosen->component->params, &chosen->plan, sample, values, error);
    for (size_t t = 0; !status && t < count; t++)
        status =
            fos_network_import(network, first + t, own[t].rank, own[t].shape, values[t], error);
    fos_arena_free(&arena);
    return status ? fos_fail_at(error, "layer '%s'", chosen->about.name) : 0;
}
