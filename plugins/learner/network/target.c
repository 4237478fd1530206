#include "target.h"
#include "common/order.h"
#include "common/standard.h"

#include <float.h>

/* The bulk lacks this share of the rows at each end. A wild value lies so many widths beyond it. */
#define TAIL 0.05
#define WILD 6

static void fence(target *self, const double *values, const uint32_t *order, size_t rows)
{
    size_t tail = (size_t)ceil(TAIL * (double)(rows - 1)), first = 0, last = rows - 1;
    double low = values[order[tail]], high = values[order[last - tail]];
    while (high > low && values[order[first]] < low - WILD * (high - low))
        first++;
    while (high > low && values[order[last]] > high + WILD * (high - low))
        last--;
    self->least = values[order[first]];
    self->most = values[order[last]];
}

static double tamed(const target *self, double value)
{
    return fmax(self->least, fmin(value, self->most));
}

int target_fit(target *self, const fos_table *training, fos_arena *arena, fos_error *error)
{
    fos_arena brief = {0};
    size_t rows = training->rows;
    uint32_t *order = FOS_TAKE(&brief, uint32_t, rows), *scratch = FOS_TAKE(&brief, uint32_t, rows);
    double *values = FOS_TAKE(&brief, double, rows);
    if (!brief.failed && rows) {
        fos_order_column(training->target, order, rows, scratch);
        fence(self, training->target, order, rows);
        for (size_t r = 0; r < rows; r++)
            values[r] = tamed(self, training->target[r]);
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
    *self = (target){fos_arena_copy(arena, name), json_number_value(mean),
                     json_number_value(deviation), -DBL_MAX, DBL_MAX};
    return self->name ? 0 : fos_fail_memory(error);
}

float target_score(const target *self, double value)
{
    return (float)standard_score(tamed(self, value), self->mean, self->deviation);
}

double target_value(const target *self, float score)
{
    return fmax(-DBL_MAX, fmin(self->mean + self->deviation * score, DBL_MAX));
}
