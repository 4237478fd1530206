#include "risk.h"

#include "common/cox.h"

#include <string.h>

/* So the levels reach a risk of 4 either way. */
#define LEVELS_A_UNIT 32.0

risk_grower *risk_grower_new(const fos_table *training, const fos_table *inputs, fos_arena *arena)
{
    size_t rows = training->rows;
    risk_grower *self = FOS_TAKE(arena, risk_grower, 1);
    risk_grower made = {.table = *inputs,
                        .expected = FOS_TAKE(arena, double, rows),
                        .sums = FOS_TAKE(arena, double, 4 * rows),
                        .leaves = FOS_TAKE(arena, uint32_t, rows)};
    double *residuals = FOS_TAKE(arena, double, rows), squares = 0;
    fos_cox *cox = fos_cox_new(training->target, training->event, rows, arena);
    if (!cox)
        return NULL;
    fos_cox_loss(cox, made.sums, NULL, residuals, NULL); /* at equal risks */
    for (size_t r = 0; r < rows; r++) {
        made.expected[r] = fmax(residuals[r] + training->event[r], 0);
        squares += residuals[r] * residuals[r];
    }
    for (size_t r = 0; r < rows && squares > 0; r++)
        residuals[r] /= -sqrt(squares / (double)rows);
    made.table.target = residuals;
    *self = made;
    return self;
}

void risk_label(const risk_grower *self, const bool *event, const uint32_t *draws, tree *grown)
{
    double *events = self->sums, *expected = self->sums + grown->count;
    memset(self->sums, 0, 2 * grown->count * sizeof *self->sums);
    tree_leaves(grown, &self->table, self->leaves);
    for (size_t r = 0; r < self->table.rows; r++) {
        events[self->leaves[r]] += draws[r] * event[r];
        expected[self->leaves[r]] += draws[r] * self->expected[r];
    }
    for (size_t n = 0; n < grown->count; n++) {
        double level = RISK_LEVELS / 2.0 + LEVELS_A_UNIT * log((events[n] + 1) / (expected[n] + 1));
        if (!tree_splits_at(grown, n))
            grown->nodes[n].label = (unsigned)fmin(fmax(round(level), 0), RISK_LEVELS - 1);
    }
}

double risk_of_level(unsigned level)
{
    return (level - RISK_LEVELS / 2.0) / LEVELS_A_UNIT;
}
