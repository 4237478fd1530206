/* exp and log of doubles from arithmetic alone, to about 1e-15. Unlike the C library's, they
 * vectorise, and give the same bits on every processor. */
#ifndef COMMON_EXPONENTIAL_H
#define COMMON_EXPONENTIAL_H

#include <foschia/elementary.h>

#include <stdint.h>
#include <string.h>

#define FOS_LN2_HIGH 0x1.62e42feep-1 /* multiplies a small whole number exactly */
#define FOS_LN2_LOW 0x1.a39ef35793c76p-33

/* Adding this rounds a small number to a whole one, which the sum's low bits then hold. */
#define FOS_ROUNDER 0x1.8p52

/* Unlike fmin and fmax, each is one vector instruction. */
FOS_INLINE double fos_lesser(double a, double b)
{
    return a < b ? a : b;
}

FOS_INLINE double fos_greater(double a, double b)
{
    return a > b ? a : b;
}

/* For x below 700. It never falls below exp(-300), so that its square is not subnormal and slow.
 * With x = n ln 2 + r, exp(x) = 2^n exp(r), and |r| < 0.35 suits Taylor's series. */
FOS_INLINE double fos_exp(double x)
{
    x = fos_greater(x, -300);
    double rounded = x * 1.4426950408889634 + FOS_ROUNDER, n = rounded - FOS_ROUNDER;
    double r = x - n * FOS_LN2_HIGH - n * FOS_LN2_LOW, r2 = r * r, r4 = r2 * r2;
    double low = 1 + r + r2 * (1.0 / 2 + r * (1.0 / 6));
    double middle = 1.0 / 24 + r * (1.0 / 120) + r2 * (1.0 / 720 + r * (1.0 / 5040));
    double high = 1.0 / 40320 + r * (1.0 / 362880) +
                  r2 * (1.0 / 3628800 + r * (1.0 / 39916800) + r2 * (1.0 / 479001600));
    return (low + r4 * (middle + r4 * high)) * fos_double_of((fos_bits_of(rounded) + 1023) << 52);
}

/* For normal x > 0. With x = 2^n m and m near 1, log x = n ln 2 + 2 atanh((m - 1) / (m + 1)). */
FOS_INLINE double fos_log(double x)
{
    const uint64_t one = fos_bits_of(1);
    uint64_t biased = (fos_bits_of(x) + (one - fos_bits_of(0.7071067811865476))) >> 52;
    double m = fos_double_of(fos_bits_of(x) - (biased << 52) + one);
    double n = fos_double_of(fos_bits_of(FOS_ROUNDER) + biased) - (FOS_ROUNDER + 1023);
    double s = (m - 1) / (m + 1), s2 = s * s, s4 = s2 * s2, s8 = s4 * s4;
    double low = 1 + s2 * (1.0 / 3) + s4 * (1.0 / 5 + s2 * (1.0 / 7));
    double high = 1.0 / 9 + s2 * (1.0 / 11) + s4 * (1.0 / 13 + s2 * (1.0 / 15) + s4 * (1.0 / 17));
    return n * FOS_LN2_HIGH + (2 * s * (low + s8 * high) + n * FOS_LN2_LOW);
}

#endif
