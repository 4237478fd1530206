/* Stretches of memory, saved to a file and restored bit for bit. */
#ifndef TRAINING_CHECKPOINT_H
#define TRAINING_CHECKPOINT_H

#include <foschia/store.h>

typedef struct checkpoint {
    const char *path;
    fos_bytes *spans;
    size_t count;
    double due; /* when the next save is worth its time; start from 0 */
} checkpoint;

/* Does nothing if the last save was so recent that saving would take over a twentieth of the time.
 * The file is replaced whole, or not at all. */
int checkpoint_save(checkpoint *self, fos_error *error);

/* Returns 1 if it filled the spans, and 0 if the file is absent, damaged or of other spans. */
int checkpoint_restore(const checkpoint *self, fos_error *error);

#endif
