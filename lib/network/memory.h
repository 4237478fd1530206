/* The engine's buffers, in a device's memory. */
#ifndef NETWORK_MEMORY_H
#define NETWORK_MEMORY_H

#include <foschia/device.h>

/* Start from {0}. */
typedef struct buffer {
    void *memory;
    size_t size;
} buffer;

/* The contents are lost if it has to grow. */
int buffer_reserve(const fos_device *device, buffer *self, size_t size, fos_error *error);
void buffer_free(const fos_device *device, buffer *self);

/* Buffers that are used again and again, so that repeated passes stop allocating. */
typedef struct buffer_pool {
    const fos_device *device;
    struct pooled_buffer *items;
    size_t count;
} buffer_pool;

void *pool_acquire(buffer_pool *pool, size_t size, fos_error *error);
void pool_release(buffer_pool *pool, const void *memory);
void pool_release_all(buffer_pool *pool);
void pool_free(buffer_pool *pool);

#endif
