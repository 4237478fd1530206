/* Working memory that is kept from case to case, so that a warm workspace allocates nothing. */
#ifndef RADIOMICS_SCRATCH_H
#define RADIOMICS_SCRATCH_H

#include <foschia/base.h>

/* A stack of blocks, each as large as the most that was ever asked of it. Start from {0}, take
 * what is needed, then test `failed` once. Lowering `taken` hands the newer blocks back. */
typedef struct rad_scratch {
    struct {
        void *memory;
        size_t capacity;
    } blocks[64];
    size_t taken;
    bool failed;
} rad_scratch;

/* Aligned to 64 bytes. NULL only on failure. */
void *rad_scratch_take(rad_scratch *scratch, size_t count, size_t size, bool zeroed);
void rad_scratch_free(rad_scratch *scratch);

#define RAD_TAKE(scratch, type, count)                                                             \
    ((type *)rad_scratch_take(scratch, count, sizeof(type), false))
#define RAD_ZEROS(scratch, type, count)                                                            \
    ((type *)rad_scratch_take(scratch, count, sizeof(type), true))

#endif
