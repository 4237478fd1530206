/* A pool hands out the smallest idle buffer that fits, and otherwise grows its largest idle one. */
#include "memory.h"

#include <stdlib.h>

typedef struct pooled_buffer {
    buffer storage;
    bool in_use;
} pooled_buffer;

int buffer_reserve(const fos_device *device, buffer *self, size_t size, fos_error *error)
{
    if (size <= self->size)
        return 0;
    buffer_free(device, self);
    self->memory = device->allocate(device->context, size, error);
    if (!self->memory)
        return -1;
    self->size = size;
    return 0;
}

void buffer_free(const fos_device *device, buffer *self)
{
    if (self->memory)
        device->release(device->context, self->memory);
    *self = (buffer){0};
}

static bool suits_better(size_t size, size_t rival, size_t wanted)
{
    return rival < wanted ? size > rival : size >= wanted && size < rival;
}

void *pool_acquire(buffer_pool *pool, size_t size, fos_error *error)
{
    pooled_buffer *best = NULL;
    for (size_t i = 0; i < pool->count; i++) {
        pooled_buffer *idle = &pool->items[i];
        if (!idle->in_use && (!best || suits_better(idle->storage.size, best->storage.size, size)))
            best = idle;
    }
    if (!best) {
        pooled_buffer *items = realloc(pool->items, (pool->count + 1) * sizeof *items);
        if (!items) {
            (void)fos_fail_memory(error);
            return NULL;
        }
        pool->items = items;
        best = &items[pool->count++];
        *best = (pooled_buffer){0};
    }
    if (buffer_reserve(pool->device, &best->storage, size, error))
        return NULL;
    best->in_use = true;
    return best->storage.memory;
}

void pool_release(buffer_pool *pool, const void *memory)
{
    for (size_t i = 0; i < pool->count; i++)
        if (pool->items[i].storage.memory == memory)
            pool->items[i].in_use = false;
}

void pool_release_all(buffer_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        pool->items[i].in_use = false;
}

void pool_free(buffer_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        buffer_free(pool->device, &pool->items[i].storage);
    free(pool->items);
    *pool = (buffer_pool){0};
}
