/* A sample of a table with classes, for a search to see. */
#ifndef COMMON_THINNING_H
#define COMMON_THINNING_H

#include <foschia/learner.h>

typedef struct sample {
    fos_table *table;
    const json_t *class_weights; /* give each class the share that it has of all rows' weight */
    json_t *own_weights;
    fos_arena arena;
} sample;

/* Makes a table of at most about `most` rows from a labelled one. May borrow `class_weights`. Free
 * the sample after a failure too. */
int sample_draw(sample *self, const fos_table *training, const json_t *class_weights, size_t most,
                fos_random *random, fos_error *error);
void sample_free(sample *self);

#endif
