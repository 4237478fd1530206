/* Karnik-Mendel type reduction. The interval runs from the least to the greatest of
 *
 *     sum(f_r y_r) / sum(f_r),  with each firing f_r and each consequent y_r between its bounds,
 *
 * and the output is its midpoint. Firings [0.25, 0.75] and [0.25, 0.5] with y = 0 and 1 give
 * [1/4, 2/3]. At either end, the rules whose y lies beyond that end fire with their upper bound,
 * and the others with their lower. */
#ifndef COMMON_SWITCH_POINTS_H
#define COMMON_SWITCH_POINTS_H

#include <foschia/reducer.h>

/* It has no parameters. */
extern const fos_reducer karnik_mendel_reducer;

#endif
