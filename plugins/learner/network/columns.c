#include "columns.h"
#include "common/numbers.h"

#include <float.h>

/* In standard deviations. Squares of inputs then stay well within single precision. */
#define FARTHEST_INPUT 1000.0

static int take_scale(columns *self, fos_arena *arena, fos_error *error)
{
    self->scale = (standard){FOS_TAKE(arena, double, self->inputs.count),
                             FOS_TAKE(arena, double, self->inputs.count)};
    return arena->failed ? fos_fail_memory(error) : 0;
}

int columns_fit(columns *self, const fos_table *training, fos_arena *arena, fos_error *error)
{
    if (fos_inputs_of(training, &self->inputs, arena, error) || take_scale(self, arena, error))
        return -1;
    fos_arena brief = {0};
    const fos_table *encoded = fos_inputs_encode(&self->inputs, training, &brief, error);
    int status = encoded ? 0 : -1;
    if (encoded)
        standard_fit(&self->scale, encoded);
    fos_arena_free(&brief);
    return status;
}

int columns_save(const columns *self, json_t *state)
{
    size_t count = self->inputs.count;
    return json_object_set_new(state, "features", fos_inputs_save(&self->inputs)) ||
                   json_object_set_new(state, "means",
                                       fos_numbers_save(self->scale.means, count)) ||
                   json_object_set_new(state, "deviations",
                                       fos_numbers_save(self->scale.deviations, count))
               ? -1
               : 0;
}

int columns_load(columns *self, const json_t *state, fos_arena *arena, fos_error *error)
{
    bool failed =
        fos_inputs_load(json_object_get(state, "features"), &self->inputs, arena, error) ||
        take_scale(self, arena, error) ||
        fos_numbers_load(state, "means", -DBL_MAX, DBL_MAX, self->scale.means, self->inputs.count,
                         error) ||
        fos_numbers_load(state, "deviations", 0, DBL_MAX, self->scale.deviations,
                         self->inputs.count, error);
    return failed ? -1 : 0;
}

const float *columns_encode(const columns *self, const fos_table *table, fos_arena *arena,
                            fos_error *error)
{
    size_t count = self->inputs.count;
    float *rows = fos_arena_take(arena, table->rows, count * sizeof *rows);
    if (!rows) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    const fos_table *encoded = fos_inputs_encode(&self->inputs, table, arena, error);
    for (size_t i = 0; encoded && i < count; i++)
        for (size_t r = 0; r < table->rows; r++) {
            double score = standard_score(fos_table_column(encoded, i)[r], self->scale.means[i],
                                          self->scale.deviations[i]);
            rows[r * count + i] = (float)fmax(-FARTHEST_INPUT, fmin(score, FARTHEST_INPUT));
        }
    return encoded ? rows : NULL;
}
