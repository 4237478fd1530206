#include "columns.h"
#include "common/numbers.h"
#include "fence.h"

#include <float.h>

/* In standard deviations. Squares of inputs then stay well within single precision. */
#define FARTHEST_INPUT 1000.0

/* In widths of the bulk. A new row often lies a little beyond every training row. */
#define MARGIN 0.1

static int take_scale(columns *self, fos_arena *arena, fos_error *error)
{
    self->scale = (standard){FOS_TAKE(arena, double, self->inputs.count),
                             FOS_TAKE(arena, double, self->inputs.count)};
    self->lows = FOS_TAKE(arena, double, self->inputs.count);
    self->highs = FOS_TAKE(arena, double, self->inputs.count);
    return arena->failed ? fos_fail_memory(error) : 0;
}

static int fit_scale(columns *self, const fos_table *encoded, fos_arena *brief, fos_error *error)
{
    size_t rows = encoded->rows;
    uint32_t *scratch = FOS_TAKE(brief, uint32_t, 2 * rows);
    double *seen = FOS_TAKE(brief, double, rows);
    if (brief->failed)
        return fos_fail_memory(error);
    for (size_t i = 0; i < encoded->columns; i++) {
        const double *values = fos_table_column(encoded, i);
        fence by = fence_of(values, rows, MARGIN, scratch);
        self->lows[i] = by.least;
        self->highs[i] = by.most;
        for (size_t r = 0; r < rows; r++)
            seen[r] = fenced(by, values[r]);
        standard_fit(&(standard){&self->scale.means[i], &self->scale.deviations[i]},
                     &(fos_table){rows, 1, .values = seen});
    }
    return 0;
}

int columns_fit(columns *self, const fos_table *training, fos_arena *arena, fos_error *error)
{
    if (fos_inputs_of(training, &self->inputs, arena, error) || take_scale(self, arena, error))
        return -1;
    fos_arena brief = {0};
    const fos_table *encoded = fos_inputs_encode(&self->inputs, training, &brief, error);
    int status = encoded ? fit_scale(self, encoded, &brief, error) : -1;
    fos_arena_free(&brief);
    return status;
}

int columns_save(const columns *self, json_t *state)
{
    size_t count = self->inputs.count;
    return json_object_set_new(state, "features", fos_inputs_save(&self->inputs)) ||
                   json_object_set_new(state, "lows", fos_numbers_save(self->lows, count)) ||
                   json_object_set_new(state, "highs", fos_numbers_save(self->highs, count)) ||
                   json_object_set_new(state, "means",
                                       fos_numbers_save(self->scale.means, count)) ||
                   json_object_set_new(state, "deviations",
                                       fos_numbers_save(self->scale.deviations, count))
               ? -1
               : 0;
}

/* A model that was saved with no fences was trained with none. */
static int load_fences(columns *self, const json_t *state, fos_error *error)
{
    size_t count = self->inputs.count;
    if (json_object_get(state, "lows") || json_object_get(state, "highs"))
        return fos_numbers_load(state, "lows", -DBL_MAX, DBL_MAX, self->lows, count, error)
                   ? -1
                   : fos_numbers_load(state, "highs", -DBL_MAX, DBL_MAX, self->highs, count, error);
    for (size_t i = 0; i < count; i++) {
        self->lows[i] = -DBL_MAX;
        self->highs[i] = DBL_MAX;
    }
    return 0;
}

int columns_load(columns *self, const json_t *state, fos_arena *arena, fos_error *error)
{
    bool failed =
        fos_inputs_load(json_object_get(state, "features"), &self->inputs, arena, error) ||
        take_scale(self, arena, error) || load_fences(self, state, error) ||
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
            double seen =
                fenced((fence){self->lows[i], self->highs[i]}, fos_table_column(encoded, i)[r]);
            double score = standard_score(seen, self->scale.means[i], self->scale.deviations[i]);
            rows[r * count + i] = (float)fmax(-FARTHEST_INPUT, fmin(score, FARTHEST_INPUT));
        }
    return encoded ? rows : NULL;
}
