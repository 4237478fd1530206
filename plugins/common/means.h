/* What type reducers share: means of the consequents, weighted by one bound of the firings, for a
 * tile of rows whose sums stay in registers. */
#ifndef COMMON_MEANS_H
#define COMMON_MEANS_H

#include "conjunction.h"

#include <foschia/reducer.h>

#include <math.h>

enum { TILE = 4 * FOS_LANES };

typedef struct tile {
    const fos_reduction *of;
    size_t row, width;
    bool by_row;
} tile;

/* NOLINTBEGIN(bugprone-macro-parentheses): `at` and `i` are declared */
#define EACH_TILE_OF_FORM(at, reduction, form, call)                                               \
    do {                                                                                           \
        size_t first_row = 0;                                                                      \
        for (; first_row + TILE <= (reduction)->rows; first_row += TILE) {                         \
            const tile at = {reduction, first_row, TILE, form};                                    \
            call;                                                                                  \
        }                                                                                          \
        for (; first_row < (reduction)->rows; first_row += FOS_LANES) {                            \
            const tile at = {reduction, first_row, FOS_LANES, form};                               \
            call;                                                                                  \
        }                                                                                          \
    } while (0)

/* Runs `call` on each tile `at`. It is compiled for each width and each form of consequent, so that
 * both are constants. */
#define EACH_TILE(at, reduction, call)                                                             \
    do {                                                                                           \
        if ((reduction)->by_row)                                                                   \
            EACH_TILE_OF_FORM(at, reduction, true, call);                                          \
        else                                                                                       \
            EACH_TILE_OF_FORM(at, reduction, false, call);                                         \
    } while (0)

/* Lane loops side by side. A single loop would be merged with that over the rules, and not be
 * vectorised. */
#define EACH_ROW(i, at)                                                                            \
    _Pragma("GCC unroll 4") for (size_t from = 0; from < (at).width; from += FOS_LANES)            \
        _Pragma("GCC unroll 1") for (size_t i = from; i < from + FOS_LANES; i++)
/* NOLINTEND(bugprone-macro-parentheses) */

FOS_INLINE float midpoint(float left, float right)
{
    return left + 0.5F * (right - left);
}

typedef enum side { LEFT, RIGHT, CENTRE } side;

FOS_INLINE float on_side(side which, float left, float right)
{
    return which == LEFT ? left : which == RIGHT ? right : midpoint(left, right);
}

/* A rule's consequent for all rows, or else for the first. */
FOS_INLINE float fixed_consequent(const fos_reduction *of, side which, size_t rule)
{
    float value = on_side(which, *fos_column(of->left, rule), *fos_column(of->right, rule));
    return unless_negligible(fabsf(value)) > 0 ? value : 0;
}

/* One rule on a tile. */
typedef struct strip {
    const float *lower, *upper, *left, *right;
    side which;
    float fixed;
} strip;

FOS_INLINE strip strip_of(tile at, side which, size_t rule)
{
    size_t row = at.by_row ? at.row : 0;
    return (strip){fos_column(at.of->lower, rule) + at.row,
                   fos_column(at.of->upper, rule) + at.row,
                   fos_column(at.of->left, rule) + row,
                   fos_column(at.of->right, rule) + row,
                   which,
                   at.by_row ? 0 : fixed_consequent(at.of, which, rule)};
}

FOS_INLINE float consequent_at(tile at, strip rule, size_t i)
{
    return at.by_row ? on_side(rule.which, rule.left[i], rule.right[i]) : rule.fixed;
}

/* The numerator and the denominator of each row's mean. */
typedef struct sums {
    float moment[TILE], mass[TILE];
} sums;

typedef enum bound { LOWER, UPPER } bound;

FOS_INLINE void add_up(tile at, bound weights, side which, sums *restrict total)
{
    EACH_ROW (i, at)
        total->moment[i] = total->mass[i] = 0;
    for (size_t r = 0; r < at.of->rules; r++) {
        strip rule = strip_of(at, which, r);
        const float *firing = weights == LOWER ? rule.lower : rule.upper;
        EACH_ROW (i, at) {
            total->moment[i] += firing[i] * consequent_at(at, rule, i);
            total->mass[i] += firing[i];
        }
    }
}

/* 0 where nothing fires. */
FOS_INLINE float quotient(float moment, float mass)
{
    return moment / (mass > 0 ? mass : 1);
}

FOS_INLINE float mean_at(const sums *total, size_t i)
{
    return quotient(total->moment[i], total->mass[i]);
}

/* Where every lower bound is 0 they have no mean, and that of the upper bounds stands in. */
FOS_INLINE float lower_mean_at(const sums *lower, const sums *upper, size_t i)
{
    float own = mean_at(lower, i), other = mean_at(upper, i);
    return lower->mass[i] > 0 ? own : other;
}

#endif
