/* Winograd's F(4 x 4, 3 x 3), for a stride of 1 and outputs in multiples of FOS_LANES: 36
 * multiplications for 16 outputs, where a direct sum takes 144. In one dimension, 6 inputs d and
 * 3 weights g give 4 outputs
 *
 *     y = A' [(G g) * (B' d)],     and so     dL/dg = G' [(A dL/dy) * (B' d)].
 *
 * A and G evaluate a polynomial at the points of points.h, and B interpolates one from them.
 * winograd_large.c and winograd_4.c compile this again for other sizes. */
#ifndef FORM
#define FORM KERNELS(winograd)
#define TAPS 3
#define PAIRS 2
#define HAS_ZERO 1
#endif

#include "points.h"

enum { SPAN = NODES, POINTS = SPAN, SIDE = SPAN + 1 - TAPS, STEP = SIDE };

FOS_INLINE lanes weight_at(const lanes *g, float node)
{
    return value_at(g, TAPS, node);
}

FOS_INLINE size_t tap_at(size_t point)
{
    return point == INFINITE ? TAPS - 1 : 0;
}

FOS_INLINE void times_b_transposed(const lanes *d, lanes *out, size_t step)
{
    interpolate_transposed(d, out, step);
}

FOS_INLINE void times_a_transposed(const lanes *m, lanes *out, size_t step)
{
    evaluate_transposed(m, SIDE, out, step);
}

FOS_INLINE void times_a(const lanes *y, lanes *out, size_t step)
{
    evaluate(y, SIDE, out, step);
}

FOS_INLINE void times_g_transposed(const lanes *u, lanes *out, size_t step)
{
    evaluate_transposed(u, TAPS, out, step);
}

#include "tiles.h"
