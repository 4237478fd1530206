/* Vector code has one source: plain loops over FOS_LANES lanes, compiled for several instruction
 * sets and chosen at load time. Sums keep one accumulator a lane and are built with
 * -ffp-contract=off, so every instruction set gives the same bits. */
#ifndef FOSCHIA_VECTOR_H
#define FOSCHIA_VECTOR_H

#include <stddef.h>
#include <stdlib.h> /* defines __GLIBC__, whose loader picks among the clones */

#define FOS_LANES 16

/* Sanitised loops are not vectorised, so they need no clones. ASan checks each of their accesses,
 * and UBSan's checks of the same pointers would double their time. */
#if defined(__SANITIZE_ADDRESS__)
#define FOS_CHECKED_ONCE                                                                           \
    __attribute__((no_sanitize("null", "alignment", "pointer-overflow", "object-size")))
#else
#define FOS_CHECKED_ONCE
#endif

#if !defined(__x86_64__) || defined(__SANITIZE_ADDRESS__) || !defined(__GLIBC__) ||                \
    defined(__SANITIZE_THREAD__) || (defined(__clang__) && __clang_major__ < 14) ||                \
    defined(FOS_NO_CLONES)
#define FOS_VECTORISED FOS_CHECKED_ONCE
#elif __GNUC__ < 12 /* older GCC, and Clang, cannot choose a clone by the processor's level */
#define FOS_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOS_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#endif

/* For helpers of a FOS_VECTORISED function, which must be compiled into each clone. */
#define FOS_INLINE static inline __attribute__((always_inline)) FOS_CHECKED_ONCE

FOS_INLINE size_t fos_whole_lanes(size_t count)
{
    return (count + FOS_LANES - 1) / FOS_LANES * FOS_LANES;
}

/* A loop over the lanes. Unrolling it early would hide it from the vectoriser. */
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed" /* as under a sanitiser */
#define FOS_AS_VECTOR _Pragma("clang loop vectorize_width(16) interleave_count(1)")
#else
#define FOS_AS_VECTOR _Pragma("GCC unroll 1")
#endif
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `lane` is declared */
#define FOS_EACH_LANE(lane) FOS_AS_VECTOR for (size_t lane = 0; lane < FOS_LANES; lane++)

/* Adds the lanes up in a fixed order, and spoils them. */
FOS_INLINE float fos_lanes_sum(float *lanes)
{
    for (size_t half = FOS_LANES / 2; half > 0; half /= 2)
        for (size_t l = 0; l < half; l++)
            lanes[l] += lanes[l + half];
    return lanes[0];
}

/* Unlike fminf and fmaxf, each is one vector instruction. Neither argument may be NaN. */
FOS_INLINE float fos_min(float a, float b)
{
    return a < b ? a : b;
}

FOS_INLINE float fos_max(float a, float b)
{
    return a > b ? a : b;
}

#endif
