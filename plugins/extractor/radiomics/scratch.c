#include "scratch.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

static void *refuse(rad_scratch *scratch)
{
    scratch->failed = true;
    return NULL;
}

void *rad_scratch_take(rad_scratch *scratch, size_t count, size_t size, bool zeroed)
{
    if (scratch->taken == FOS_COUNT(scratch->blocks) || count > SIZE_MAX / 2 / size)
        return refuse(scratch);
    size_t bytes = (count ? count : 1) * size;
    void **memory = &scratch->blocks[scratch->taken].memory;
    size_t *capacity = &scratch->blocks[scratch->taken].capacity;
    if (bytes > *capacity) {
        void *larger;
        if (posix_memalign(&larger, ALIGNMENT, bytes))
            return refuse(scratch);
        free(*memory);
        *memory = larger;
        *capacity = bytes;
    }
    scratch->taken++;
    return zeroed ? memset(*memory, 0, bytes) : *memory;
}

void rad_scratch_free(rad_scratch *scratch)
{
    for (size_t i = 0; i < FOS_COUNT(scratch->blocks); i++)
        free(scratch->blocks[i].memory);
    *scratch = (rad_scratch){0};
}
