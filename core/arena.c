#include <foschia/pages.h>

#include <foschia/base.h>

#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#endif

/* Each block starts with a pointer to the one before, and is aligned by padding: posix_memalign
 * is several times slower. Blocks stay separate allocations so that the sanitisers see their
 * bounds. */
enum { ALIGNMENT = 64 };

void *fos_arena_take(fos_arena *arena, size_t count, size_t size)
{
    size_t bytes = count * size, capacity = ALIGNMENT + bytes;
    char *block = size && count > (SIZE_MAX / 2) / size ? NULL : malloc(capacity);
    if (!fos_with_huge_pages(block, capacity)) {
        arena->failed = true;
        return NULL;
    }
    *(void **)block = arena->newest;
    arena->newest = block;
    size_t after = (uintptr_t)block % ALIGNMENT;
    char *start = block + ALIGNMENT - after;
    ASAN_POISON_MEMORY_REGION(start + bytes, after);
    return memset(start, 0, bytes);
}

char *fos_arena_copy(fos_arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = FOS_TAKE(arena, char, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void fos_arena_free(fos_arena *arena)
{
    /* The arena may itself live in one of its blocks. */
    void *block = arena->newest;
    *arena = (fos_arena){0};
    while (block) {
        void *older = *(void **)block;
        free(block);
        block = older;
    }
}
