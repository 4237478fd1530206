/* Between FOS_LANES rows, `stride` apart, and their columns, each of which is one vector. The loops
 * have the shapes that compilers turn into shuffles. */
#ifndef COMMON_TRANSPOSE_H
#define COMMON_TRANSPOSE_H

#include <foschia/vector.h>

#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type, and a name that is declared */
#define FOS_EACH_ROW(row) _Pragma("GCC unroll 16") for (size_t row = 0; row < FOS_LANES; row++)

#define FOS_TRANSPOSERS(type)                                                                      \
    FOS_INLINE void type##s_to_lanes(const type *restrict rows, size_t stride, size_t length,      \
                                     type *restrict lanes)                                         \
    {                                                                                              \
        for (size_t i = 0; i < length; i++)                                                        \
            FOS_EACH_ROW(row)                                                                      \
        lanes[i * FOS_LANES + row] = rows[row * stride + i];                                       \
    }                                                                                              \
    FOS_INLINE void type##s_from_lanes(const type *restrict lanes, size_t length,                  \
                                       type *restrict rows, size_t stride)                         \
    {                                                                                              \
        size_t done = 0;                                                                           \
        for (; done + FOS_LANES <= length; done += FOS_LANES) {                                    \
            type tile[FOS_LANES][FOS_LANES];                                                       \
            FOS_EACH_LANE (i)                                                                      \
                FOS_EACH_ROW(row)                                                                  \
            tile[row][i] = lanes[(done + i) * FOS_LANES + row];                                    \
            FOS_EACH_ROW(row)                                                                      \
            memcpy(rows + row * stride + done, tile[row], sizeof *tile);                           \
        }                                                                                          \
        for (; done < length; done++)                                                              \
            FOS_EACH_ROW(row)                                                                      \
        rows[row * stride + done] = lanes[done * FOS_LANES + row];                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

FOS_TRANSPOSERS(float)
FOS_TRANSPOSERS(double)

#endif
