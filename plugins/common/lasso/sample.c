#include "sample.h"

#include "quadratic.h"

#include "common/order.h"

#include <string.h>

#define ALIKE 1e-5 /* standard scores this close differ by rounding alone */

enum { CHUNK = 512, LEAST_SAVING = 3 };

static void read_outcome(lasso_sample *self, const fos_table *inputs, const double *class_weights)
{
    class_list seen = classes_in(inputs);
    double function_of[FOS_MAX_CLASSES] = {0};
    for (size_t k = 0; k < seen.count; k++)
        function_of[seen.classes[k]] = (double)k - (double)pinned_count(&seen);
    self->functions = function_count(&seen) - pinned_count(&seen);
    if (self->outcome == FOS_OUTCOME_NUMBER)
        standard_fit_column(inputs->target, inputs->rows, &self->target_mean,
                            &self->target_deviation);
    for (size_t r = 0; r < inputs->rows; r++) {
        self->weight[r] = inputs->target ? 1 : class_weights[inputs->label[r]];
        self->target[r] = inputs->target ? inputs->target[r] : function_of[inputs->label[r]];
        if (self->outcome == FOS_OUTCOME_NUMBER)
            self->target[r] =
                standard_score(self->target[r], self->target_mean, self->target_deviation);
        self->fold_weight[self->fold[r]] += self->weight[r];
    }
}

/* Every row weighs 1, so only the inputs and the folds need to move. */
static void line_up(lasso_sample *self, const fos_table *inputs, fos_arena *arena)
{
    size_t rows = inputs->rows;
    self->lineup = fos_lineup_of(inputs->target, inputs->event, rows, arena);
    self->hazards = fos_hazards_new(rows, arena);
    float *before = FOS_TAKE(arena, float, rows);
    uint32_t *fold = FOS_TAKE(arena, uint32_t, rows);
    if (arena->failed)
        return;
    for (size_t i = 0; i < self->inputs; i++) {
        float *column = fos_design_column(&self->design, i);
        memcpy(before, column, rows * sizeof *before);
        for (size_t place = 0; place < rows; place++)
            column[place] = before[self->lineup.row_at[place]];
    }
    for (size_t place = 0; place < rows; place++)
        fold[place] = self->fold[self->lineup.row_at[place]];
    self->fold = fold;
}

lasso_sample lasso_sample_of(const fos_table *inputs, const double *class_weights, uint32_t folds,
                             const standard *scale, fos_random *random, fos_arena *arena)
{
    lasso_sample self = {.outcome = fos_table_outcome(inputs),
                         .inputs = inputs->columns,
                         .length = sqrt((double)inputs->rows) * (1 + ALIKE),
                         .folds = folds,
                         .target_deviation = 1};
    self.design = fos_design_new(inputs->rows, inputs->columns + 1, arena);
    self.weight = FOS_TAKE(arena, double, self.design.stride);
    self.target = FOS_TAKE(arena, double, self.design.stride);
    self.fold = folds ? fos_folds_draw(inputs, folds, random, arena)
                      : FOS_TAKE(arena, uint32_t, inputs->rows);
    if (arena->failed)
        return self;
    for (size_t i = 0; i < self.inputs; i++)
        fos_design_fill(&self.design, i, fos_table_column(inputs, i), &scale->means[i],
                        &scale->deviations[i]);
    for (size_t r = 0; r < inputs->rows; r++)
        fos_design_column(&self.design, self.inputs)[r] = 1;
    read_outcome(&self, inputs, class_weights);
    if (inputs->event)
        line_up(&self, inputs, arena);
    return self;
}

static bool is_copy(const fos_design *design, size_t first, size_t second)
{
    const float *a = fos_design_column(design, first), *b = fos_design_column(design, second);
    bool is_same = true, is_mirrored = true;
    for (size_t r = 0; r < design->rows && (is_same || is_mirrored); r++) {
        is_same &= fabsf(a[r] - b[r]) < ALIKE;
        is_mirrored &= fabsf(a[r] + b[r]) < ALIKE;
    }
    return is_same || is_mirrored;
}

/* Copies have the same product with any vector, so they are neighbours in the order of that. */
void lasso_sample_drop_copies(lasso_sample *sample, fos_arena *arena)
{
    const fos_design *design = &sample->design;
    size_t inputs = sample->inputs;
    double *probe = FOS_TAKE(arena, double, design->stride);
    double *keys = FOS_TAKE(arena, double, inputs);
    size_t *order = FOS_TAKE(arena, size_t, 2 * inputs);
    if (arena->failed)
        return;
    fos_random random = fos_random_start(1);
    for (size_t r = 0; r < design->rows; r++)
        probe[r] = (fos_random_unit(&random) - 0.5) / sample->length;
    fos_design_products(design, NULL, inputs, probe, keys);
    size_t count = 0;
    for (size_t i = 0; i < inputs; i++) {
        keys[i] = fabs(keys[i]);
        order[count] = i;
        count += keys[i] > 0;
    }
    fos_order_by_keys((fos_keys){keys, 1, 1}, order, count, order + inputs);
    for (size_t i = 1, kept = 1; i < count; i++) {
        size_t own = order[i], j = kept;
        while (j > 0 && keys[own] - keys[order[j - 1]] < ALIKE &&
               !is_copy(design, own, order[j - 1]))
            j--;
        if (j == 0 || keys[own] - keys[order[j - 1]] >= ALIKE) {
            order[kept++] = own;
            continue;
        }
        size_t *other = &order[j - 1], later = own > *other ? own : *other;
        *other = own + *other - later;
        memset(fos_design_column(design, later), 0, design->stride * sizeof(float));
    }
}

/* Takes a fold's next rows from `*row` on, with the target as the last column. */
static bool take_chunk(const lasso_sample *sample, uint32_t fold, size_t *row,
                       const fos_design *chunk)
{
    size_t rows[CHUNK], count = 0;
    for (; *row < sample->design.rows && count < CHUNK; ++*row)
        if (sample->fold[*row] == fold)
            rows[count++] = *row;
    for (size_t c = 0; c < chunk->columns; c++) {
        float *to = fos_design_column(chunk, c);
        for (size_t i = 0; i < count; i++)
            to[i] = c < sample->design.columns ? fos_design_column(&sample->design, c)[rows[i]]
                                               : (float)sample->target[rows[i]];
        memset(to + count, 0, (CHUNK - count) * sizeof *to);
    }
    return count > 0;
}

/* Writes the upper triangle. `products` has room for one line of it. */
static void multiply_fold(const lasso_sample *sample, uint32_t fold, const fos_design *chunk,
                          double *gram, double *products)
{
    size_t size = chunk->columns;
    double vector[CHUNK];
    memset(gram, 0, size * size * sizeof *gram);
    for (size_t row = 0; take_chunk(sample, fold, &row, chunk);)
        for (size_t i = 0; i < size; i++) {
            fos_design later = *chunk;
            later.values = fos_design_column(chunk, i);
            fos_design_read(chunk, i, vector);
            fos_design_products(&later, NULL, size - i, vector, products);
            for (size_t j = i; j < size; j++)
                gram[i * size + j] += products[j - i];
        }
}

/* The new rows are the Cholesky factor of those products. */
void lasso_sample_condense(lasso_sample *sample, fos_arena *arena)
{
    size_t columns = sample->design.columns, size = columns + 1;
    size_t rows = (sample->folds + 1) * size;
    if (sample->outcome != FOS_OUTCOME_NUMBER || sample->design.rows < LEAST_SAVING * rows)
        return;
    lasso_sample made = *sample;
    made.design = fos_design_new(rows, columns, arena);
    made.weight = FOS_TAKE(arena, double, made.design.stride);
    made.target = FOS_TAKE(arena, double, made.design.stride);
    made.fold = FOS_TAKE(arena, uint32_t, rows);
    fos_design chunk = fos_design_new(CHUNK, size, arena);
    double *gram = fos_arena_take(arena, size + 1, size * sizeof(double));
    if (arena->failed)
        return;
    for (uint32_t fold = 0; fold <= sample->folds; fold++) {
        multiply_fold(sample, fold, &chunk, gram, gram + size * size);
        lasso_factorise(gram, size);
        for (size_t i = 0, row = fold * size; i < size; i++, row++) {
            for (size_t c = i; c < columns; c++)
                fos_design_column(&made.design, c)[row] = (float)gram[i * size + c];
            made.weight[row] = 1;
            made.target[row] = gram[i * size + columns];
            made.fold[row] = fold;
        }
    }
    *sample = made;
}
