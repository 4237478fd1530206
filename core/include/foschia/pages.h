/* Faulting a large block in by small pages takes about as long as filling it from a file. */
#ifndef FOSCHIA_PAGES_H
#define FOSCHIA_PAGES_H

#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

/* Returns the block, which came from malloc and may be NULL. */
static inline void *fos_with_huge_pages(void *block, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    enum { PAGE = 4096, LARGE = 4 << 20 };
    size_t before = (uintptr_t)block % PAGE; /* the whole mapping, so that realloc can move it */
    if (block && bytes >= LARGE)
        madvise((char *)block - before, before + bytes, MADV_HUGEPAGE);
#else
    (void)bytes;
#endif
    return block;
}

#endif
