/* A class's score by type reduction. Every rule concludes its confidence in the class, whatever its
 * own consequent. The score is the reducer's output, or for general type-2 sets the weighted mean
 * of its outputs on each pair of planes. */
#ifndef COMMON_REDUCTION_H
#define COMMON_REDUCTION_H

#include <foschia/inference.h>
#include <foschia/reducer.h>

/* An inference method's `combine`, with a reducer and its parameters. */
void reduction_scores(const fos_reducer *reducer, const void *params, const fos_set_layout *layout,
                      const fos_fired *rules, size_t count, size_t class_index, size_t rows,
                      float *scores);

#endif
