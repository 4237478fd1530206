/* The "and" of a rule's conditions: the product or the minimum of their memberships, for each plane
 * on its own. Memberships 0.5 and 0.8 fire with 0.4 or 0.5. */
#ifndef COMMON_CONJUNCTION_H
#define COMMON_CONJUNCTION_H

#include <foschia/plugin.h>
#include <foschia/vector.h>

/* Products and weights below 2^-50 count as 0. Multiplying them further would reach denormal
 * numbers, which are slow on many processors. */
FOS_INLINE float unless_negligible(float value)
{
    return value < 0x1p-50F ? 0 : value;
}

enum { CONJUNCTION_PRODUCT, CONJUNCTION_MINIMUM };

extern const char *const conjunction_names[];

/* The schema's row for `int conjunction`, which must be the first member of `owner`. */
#define CONJUNCTION_PARAM(owner)                                                                   \
    FOS_CHOICE(owner, conjunction, "product", conjunction_names, "how a rule joins its conditions")

/* An inference method's `fire`. */
void conjunction_fire(const void *params, const float *const *memberships, size_t count,
                      size_t length, float *firing);

#endif
