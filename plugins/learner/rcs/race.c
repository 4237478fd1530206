/* Most children are worse than a rule base that is known already, and a sample of the rows shows
 * that. So a child runs heats on larger and larger samples, each against the most accurate rule
 * base so far that is no more complex. Only one that keeps up is scored on all rows. One that falls
 * behind is given its rival's error plus its lag, so the rival dominates it. */
#include "race.h"

#include <math.h>

/* A child may lag by this over the root of the sample's rows. That is one standard error where it
 * and its rival differ on one row in a hundred. Less leeway cost accuracy. */
#define LEEWAY 0.1

/* Each sample has this many times the rows of the one before. */
enum { GROWTH = 8 };

int race_open(race *self, fos_evaluator *whole, const json_t *class_weights, size_t max_rules,
              size_t most_rows, fos_random *random, fos_arena *arena, fos_error *error)
{
    const fos_table *table = fos_evaluator_view(whole)->table;
    *self = (race){.whole = whole, .most_complexity = max_rules * FOS_MAX_CONDITIONS};
    size_t count = 0, rows = table->rows;
    for (; rows > most_rows && count < MOST_HEATS; rows /= GROWTH)
        count++;
    for (; self->count < count; rows *= GROWTH) {
        heat *next = &self->heats[self->count++];
        if (sample_draw(&next->rows, table, class_weights, rows, random, error))
            return -1;
        next->evaluator = fos_evaluator_for_sample(whole, next->rows.table,
                                                   next->rows.class_weights, max_rules, error);
        if (!next->evaluator)
            return -1;
    }
    if (count == 0)
        return 0;
    if (!(self->records = FOS_TAKE(arena, record, self->most_complexity + 1)))
        return fos_fail_memory(error);
    for (size_t c = 0; c <= self->most_complexity; c++)
        for (size_t h = 0; h <= count; h++)
            self->records[c].errors[h] = INFINITY;
    return 0;
}

void race_close(race *self)
{
    for (heat *each = self->heats; each < self->heats + self->count; each++) {
        fos_evaluator_free(each->evaluator);
        sample_free(&each->rows);
    }
}

double error_on(fos_evaluator *evaluator, const fos_rule *rules, size_t count)
{
    return fos_evaluator_decide(evaluator, fos_evaluator_fire(evaluator, rules, count), count);
}

double race_error(race *self, const fos_rule *rules, size_t count, size_t complexity)
{
    size_t last = self->count;
    if (last == 0)
        return error_on(self->whole, rules, count);
    record own = {0}, *rival = &self->records[complexity];
    for (size_t h = 0; h < last; h++) {
        own.errors[h] = error_on(self->heats[h].evaluator, rules, count);
        double lag = own.errors[h] - rival->errors[h];
        if (lag > LEEWAY / sqrt((double)self->heats[h].rows.table->rows))
            return rival->errors[last] + lag;
    }
    own.errors[last] = error_on(self->whole, rules, count);
    for (; rival <= self->records + self->most_complexity && own.errors[last] < rival->errors[last];
         rival++)
        *rival = own;
    return own.errors[last];
}
