#include "conjunction.h"

const char *const conjunction_names[] = {"product", "minimum", NULL};

FOS_INLINE float both(int conjunction, float a, float b)
{
    return conjunction == CONJUNCTION_MINIMUM ? fos_min(a, b) : a * b;
}

FOS_INLINE void one_pass(int conjunction, const float *const *memberships, size_t count, bool onto,
                         size_t length, float *restrict firing)
{
    for (size_t i = 0; i < fos_whole_lanes(length); i++) {
        float value = onto ? both(conjunction, firing[i], memberships[0][i]) : memberships[0][i];
        for (size_t m = 1; m < count; m++)
            value = both(conjunction, value, memberships[m][i]);
        firing[i] = conjunction == CONJUNCTION_PRODUCT ? unless_negligible(value) : value;
    }
}

/* A constant count lets the compiler unroll the conditions and vectorise the rows. */
FOS_INLINE void join(int conjunction, const float *const *memberships, size_t count, size_t length,
                     float *restrict firing)
{
    switch (count) {
    case 1:
        one_pass(conjunction, memberships, 1, false, length, firing);
        return;
    case 2:
        one_pass(conjunction, memberships, 2, false, length, firing);
        return;
    case 3:
        one_pass(conjunction, memberships, 3, false, length, firing);
        return;
    case 4:
        one_pass(conjunction, memberships, 4, false, length, firing);
        return;
    default:
        one_pass(conjunction, memberships, 5, false, length, firing);
    }
    for (size_t next = 5; next < count; next++)
        one_pass(conjunction, memberships + next, 1, true, length, firing);
}

/* Static, since the compiler would export the clones' dispatcher. */
FOS_VECTORISED static void fire(int conjunction, const float *const *memberships, size_t count,
                                size_t length, float *restrict firing)
{
    if (conjunction == CONJUNCTION_MINIMUM)
        join(CONJUNCTION_MINIMUM, memberships, count, length, firing);
    else
        join(CONJUNCTION_PRODUCT, memberships, count, length, firing);
}

void conjunction_fire(const void *params, const float *const *memberships, size_t count,
                      size_t length, float *firing)
{
    fire(*(const int *)params, memberships, count, length, firing);
}
