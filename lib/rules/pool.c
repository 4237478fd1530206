#include "pool.h"

#include <foschia/vector.h>

pool pool_new(fos_arena *arena, size_t slots, size_t floats)
{
    size_t buckets = 1;
    while (buckets < 4 * slots)
        buckets *= 2;
    pool made = {.slots = FOS_TAKE(arena, pool_slot, slots + 1),
                 .buckets = FOS_TAKE(arena, uint32_t, buckets),
                 .bucket_mask = buckets - 1,
                 .floats = fos_whole_lanes(floats),
                 .data = fos_arena_take(arena, slots, fos_whole_lanes(floats) * sizeof(float))};
    for (size_t i = 0; made.slots && i <= slots; i++) {
        made.slots[i].older = (uint32_t)(i ? i - 1 : slots);
        made.slots[i].newer = (uint32_t)(i < slots ? i + 1 : 0);
    }
    return made;
}

static uint32_t reassign_oldest(pool *from, uint64_t key)
{
    uint32_t oldest = from->slots[0].newer;
    pool_slot *slot = &from->slots[oldest];
    uint32_t *link = &from->buckets[slot->key & from->bucket_mask];
    while (*link && *link != oldest)
        link = &from->slots[*link].same_bucket;
    if (*link) /* a slot that was never used is in no bucket */
        *link = slot->same_bucket;

    link = &from->buckets[key & from->bucket_mask];
    slot->key = key;
    slot->same_bucket = *link;
    *link = oldest;
    return oldest;
}

float *pool_take(pool *from, uint64_t key, bool *found)
{
    pool_slot *slots = from->slots;
    uint32_t at = from->buckets[key & from->bucket_mask];
    while (at && slots[at].key != key)
        at = slots[at].same_bucket;
    *found = at != 0;
    if (!at)
        at = reassign_oldest(from, key);

    slots[slots[at].older].newer = slots[at].newer;
    slots[slots[at].newer].older = slots[at].older;
    slots[at].older = slots[0].older;
    slots[at].newer = 0;
    slots[slots[0].older].newer = at;
    slots[0].older = at;
    return from->data + (at - 1) * from->floats;
}
