#include "target.h"
#include "common/standard.h"

#include <float.h>

int target_fit(target *self, const fos_table *training, fos_arena *arena, fos_error *error)
{
    fos_arena brief = {0};
    size_t rows = training->rows;
    uint32_t *scratch = FOS_TAKE(&brief, uint32_t, 2 * rows);
    double *values = FOS_TAKE(&brief, double, rows);
    if (!brief.failed && rows) {
        self->learnt = fence_of(training->target, rows, 0, scratch);
        for (size_t r = 0; r < rows; r++)
            values[r] = fenced(self->learnt, training->target[r]);
        standard_fit(&(standard){&self->mean, &self->deviation},
                     &(fos_table){rows, 1, .values = values});
    }
    self->name = brief.failed ? NULL : fos_arena_copy(arena, training->target_name);
    fos_arena_free(&brief);
    return self->name ? 0 : fos_fail_memory(error);
}

int target_save(const target *self, json_t *state)
{
    return json_object_set_new(state, "target",
                               json_pack("{ss sf sf}", "name", self->name, "mean", self->mean,
                                         "deviation", self->deviation));
}

int target_load(target *self, const json_t *state, fos_arena *arena, fos_error *error)
{
    const json_t *saved = json_object_get(state, "target");
    const json_t *mean = json_object_get(saved, "mean");
    const json_t *deviation = json_object_get(saved, "deviation");
    const char *name = json_string_value(json_object_get(saved, "name"));
    if (!name || !json_is_number(mean) || !json_is_number(deviation))
        return fos_fail(error, "\"target\" needs a \"name\", a \"mean\" and a \"deviation\"");
    *self = (target){fos_arena_copy(arena, name),
                     json_number_value(mean),
                     json_number_value(deviation),
                     {-DBL_MAX, DBL_MAX}};
    return self->name ? 0 : fos_fail_memory(error);
}

float target_score(const target *self, double value)
{
    return (float)standard_score(fenced(self->learnt, value), self->mean, self->deviation);
}

double target_value(const target *self, float score)
{
    return fmax(-DBL_MAX, fmin(self->mean + self->deviation * score, DBL_MAX));
}
