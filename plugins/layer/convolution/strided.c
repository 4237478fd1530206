/* Tiles for a kernel of 3 at a stride of 2: 81 multiplications for 16 outputs, where a direct sum
 * takes 144. In one dimension,
 *
 *     y[j] = (g[0] d[2j] + g[2] d[2j + 2]) + g[1] d[2j + 1].
 *
 * The first term is a kernel of 2 on the even inputs, and Winograd's F(4, 2) does four of them at
 * the points +-P, +-Q and infinity; winograd.c explains the matrices. The second takes four more.
 *
 * With a padding of 1, the input's gradient has the same two terms, for which strided_back.c
 * compiles this again. With d the output's gradient and g the weights mirrored,
 *
 *     dx[2j + 1] = g[0] d[j] + g[2] d[j + 1],     dx[2j] = g[1] d[j]. */
#include "points.h"

enum { TAPS = 3, PAIRS = 4, MIDDLE = PAIRS + 1, POINTS = MIDDLE + PAIRS };

#ifdef NEVER_LEARNS
enum { GAP = 1, SIDE = 2 * PAIRS };
#else
enum { GAP = 2, SIDE = PAIRS };
#define FORM KERNELS(strided)
#endif

enum { STEP = GAP * PAIRS, SPAN = STEP + 1 };

#define WEIGHT_P (1 / (2 * P * (PP - QQ)))
#define WEIGHT_Q (1 / (2 * Q * (QQ - PP)))

FOS_INLINE void times_b_transposed(const lanes *in, lanes *out, size_t step)
{
    lanes d[PAIRS + 1];
    UNROLLED_FOR (j, PAIRS + 1)
        d[j] = in[GAP * j];
    lanes even_p = d[2] - QQ * d[0], odd_p = d[3] - QQ * d[1];
    lanes even_q = d[2] - PP * d[0], odd_q = d[3] - PP * d[1];
    out[0] = P * even_p + odd_p;
    out[step] = P * even_p - odd_p;
    out[2 * step] = Q * even_q + odd_q;
    out[3 * step] = Q * even_q - odd_q;
    out[4 * step] = d[4] - (PP + QQ) * d[2] + PP * QQ * d[0];
    UNROLLED_FOR (j, PAIRS)
        out[(MIDDLE + j) * step] = in[GAP * j + GAP - 1];
}

FOS_INLINE void times_g(const lanes *g, lanes *out, size_t step)
{
    out[0] = WEIGHT_P * g[0] + WEIGHT_P * P * g[2];
    out[step] = WEIGHT_P * g[0] - WEIGHT_P * P * g[2];
    out[2 * step] = WEIGHT_Q * g[0] + WEIGHT_Q * Q * g[2];
    out[3 * step] = WEIGHT_Q * g[0] - WEIGHT_Q * Q * g[2];
    out[4 * step] = g[2];
    UNROLLED_FOR (j, PAIRS)
        out[(MIDDLE + j) * step] = g[1];
}

FOS_INLINE void times_a_transposed(const lanes *m, lanes *out, size_t step)
{
    lanes even_p = m[0] + m[1], odd_p = m[0] - m[1], even_q = m[2] + m[3], odd_q = m[2] - m[3];
    const lanes pairs[PAIRS] = {even_p + even_q, P * odd_p + Q * odd_q, PP * even_p + QQ * even_q,
                                m[4] + P * PP * odd_p + Q * QQ * odd_q};
    UNROLLED_FOR (j, PAIRS) {
#ifdef NEVER_LEARNS
        out[2 * j * step] = m[MIDDLE + j];
        out[(2 * j + 1) * step] = pairs[j];
#else
        out[j * step] = pairs[j] + m[MIDDLE + j];
#endif
    }
}

#ifndef NEVER_LEARNS
FOS_INLINE void times_a(const lanes *y, lanes *out, size_t step)
{
    evaluate(y, SIDE, out, step);
    UNROLLED_FOR (j, PAIRS)
        out[(MIDDLE + j) * step] = y[j];
}

FOS_INLINE void times_g_transposed(const lanes *u, lanes *out, size_t step)
{
    out[0] = WEIGHT_P * (u[0] + u[1]) + WEIGHT_Q * (u[2] + u[3]);
    out[step] = (u[MIDDLE] + u[MIDDLE + 1]) + (u[MIDDLE + 2] + u[MIDDLE + 3]);
    out[2 * step] = u[4] + WEIGHT_P * P * (u[0] - u[1]) + WEIGHT_Q * Q * (u[2] - u[3]);
}
#endif

#include "tiles.h"
