/* The memory that a network computes in. A pass touches it only through this and the layers. */
#ifndef NETWORK_MEMORY_H
#define NETWORK_MEMORY_H

#include <foschia/base.h>

/* Aligned to 64 bytes. Start from {0}. */
typedef struct buffer {
    void *memory;
    size_t size;
} buffer;

/* The contents are lost if it has to grow. */
int buffer_reserve(buffer *room, size_t size, fos_error *error);
void buffer_free(buffer *room);

/* Buffers that are lent again and again, so that repeated passes stop allocating. */
typedef struct stock {
    struct loan *loans;
    size_t count;
} stock;

void *stock_take(stock *from, size_t size, fos_error *error);
void stock_give(stock *to, const void *memory);
void stock_recall(stock *all);
void stock_free(stock *all);

void memory_add(float *sum, const float *addend, size_t count);

#endif
