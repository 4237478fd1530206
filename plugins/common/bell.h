/* The Gaussian bell 2^-s, where s is the square of a distance in half-widths: the distances at
 * which the bell has fallen to one half. Terms and non-singleton inputs both have this shape. The
 * tail is cut to 0 below 2^-24, so that products of memberships stay clear of denormal numbers. */
#ifndef COMMON_BELL_H
#define COMMON_BELL_H

#include <foschia/set.h>

#include <float.h>

enum { LAST_HALVING = 24 };

typedef union word {
    float number;
    uint32_t bits;
} word;

/* 2^-s for s from 0 to 125, as 2^-n e^r with n the whole number nearest s. |r| <= ln(2) / 2, so
 * Taylor's series to r^6 is within 2e-7. The C library's exp2f would not vectorise, and its bits
 * vary from one processor to another. */
FOS_INLINE float halved(float s)
{
    /* Floats of this size have no fraction, so the sum rounds, and leaves n in its lowest bits. */
    const float whole = 0x1p23F;
    word rounded = {s + whole};
    float r = (rounded.number - whole - s) * (float)M_LN2, r2 = r * r;
    /* In pairs, which the processor can work on at once. */
    float high = (1 / 24.0F + r * (1 / 120.0F)) + r2 * (1 / 720.0F);
    word result = {1 + (r + r2 * ((0.5F + r * (1 / 6.0F)) + r2 * high))};
    result.bits -= rounded.bits << (FLT_MANT_DIG - 1); /* takes n from the exponent */
    return result.number;
}

FOS_INLINE float bell_height(float halvings)
{
    float value = halved(halvings);
    return halvings <= LAST_HALVING ? value : 0;
}

/* Turns a distance into half-widths. */
FOS_INLINE float bell_slope(float half_width)
{
    return 1 / fos_max(half_width, 1e-30F);
}

FOS_INLINE float input_half_width(fos_input input)
{
    return input.width * 1.17741002F; /* sqrt(2 ln 2) */
}

/* A product with one peak is greatest at the limit that is nearest to that peak. */
FOS_INLINE float input_place(fos_input input, float peak)
{
    return fos_min(fos_max(peak, input.least), input.most);
}

/* The s of a place in the input about `value`. */
FOS_INLINE float input_halvings(fos_input input, float value, float place)
{
    float distance = (place - value) * bell_slope(input_half_width(input));
    return distance * distance;
}

#endif
