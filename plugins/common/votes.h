/* A rule's vote on a row is its weight times its firing, which for type-2 sets is the weighted mean
 * of its planes. A class scores the strongest of its rules' votes, or their sum. Firing [0.2, 0.6]
 * with weight 0.5 is a vote of 0.2. */
#ifndef COMMON_VOTES_H
#define COMMON_VOTES_H

#include <foschia/inference.h>

/* An inference method's `weigh`: the rule's confidence in its own class. */
float votes_certainty(const void *params, const fos_fired *rule);

/* Each is an inference method's `combine`. */
void votes_strongest(const void *params, const fos_set_layout *layout, const fos_fired *rules,
                     size_t count, size_t class_index, size_t rows, float *scores);
void votes_sum(const void *params, const fos_set_layout *layout, const fos_fired *rules,
               size_t count, size_t class_index, size_t rows, float *scores);

#endif
