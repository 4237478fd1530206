#include <foschia/base.h>

#include <stdlib.h>
#include <string.h>

/* Each block starts with a pointer to the one before, padded to keep the alignment. Blocks stay
 * separate allocations so that the sanitisers see their bounds. */
enum { ALIGNMENT = 64 };

void *fos_arena_take(fos_arena *arena, size_t count, size_t size)
{
    void *block = NULL;
    if ((size && count > (SIZE_MAX / 2) / size) ||
        posix_memalign(&block, ALIGNMENT, ALIGNMENT + count * size)) {
        arena->failed = true;
        return NULL;
    }
    *(void **)block = arena->newest;
    arena->newest = block;
    return memset((char *)block + ALIGNMENT, 0, count * size);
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
