#include "scratch.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, LARGE = 4 << 20 };

static void *refuse(rad_scratch *scratch)
{
    scratch->failed = true;
    return NULL;
}

static void empty(rad_block *block)
{
    free(block->memory);
    *block = (rad_block){0};
}

void *rad_scratch_retake(rad_scratch *scratch, size_t place, size_t count, size_t size)
{
    if (count > SIZE_MAX / 2 / size)
        return refuse(scratch);
    size_t bytes = (count ? count : 1) * size;
    rad_block *block = &scratch->blocks[place];
    if (bytes <= block->capacity && block->capacity - bytes < LARGE)
        return block->memory;

    empty(block);
    for (size_t idle = scratch->taken; bytes >= LARGE && idle < FOS_COUNT(scratch->blocks); idle++)
        if (scratch->blocks[idle].capacity >= LARGE)
            empty(&scratch->blocks[idle]);
    void *memory;
    if (posix_memalign(&memory, ALIGNMENT, bytes))
        return refuse(scratch);
    *block = (rad_block){memory, bytes};
    return memory;
}

void *rad_scratch_take(rad_scratch *scratch, size_t count, size_t size, bool zeroed)
{
    if (scratch->taken == FOS_COUNT(scratch->blocks))
        return refuse(scratch);
    void *memory = rad_scratch_retake(scratch, scratch->taken++, count, size);
    return memory && zeroed ? memset(memory, 0, count * size) : memory;
}

void rad_scratch_retire(rad_scratch *scratch, const void *memory)
{
    for (rad_block *block = scratch->blocks; block < scratch->blocks + scratch->taken; block++)
        if (block->memory == memory && block->capacity >= LARGE)
            empty(block);
}

void rad_scratch_free(rad_scratch *scratch)
{
    for (size_t i = 0; i < FOS_COUNT(scratch->blocks); i++)
        empty(&scratch->blocks[i]);
    *scratch = (rad_scratch){0};
}
