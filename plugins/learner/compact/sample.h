/* The rows that the search sees. */
#ifndef COMPACT_SAMPLE_H
#define COMPACT_SAMPLE_H

#include <foschia/learner.h>

typedef struct sample {
    const fos_table *table;
    const json_t *class_weights; /* give each class the share that it has of all rows' weight */
    fos_table *own_table;
    json_t *own_weights;
} sample;

/* Borrows `training` and `class_weights` if there are at most `most` rows. Otherwise draws about
 * that many. Free the sample after a failure too. */
int sample_draw(sample *self, const fos_table *training, const json_t *class_weights, size_t most,
                fos_random *random, fos_error *error);
void sample_free(sample *self);

#endif
