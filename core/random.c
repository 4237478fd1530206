#include <foschia/random.h>

#include <math.h>

static uint64_t split_mix(uint64_t *counter)
{
    uint64_t z = *counter += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

static uint64_t rotate(uint64_t bits, int by)
{
    return bits << by | bits >> (64 - by);
}

fos_random fos_random_start(uint64_t seed)
{
    fos_random random;
    for (size_t i = 0; i < FOS_COUNT(random.state); i++)
        random.state[i] = split_mix(&seed);
    return random;
}

uint64_t fos_seed_derive(uint64_t seed, const char *purpose, uint64_t index)
{
    for (; *purpose; purpose++)
        seed = split_mix(&seed) ^ (unsigned char)*purpose;
    seed = split_mix(&seed) ^ index;
    return split_mix(&seed);
}

uint64_t fos_random_bits(fos_random *random)
{
    uint64_t *s = random->state;
    uint64_t bits = rotate(s[1] * 5, 7) * 9, shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = rotate(s[3], 45);
    return bits;
}

double fos_random_unit(fos_random *random)
{
    return (double)(fos_random_bits(random) >> 11) * 0x1p-53;
}

size_t fos_random_below(fos_random *random, size_t bound)
{
    /* Draws in the last, incomplete run of `bound` values would favour small results. */
    uint64_t bits, value;
    do {
        bits = fos_random_bits(random);
        value = bits % bound;
    } while (bits - value > UINT64_MAX - (bound - 1));
    return (size_t)value;
}

double fos_random_normal(fos_random *random)
{
    double radius = sqrt(-2 * log(1 - fos_random_unit(random)));
    return radius * cos(2 * M_PI * fos_random_unit(random));
}
