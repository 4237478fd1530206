#include "risk.h"

#include "common/cox.h"

risk_grower *risk_grower_new(const fos_table *training, const fos_table *inputs, fos_arena *arena)
{
    size_t rows = training->rows;
    risk_grower *self = FOS_TAKE(arena, risk_grower, 1);
    risk_grower made = {.table = *inputs, .expected = FOS_TAKE(arena, double, rows)};
    double *residuals = fos_cox_residuals(training->target, training->event, rows, arena);
    if (arena->failed)
        return NULL;
    double squares = 0;
    for (size_t r = 0; r < rows; r++) {
        made.expected[r] = fmax(training->event[r] - residuals[r], 0);
        squares += residuals[r] * residuals[r];
    }
    for (size_t r = 0; r < rows && squares > 0; r++)
        residuals[r] /= sqrt(squares / (double)rows);
    made.table.target = residuals;
    *self = made;
    return self;
}

void risk_label(const risk_grower *self, const bool *event, const uint32_t *draws,
                fos_cart_tree grown)
{
    for (fos_cart_node *node = grown.nodes; node < grown.nodes + grown.count; node++) {
        if (node->left)
            continue;
        double events = 0, expected = 0;
        for (const uint32_t *row = node->rows; row < node->rows + node->count; row++) {
            events += draws[*row] * event[*row];
            expected += draws[*row] * self->expected[*row];
        }
        double level = RISK_LEVELS / 2.0 + LEVELS_A_UNIT * log((events + 1) / (expected + 1));
        node->label = (uint32_t)fmin(fmax(round(level), 0), RISK_LEVELS - 1);
    }
}
