/* Sorting rows by one number each, in time proportional to their count. */
#ifndef LIB_TABLE_ORDER_H
#define LIB_TABLE_ORDER_H

#include <foschia/base.h>

#include <string.h>

typedef struct fos_keyed {
    uint64_t key;
    uint32_t row;
} fos_keyed;

/* Keys compare as their numbers do, and -0 is 0. */
static inline uint64_t fos_number_key(double number)
{
    uint64_t bits;
    number += 0.0;
    memcpy(&bits, &number, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

/* From the least key; equals stay in their order. `spare` has room for as many items. */
FOS_API void fos_sort_keyed(fos_keyed *items, fos_keyed *spare, size_t count);

#endif
