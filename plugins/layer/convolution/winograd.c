/* Winograd's F(4 x 4, 3 x 3), for a stride of 1 and outputs in multiples of FOS_LANES: 36
 * multiplications for 16 outputs, where a direct sum takes 144. In one dimension, 6 inputs d and
 * 3 weights g give 4 outputs
 *
 *     y = A' [(G g) * (B' d)],     and so     dL/dg = G' [(A dL/dy) * (B' d)].
 *
 * A and G evaluate a polynomial at the points 0, +-P, +-Q and infinity. B' holds the numerators of
 * Lagrange's basis for them, and G also divides by its denominators.
 *
 * The same points give 3 outputs from 4 weights, for which winograd_4.c compiles this again. */
#include "points.h"

#ifndef TAPS
#define TAPS 3
#define FORM KERNELS(winograd)
#endif

enum { SPAN = 6, POINTS = SPAN, SIDE = SPAN + 1 - TAPS, STEP = SIDE };

#define WEIGHT_0 (1 / (PP * QQ))
#define WEIGHT_P (1 / (2 * PP * (PP - QQ)))
#define WEIGHT_Q (1 / (2 * QQ * (QQ - PP)))

FOS_INLINE void times_b_transposed(const lanes *d, lanes *out, size_t step)
{
    lanes even_p = d[4] - QQ * d[2], odd_p = d[3] - QQ * d[1];
    lanes even_q = d[4] - PP * d[2], odd_q = d[3] - PP * d[1];
    out[0] = d[4] - (PP + QQ) * d[2] + PP * QQ * d[0];
    out[step] = even_p + P * odd_p;
    out[2 * step] = even_p - P * odd_p;
    out[3 * step] = even_q + Q * odd_q;
    out[4 * step] = even_q - Q * odd_q;
    out[5 * step] = d[5] - (PP + QQ) * d[3] + PP * QQ * d[1];
}

FOS_INLINE void times_g(const lanes *g, lanes *out, size_t step)
{
    lanes even_p = WEIGHT_P * g[0] + WEIGHT_P * PP * g[2];
    lanes even_q = WEIGHT_Q * g[0] + WEIGHT_Q * QQ * g[2];
    lanes odd_p = odd_terms(g, TAPS, PP), odd_q = odd_terms(g, TAPS, QQ);
    out[0] = WEIGHT_0 * g[0];
    out[step] = even_p + WEIGHT_P * P * odd_p;
    out[2 * step] = even_p - WEIGHT_P * P * odd_p;
    out[3 * step] = even_q + WEIGHT_Q * Q * odd_q;
    out[4 * step] = even_q - WEIGHT_Q * Q * odd_q;
    out[5 * step] = g[TAPS - 1];
}

FOS_INLINE void times_g_transposed(const lanes *u, lanes *out, size_t step)
{
    lanes even_p = u[1] + u[2], odd_p = u[1] - u[2], even_q = u[3] + u[4], odd_q = u[3] - u[4];
    out[0] = WEIGHT_0 * u[0] + WEIGHT_P * even_p + WEIGHT_Q * even_q;
    out[step] = WEIGHT_P * P * odd_p + WEIGHT_Q * Q * odd_q;
#if TAPS == 3
    out[2 * step] = u[5] + WEIGHT_P * PP * even_p + WEIGHT_Q * QQ * even_q;
#else
    out[2 * step] = WEIGHT_P * PP * even_p + WEIGHT_Q * QQ * even_q;
    out[3 * step] = u[5] + WEIGHT_P * P * PP * odd_p + WEIGHT_Q * Q * QQ * odd_q;
#endif
}

FOS_INLINE void times_a(const lanes *y, lanes *out, size_t step)
{
    out[0] = y[0];
    evaluate(y, SIDE, out + step, step);
}

FOS_INLINE void times_a_transposed(const lanes *m, lanes *out, size_t step)
{
    lanes even_p = m[1] + m[2], odd_p = m[1] - m[2], even_q = m[3] + m[4], odd_q = m[3] - m[4];
    out[0] = m[0] + even_p + even_q;
    out[step] = P * odd_p + Q * odd_q;
#if TAPS == 3
    out[2 * step] = even_p * PP + even_q * QQ;
    out[3 * step] = m[5] + P * PP * odd_p + Q * QQ * odd_q;
#else
    out[2 * step] = m[5] + PP * even_p + QQ * even_q;
#endif
}

#include "tiles.h"
