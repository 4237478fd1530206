/* Where Winograd's algorithms evaluate their polynomials: at +-P and +-Q, among others.
 *
 * The usual P = 1 and Q = 2 give entries from 1/24 to 8, which magnify rounding. Points that are
 * nearly each other's reciprocals keep them near 1, and these two make A and B exact in binary. */
#ifndef CONVOLUTION_POINTS_H
#define CONVOLUTION_POINTS_H

#include "lanes.h"

#define P 0.625f
#define Q 1.5f
#define PP (P * P)
#define QQ (Q * Q)

/* The odd terms of a polynomial with 3 or 4 coefficients, divided by the point. */
FOS_INLINE lanes odd_terms(const lanes *coefficients, size_t count, float square)
{
    return count > 3 ? coefficients[1] + square * coefficients[3] : coefficients[1];
}

/* Such a polynomial at P, -P, Q, -Q and infinity. */
FOS_INLINE void evaluate(const lanes *coefficients, size_t count, lanes *out, size_t step)
{
    const lanes *y = coefficients;
    lanes even_p = y[0] + PP * y[2], odd_p = odd_terms(y, count, PP);
    lanes even_q = y[0] + QQ * y[2], odd_q = odd_terms(y, count, QQ);
    out[0] = even_p + P * odd_p;
    out[step] = even_p - P * odd_p;
    out[2 * step] = even_q + Q * odd_q;
    out[3 * step] = even_q - Q * odd_q;
    out[4 * step] = y[count - 1];
}

#endif
