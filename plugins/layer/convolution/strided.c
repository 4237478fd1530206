/* Tiles for a kernel of 3 at a stride of 2: 81 multiplications for 16 outputs, where a direct sum
 * takes 144. In one dimension,
 *
 *     y[j] = (g[0] d[2j] + g[2] d[2j + 2]) + g[1] d[2j + 1].
 *
 * The first term is a kernel of 2 on the even inputs, and Winograd's F(4, 2) does four of them;
 * winograd.c explains the matrices. The second takes four more.
 *
 * With a padding of 1, the input's gradient has the same two terms, for which strided_back.c
 * compiles this again. With d the output's gradient and g the weights mirrored,
 *
 *     dx[2j + 1] = g[0] d[j] + g[2] d[j + 1],     dx[2j] = g[1] d[j]. */
#define PAIRS 2
#define HAS_ZERO 0
#include "points.h"

enum { TAPS = 3, OUTPUTS = NODES - 1, POINTS = NODES + OUTPUTS };

#ifdef NEVER_LEARNS
enum { GAP = 1, SIDE = 2 * OUTPUTS };
#else
enum { GAP = 2, SIDE = OUTPUTS };
#define FORM KERNELS(strided)
#endif

enum { STEP = GAP * OUTPUTS, SPAN = STEP + 1 };

FOS_INLINE lanes weight_at(const lanes *g, float node)
{
    return g[0] + node * g[2];
}

FOS_INLINE size_t tap_at(size_t point)
{
    return point == INFINITE ? 2 : 1;
}

FOS_INLINE void times_b_transposed(const lanes *in, lanes *out, size_t step)
{
    lanes d[NODES];
    UNROLLED_FOR (j, NODES)
        d[j] = in[GAP * j];
    interpolate_transposed(d, out, step);
    UNROLLED_FOR (j, OUTPUTS)
        out[(NODES + j) * step] = in[GAP * j + GAP - 1];
}

FOS_INLINE void times_a_transposed(const lanes *m, lanes *out, size_t step)
{
    lanes outer[OUTPUTS];
    evaluate_transposed(m, OUTPUTS, outer, 1);
    UNROLLED_FOR (j, OUTPUTS) {
#ifdef NEVER_LEARNS
        out[2 * j * step] = m[NODES + j];
        out[(2 * j + 1) * step] = outer[j];
#else
        out[j * step] = outer[j] + m[NODES + j];
#endif
    }
}

#ifndef NEVER_LEARNS
FOS_INLINE void times_a(const lanes *y, lanes *out, size_t step)
{
    evaluate(y, SIDE, out, step);
    UNROLLED_FOR (j, OUTPUTS)
        out[(NODES + j) * step] = y[j];
}

FOS_INLINE void times_g_transposed(const lanes *u, lanes *out, size_t step)
{
    evaluate_transposed(u, 2, out, 2 * step);
    out[step] = (u[NODES] + u[NODES + 1]) + (u[NODES + 2] + u[NODES + 3]);
}
#endif

#include "tiles.h"
