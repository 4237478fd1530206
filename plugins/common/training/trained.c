#include "trained.h"

#include <stdlib.h>
#include <string.h>

int trained_lay_out(trained *self, const assembly *built, fos_error *error)
{
    size_t tensors = fos_network_tensor_count(built->network);
    self->history = json_array();
    self->owned = FOS_TAKE(&self->arena, fos_array, tensors);
    if (!self->history || !self->owned)
        return fos_fail_memory(error);
    for (size_t t = 0; t < tensors; t++) {
        const fos_tensor *tensor = fos_network_tensor_at(built->network, t);
        self->parameters += tensor->is_statistic ? 0 : tensor->count;
        if (!assembly_owns(built, t)) {
            self->needs_pretrained = true;
            continue;
        }
        fos_array *array = &self->owned[self->owned_count++];
        *array = (fos_array){.name = fos_arena_copy(&self->arena, tensor->name),
                             .rank = tensor->rank,
                             .values = calloc(tensor->count, sizeof(float))};
        memcpy(array->shape, tensor->shape, sizeof array->shape);
        if (!array->name || !array->values)
            return fos_fail_memory(error);
    }
    return 0;
}

void trained_free(trained *self)
{
    for (size_t i = 0; i < self->owned_count; i++)
        free(self->owned[i].values);
    json_decref(self->history);
    fos_arena_free(&self->arena);
}

int trained_keep(trained *self, const assembly *built, size_t epoch, fos_error *error)
{
    fos_array *array = self->owned;
    for (size_t t = 0; t < fos_network_tensor_count(built->network); t++)
        if (assembly_owns(built, t) &&
            fos_network_export(built->network, t, fos_network_tensor_at(built->network, t)->values,
                               array++->values, error))
            return -1;
    self->kept_epoch = epoch;
    return 0;
}
