/* Seeded random streams: xoshiro256** (Blackman and Vigna 2021), seeded through SplitMix64. */
#ifndef FOSCHIA_RANDOM_H
#define FOSCHIA_RANDOM_H

#include <foschia/base.h>

/* A plain value. Each task owns its own. */
typedef struct fos_random {
    uint64_t state[4];
} fos_random;

FOS_API fos_random fos_random_start(uint64_t seed);

/* The seed of an independent stream, such as ("fold", 3) of a run. */
FOS_API uint64_t fos_seed_derive(uint64_t seed, const char *purpose, uint64_t index);

FOS_API uint64_t fos_random_bits(fos_random *random);
FOS_API double fos_random_unit(fos_random *random);                /* in [0, 1) */
FOS_API size_t fos_random_below(fos_random *random, size_t bound); /* unbiased; bound >= 1 */
FOS_API double fos_random_normal(fos_random *random);              /* mean 0, variance 1 */

static inline bool fos_random_chance(fos_random *random, double probability)
{
    return fos_random_unit(random) < probability;
}

#endif
