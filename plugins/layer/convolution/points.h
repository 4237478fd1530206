/* Winograd's algorithms multiply polynomials at a few points: first at +p and -p for each of the
 * includer's PAIRS `nodes`, then at 0 if HAS_ZERO, and last at infinity.
 *
 * The nodes are those that magnify rounding least, among a few numbers whose powers are exact in
 * binary. Every loop here unrolls, so their products are constants. */
#include "lanes.h"

enum { PAIRED = 2 * PAIRS, INFINITE = PAIRED + HAS_ZERO, NODES = INFINITE + 1 };

/* In two dimensions, rounding is magnified about 5, 10 and 50 times: the root mean square over a
 * tile. */
#if PAIRS == 2
static const float nodes[] = {0.625f, 1.5f};
#elif PAIRS == 3
static const float nodes[] = {0.25f, 0.875f, 1.75f};
#else
static const float nodes[] = {0.25f, 2, 0.625f, 1.125f};
#endif

FOS_INLINE float node_of(size_t point)
{
    return point % 2 ? -nodes[point / 2] : nodes[point / 2];
}

/* A polynomial with `count` coefficients at a node, which may be negative. */
FOS_INLINE lanes value_at(const lanes *coefficients, size_t count, float node)
{
    lanes halves[2]; /* the even terms, and the odd ones over the node */
    UNROLLED_FOR (i, count) {
        size_t k = count - 1 - i;
        halves[k % 2] = i < 2 ? coefficients[k] : coefficients[k] + node * node * halves[k % 2];
    }
    return halves[0] + node * halves[1];
}

FOS_INLINE void evaluate(const lanes *coefficients, size_t count, lanes *out, size_t step)
{
    UNROLLED_FOR (k, PAIRED)
        out[k * step] = value_at(coefficients, count, node_of(k));
    if (HAS_ZERO)
        out[PAIRED * step] = coefficients[0];
    out[INFINITE * step] = coefficients[count - 1];
}

FOS_INLINE void evaluate_transposed(const lanes *m, size_t count, lanes *out, size_t step)
{
    float powers[PAIRS];
    UNROLLED_FOR (j, count) {
        bool is_last = j == count - 1, has_start = is_last || (HAS_ZERO && j == 0);
        lanes sum = m[is_last ? INFINITE : PAIRED];
        UNROLLED_FOR (k, PAIRS) {
            powers[k] = j ? powers[k] * nodes[k] : 1;
            lanes term = powers[k] * (j % 2 ? m[2 * k] - m[2 * k + 1] : m[2 * k] + m[2 * k + 1]);
            sum = k || has_start ? sum + term : term;
        }
        out[j * step] = sum;
    }
}

/* Correlates `d` with x^2 - node^2, in place. Its last two values are then of no use. */
FOS_INLINE void apply_factor(lanes *d, float node)
{
    UNROLLED_FOR (j, NODES - 2)
        d[j] = d[j + 2] - node * node * d[j];
}

/* Weighs `d` by the coefficients of each point's polynomial in Lagrange's basis. Neighbouring pairs
 * apply the other pairs' factors first, and in one order, so that the compiler shares that work. */
FOS_INLINE void interpolate_transposed(const lanes *d, lanes *out, size_t step)
{
    float at_zero = 1;
    UNROLLED_FOR (k, PAIRS) {
        lanes rest[NODES];
        UNROLLED_FOR (j, NODES)
            rest[j] = d[j];
        double p = nodes[k], at_p = HAS_ZERO ? 2 * p * p : 2 * p;
        UNROLLED_FOR (turn, PAIRED) {
            size_t other = turn % PAIRS;
            if (other != k && (other / 2 == k / 2) == (turn >= PAIRS)) {
                apply_factor(rest, nodes[other]);
                at_p *= p * p - (double)nodes[other] * nodes[other];
            }
        }
        lanes even = rest[HAS_ZERO], odd = rest[HAS_ZERO + 1];
        float weight = (float)(1 / at_p);
        out[2 * k * step] = (odd + nodes[k] * even) * weight;
        out[(2 * k + 1) * step] = (odd - nodes[k] * even) * (HAS_ZERO ? weight : -weight);

        at_zero *= -nodes[k] * nodes[k];
        if (k == PAIRS - 1) {
            apply_factor(rest, nodes[k]);
            if (HAS_ZERO)
                out[PAIRED * step] = rest[0] * (1 / at_zero);
            out[INFINITE * step] = rest[HAS_ZERO];
        }
    }
}
