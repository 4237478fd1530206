/* exp and log from arithmetic alone, to about single precision. Unlike the C library's, they
 * vectorise, and give the same bits on every processor. */
#ifndef FOSCHIA_ELEMENTARY_H
#define FOSCHIA_ELEMENTARY_H

#include <foschia/vector.h>

#include <stdint.h>
#include <string.h>

/* Below this, products with exp(x) could be subnormal, which is slow. */
#define LEAST_EXPONENT (-60.0f)

FOS_INLINE uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

FOS_INLINE float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

FOS_INLINE uint64_t fos_bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

FOS_INLINE double fos_double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* For x <= 0. With x = n ln 2 + r, exp(x) = 2^n exp(r), and |r| < 0.35 suits Taylor's series. */
FOS_INLINE float plain_exp(float x)
{
    /* GCC turns a comparison of the floats into a branch, and then does not vectorise. */
    uint32_t bits = bits_of(x), limit = bits_of(LEAST_EXPONENT);
    x = float_of(bits < limit ? bits : limit);
    int32_t n = (int32_t)(x * 1.44269504f - 0.5f);
    /* ln 2 in two parts, of which the first multiplies exactly. */
    float r = x - (float)n * 0.693359375f + (float)n * 2.12194440e-4f;
    float tail = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)));
    float power = float_of((uint32_t)(n + 127) << 23);
    return power * (1 + r * (1 + r * (1.0f / 2 + r * (1.0f / 6 + r * tail))));
}

/* For x >= 1. With x = 2^n m and m near 1, log x = n ln 2 + 2 atanh((m - 1) / (m + 1)). */
FOS_INLINE float plain_log(float x)
{
    uint32_t n = (bits_of(x) - bits_of(0.707106781f)) >> 23;
    float m = float_of(bits_of(x) - (n << 23));
    float s = (m - 1) / (m + 1), square = s * s;
    float series = 1 + square * (1.0f / 3 + square * (1.0f / 5 + square * (1.0f / 7)));
    return (float)(int32_t)n * 0.693147181f + 2 * s * series;
}

#endif
