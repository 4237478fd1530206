/* A radix sort from the highest bit in which any keys differ, so that each part soon fits a cache.
 */
#include "order.h"

enum { FEW = 40, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void insert_each(fos_keyed *items, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        fos_keyed moved = items[next];
        size_t at = next;
        for (; at > 0 && items[at - 1].key > moved.key; at--)
            items[at] = items[at - 1];
        items[at] = moved;
    }
}

void fos_sort_keyed(fos_keyed *items, fos_keyed *spare, size_t count)
{
    if (count <= FEW) {
        insert_each(items, count);
        return;
    }
    uint64_t differing = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= items[i].key ^ items[0].key;
        is_sorted &= items[i - 1].key <= items[i].key;
    }
    if (is_sorted)
        return;
    int bits = 64 - __builtin_clzll(differing), shift = bits > DIGIT_BITS ? bits - DIGIT_BITS : 0;
    size_t ends[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        ends[(items[i].key >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        ends[digit] += ends[digit - 1];
    for (size_t i = 0; i < count; i++)
        spare[ends[(items[i].key >> shift) % DIGITS]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    for (size_t digit = 0, start = 0; digit < DIGITS; start = ends[digit++])
        fos_sort_keyed(items + start, spare, ends[digit] - start);
}
