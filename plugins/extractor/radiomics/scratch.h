/* Working memory that is kept from case to case, so that a warm workspace allocates nothing for a
 * slice or a small lesion. Large blocks give way to each other, so a volume needs no more than its
 * most demanding step. */
#ifndef RADIOMICS_SCRATCH_H
#define RADIOMICS_SCRATCH_H

#include <foschia/base.h>

typedef struct rad_block {
    void *memory;
    size_t capacity;
} rad_block;

/* A stack of blocks. Start from {0}, take what is needed, then test `failed` once. Lowering
 * `taken` hands the newer blocks back. */
typedef struct rad_scratch {
    rad_block blocks[64];
    size_t taken;
    bool failed;
} rad_scratch;

/* Aligned to 64 bytes. NULL only on failure. */
void *rad_scratch_take(rad_scratch *scratch, size_t count, size_t size, bool zeroed);

/* Takes again a block that is already taken, by its place in the stack. Its content is lost. */
void *rad_scratch_retake(rad_scratch *scratch, size_t place, size_t count, size_t size);

/* Says that a block in the middle of the stack will not be read again. */
void rad_scratch_retire(rad_scratch *scratch, const void *memory);

void rad_scratch_free(rad_scratch *scratch);

#define RAD_TAKE(scratch, type, count)                                                             \
    ((type *)rad_scratch_take(scratch, count, sizeof(type), false))
#define RAD_ZEROS(scratch, type, count)                                                            \
    ((type *)rad_scratch_take(scratch, count, sizeof(type), true))

#endif
