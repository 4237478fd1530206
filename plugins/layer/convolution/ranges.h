/* Cutting a count of things into pieces. */
#ifndef CONVOLUTION_RANGES_H
#define CONVOLUTION_RANGES_H

#include <stddef.h>

typedef struct range {
    size_t first, count;
} range;

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t count_pieces(size_t total, size_t size)
{
    return (total + size - 1) / size;
}

static inline range piece(range whole, size_t size, size_t index)
{
    return (range){whole.first + index * size, smaller(size, whole.count - index * size)};
}

/* The size of the fewest pieces of at most `most`, made as even as can be. */
static inline size_t even_size(size_t total, size_t most)
{
    return count_pieces(total, count_pieces(total, most));
}

#endif
