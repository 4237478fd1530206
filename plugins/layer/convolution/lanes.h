/* What the kernels share: a vector as wide as a register, and the epilogue. */
#ifndef CONVOLUTION_LANES_H
#define CONVOLUTION_LANES_H

#include "../fetch.h"
#include "kernels.h"

#include <math.h>
#include <string.h>

#ifdef __AVX__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define WIDTH 16
#define REGISTERS 32
#elif defined(__AVX__)
#define WIDTH 8
#define REGISTERS 16
#elif defined(__aarch64__)
#define WIDTH 4
#define REGISTERS 32
#else
#define WIDTH 4
#define REGISTERS 16
#endif

/* Clang would otherwise fuse a product only where nothing else uses it, and two ways to one
 * Winograd weight would round it differently. */
#ifdef __clang__
#pragma clang fp contract(on)
#endif

typedef float lanes __attribute__((vector_size(WIDTH * sizeof(float))));
typedef int32_t lane_mask __attribute__((vector_size(sizeof(lanes))));
typedef lanes unaligned_lanes __attribute__((aligned(sizeof(float)), may_alias));

/* Arrays of vectors stay in registers only if every loop over them is unrolled. */
#ifdef __clang__
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is declared */
#define UNROLLED_FOR(i, count) UNROLL for (size_t i = 0; i < (count); i++)

/* Half the lanes of a, from `lane` on, by turns with the same lanes of b. */
#define PAIR(lane) (lane), (lane) + WIDTH
#define ZIP_4(lane) PAIR(lane), PAIR((lane) + 1)
#define ZIP_8(lane) ZIP_4(lane), ZIP_4((lane) + 2)
#define ZIP_16(lane) ZIP_8(lane), ZIP_8((lane) + 4)

#ifdef __clang__
#define INTERLEAVE(a, b, lane) __builtin_shufflevector(a, b, SUFFIXED(ZIP, WIDTH)(lane))
#else
#define INTERLEAVE(a, b, lane) __builtin_shuffle(a, b, (lane_mask){SUFFIXED(ZIP, WIDTH)(lane)})
#endif

FOS_INLINE lanes load(const float *from)
{
    return *(const unaligned_lanes *)from;
}

FOS_INLINE void store(float *to, lanes values)
{
    *(unaligned_lanes *)to = values;
}

#if WIDTH == 8
FOS_INLINE __m256i first_lanes(size_t count)
{
    return (__m256i)((lane_mask){0, 1, 2, 3, 4, 5, 6, 7} < (int32_t)count);
}
#endif

/* These two touch at most `count` floats. */
FOS_INLINE lanes load_some(const float *from, size_t count)
{
    if (count >= WIDTH)
        return load(from);
#if WIDTH == 16
    return _mm512_maskz_loadu_ps((__mmask16)((1U << count) - 1), from);
#elif WIDTH == 8
    return _mm256_maskload_ps(from, first_lanes(count));
#else
    float some[WIDTH] = {0};
    memcpy(some, from, count * sizeof *from);
    return load(some);
#endif
}

FOS_INLINE void store_some(float *to, lanes values, size_t count)
{
    if (count >= WIDTH) {
        store(to, values);
        return;
    }
#if WIDTH == 16
    _mm512_mask_storeu_ps(to, (__mmask16)((1U << count) - 1), values);
#elif WIDTH == 8
    _mm256_maskstore_ps(to, first_lanes(count), values);
#else
    float some[WIDTH];
    store(some, values);
    memcpy(to, some, count * sizeof *to);
#endif
}

FOS_INLINE void advance(sweep *ahead)
{
    fetch(ahead->address);
    ahead->address += ahead->step;
}

/* Hides where a row lies. If not, GCC tracks every vector of a block in a variable of its own, on
 * the stack, which takes as long as several steps in depth. */
FOS_INLINE float *hidden(const float *row)
{
    __asm__ volatile("" : "+r"(row));
    return (float *)row;
}

/* The bias and the epilogue, short of halving, for the `count` channels from one on. */
typedef struct finish {
    lanes scale, shift, floor; /* values below the floor become 0 */
    const float *addend;
    size_t count;
} finish;

FOS_INLINE finish finish_for(const correlation *job, size_t channel, size_t count)
{
    const fos_epilogue *after = &job->epilogue;
    finish how = {.scale = (lanes){0} + 1.0f,
                  .shift = job->bias ? load_some(job->bias + channel, count) : (lanes){0},
                  .addend = after->effects & FOS_EFFECT_ADD ? (const float *)after->addend + channel
                                                            : NULL,
                  .count = count,
                  .floor = (lanes){0} + (after->effects & FOS_EFFECT_RECTIFY ? 0 : -INFINITY)};
    if (after->effects & FOS_EFFECT_SCALE) {
        how.scale = load_some(after->scale + channel, count);
        how.shift = how.shift * how.scale + load_some(after->shift + channel, count);
    }
    return how;
}

FOS_INLINE lanes finished(const finish *how, lanes sums, bool adds, size_t pixel_offset)
{
    lanes values = sums * how->scale + how->shift;
    if (adds)
        values += load_some(how->addend + pixel_offset, how->count);
    return (lanes)((lane_mask)values & ~(values < how->floor));
}

#endif
