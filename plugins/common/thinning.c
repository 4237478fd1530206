/* A large table is thinned. Each class is sampled in proportion to its rows, but a rare one keeps
 * more than its share, or all of its rows. Class weights undo the difference. */
#include "thinning.h"

#include <math.h>

/* No class gets less than this part of an even share of the sample. */
#define RARE_SHARE 0.25

/* Selection sampling: a row is taken with the chance (still wanted) / (still to come). */
static size_t pick_rows(const fos_table *training, size_t *to_come, size_t *wanted,
                        fos_random *random, size_t *rows)
{
    size_t count = 0;
    for (size_t r = 0; r < training->rows; r++) {
        uint32_t label = training->label[r];
        if (fos_random_below(random, to_come[label]--) < wanted[label]) {
            wanted[label]--;
            rows[count++] = r;
        }
    }
    return count;
}

static int thin(sample *self, const fos_table *training, size_t most, fos_random *random,
                fos_error *error)
{
    double weights[FOS_MAX_CLASSES];
    if (fos_weigh_classes(self->class_weights, training, weights, error))
        return -1;
    size_t sizes[FOS_MAX_CLASSES] = {0}, wanted[FOS_MAX_CLASSES] = {0}, total = 0;
    for (size_t r = 0; r < training->rows; r++)
        sizes[training->label[r]]++;

    self->class_weights = self->own_weights = json_object();
    for (size_t c = 0; c < training->classes; c++) {
        double size = (double)sizes[c];
        double share = fmax(size / (double)training->rows, RARE_SHARE / (double)training->classes);
        total += wanted[c] = (size_t)fmin(size, ceil(share * (double)most));
        if (wanted[c] > 0 &&
            json_object_set_new_nocheck(self->own_weights, training->class_names[c],
                                        json_real(weights[c] * size / (double)wanted[c])))
            return fos_fail_memory(error);
    }
    size_t *rows = FOS_TAKE(&self->arena, size_t, total);
    if (!rows)
        return fos_fail_memory(error);
    size_t count = pick_rows(training, sizes, wanted, random, rows);
    self->table = fos_table_take(training, rows, count, NULL, 0, error);
    return self->table ? 0 : -1;
}

int sample_draw(sample *self, const fos_table *training, const json_t *class_weights, size_t most,
                fos_random *random, fos_error *error)
{
    *self = (sample){.class_weights = class_weights};
    if (training->rows > most)
        return thin(self, training, most, random, error);
    self->table = fos_table_take(training, NULL, 0, NULL, 0, error);
    return self->table ? 0 : -1;
}

void sample_free(sample *self)
{
    fos_table_free(self->table);
    json_decref(self->own_weights);
    fos_arena_free(&self->arena);
}
