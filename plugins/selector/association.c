#include "association.h"

#include "common/cox.h"
#include "common/order.h"

const char *const correlation_methods[] = {"pearson", "spearman", NULL};

/* Equal values share their mean rank, and missing ones stay missing. `order` holds twice the rows.
 */
static const double *ranked(const double *values, size_t rows, uint32_t *order, double *ranks)
{
    fos_order_column(values, order, rows, order + rows);
    for (size_t start = 0, end; start < rows; start = end) {
        double value = values[order[start]];
        for (end = start + 1; end < rows && values[order[end]] == value;)
            end++;
        for (size_t i = start; i < end; i++)
            ranks[order[i]] = isnan(value) ? NAN : (double)(start + end) / 2;
    }
    return ranks;
}

static double share_of_classes(const fos_table *training, const double *class_rows,
                               const float *scores, double *sums)
{
    for (size_t r = 0; r < training->rows; r++)
        sums[training->label[r]] += scores[r];
    double between = 0;
    for (size_t c = 0; c < training->classes; c++) {
        between += class_rows[c] > 0 ? sums[c] * sums[c] / class_rows[c] : 0;
        sums[c] = 0;
    }
    return between / (double)training->rows;
}

static void explain_by_classes(const fos_table *training, const fos_design *design, double *shares)
{
    double class_rows[FOS_MAX_CLASSES] = {0}, sums[FOS_MAX_CLASSES] = {0};
    for (size_t r = 0; r < training->rows; r++)
        class_rows[training->label[r]]++;
    for (size_t i = 0; i < design->columns; i++)
        shares[i] = share_of_classes(training, class_rows, fos_design_column(design, i), sums);
}

/* Check the arena for failure. */
static void explain_by_target(const fos_table *training, const double *target,
                              const fos_design *design, double *shares, fos_arena *arena)
{
    size_t rows = training->rows;
    double *vector = FOS_TAKE(arena, double, design->stride), mean, deviation;
    if (training->event)
        target = fos_cox_residuals(target, training->event, rows, arena);
    if (arena->failed)
        return;
    standard_fit_column(target, rows, &mean, &deviation);
    for (size_t r = 0; r < rows; r++)
        vector[r] = standard_score(target[r], mean, deviation) / (double)rows;
    fos_design_products(design, NULL, design->columns, vector, shares);
    for (size_t i = 0; i < design->columns; i++)
        shares[i] *= shares[i];
}

int association_of(const fos_table *training, int method, association *made, fos_arena *arena,
                   fos_error *error)
{
    size_t rows = training->rows;
    if (rows == 0 || rows > INT32_MAX)
        return fos_fail(error, "features cannot be compared on %zu rows", rows);
    if (fos_inputs_of(training, &made->inputs, arena, error))
        return -1;
    size_t count = made->inputs.count;
    made->design = fos_design_new(rows, count, arena);
    made->relevance = FOS_TAKE(arena, double, training->columns);
    double *shares = FOS_TAKE(arena, double, count), *ranks = FOS_TAKE(arena, double, rows), mean;
    double *deviations = FOS_TAKE(arena, double, count);
    uint32_t *order = FOS_TAKE(arena, uint32_t, 2 * rows);
    const fos_table *inputs = fos_inputs_encode(&made->inputs, training, arena, error);
    if (!inputs)
        return -1;
    for (size_t i = 0; i < count; i++) {
        const double *values = fos_table_column(inputs, i);
        values = method == SPEARMAN ? ranked(values, rows, order, ranks) : values;
        fos_design_fill(&made->design, i, values, &mean, &deviations[i]);
    }
    const double *target = training->target;
    if (target)
        explain_by_target(training,
                          method == SPEARMAN ? ranked(target, rows, order, ranks) : target,
                          &made->design, shares, arena);
    else
        explain_by_classes(training, &made->design, shares);
    for (size_t f = 0; f < training->columns; f++) {
        made->relevance[f] = -1;
        for (size_t i = made->inputs.first[f]; i < made->inputs.first[f + 1]; i++)
            if (deviations[i] > 0)
                made->relevance[f] = fmax(made->relevance[f], shares[i]);
    }
    return arena->failed ? fos_fail_memory(error) : 0;
}
