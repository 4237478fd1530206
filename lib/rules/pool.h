/* A fixed number of slots, found by a 64-bit hash of their content. The least recently used one is
 * given up first, so the last `slots` keys asked for are always there. */
#ifndef LIB_RULES_POOL_H
#define LIB_RULES_POOL_H

#include <foschia/base.h>

typedef struct pool_slot {
    uint64_t key;
    uint32_t older, newer, same_bucket;
} pool_slot;

typedef struct pool {
    pool_slot *slots; /* slot 0 closes the ring of ages, and ends each bucket's chain */
    uint32_t *buckets;
    size_t bucket_mask, floats;
    float *data;
} pool;

/* Each slot holds `floats`, rounded up to whole lanes. Check the arena for failure. */
pool pool_new(fos_arena *arena, size_t slots, size_t floats);

/* The slot's data, which the caller must fill unless `found`. */
float *pool_take(pool *from, uint64_t key, bool *found);

#endif
