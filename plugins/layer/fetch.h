/* Asks for memory early, where the processor would not foresee the need. */
#ifndef LAYER_FETCH_H
#define LAYER_FETCH_H

#include <foschia/vector.h>

#include <stdint.h>

/* Into the second level of cache. An integer, because it may lie outside any array. */
FOS_INLINE void fetch(uintptr_t address)
{
    __builtin_prefetch((const void *)address, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
}

#endif
