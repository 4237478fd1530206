/* With s a row's score for its own class and r the best other score, both over the mean of s + r,
 *
 *     shortfall = max(0, 1 - (s - r) / (MARGIN (1 - LOCAL + LOCAL (s + r)))),
 *     loss      = (1 + BOUND) shortfall^2 / (1 + BOUND shortfall^2) + max(0, 1 - (s + r) / FAINT).
 *
 * The first term is a squared hinge that levels off, so that a wrong label cannot outweigh many
 * right ones. It is 1 at a tie. The second term keeps rows well covered. Neither depends on the
 * unit of the scores, so they suit every inference method.
 *
 * A row counts as one over the square root of its patient's rows, halfway between weighing rows
 * equally and weighing patients equally. Each class keeps its share of the class weights. */
#include "loss.h"

#include "common/order.h"

#include <math.h>
#include <string.h>

#define LOCAL 0.4F
#define MARGIN 0.5F
#define BOUND 0.05F
#define FAINT 0.3F

/* Writes how many rows each row's patient has, and returns how many patients there are. */
static size_t count_patients(const fos_table *table, double *sizes, uint32_t *order,
                             uint32_t *scratch)
{
    for (size_t r = 0; r < table->rows; r++)
        sizes[r] = table->group[r];
    fos_order_column(sizes, order, table->rows, scratch);
    size_t patients = 0;
    for (size_t first = 0, end = 0; first < table->rows; first = end, patients++) {
        while (end < table->rows && table->group[order[end]] == table->group[order[first]])
            end++;
        for (size_t i = first; i < end; i++)
            sizes[order[i]] = (double)(end - first);
    }
    return patients;
}

/* The view keeps the order of a class's rows. */
static void weigh_rows(judge *self, const double *patient_sizes)
{
    const fos_view *view = self->view;
    const fos_table *table = view->table;
    size_t placed[FOS_MAX_CLASSES] = {0};
    double sums[FOS_MAX_CLASSES] = {0};
    for (size_t r = 0; r < table->rows; r++) {
        size_t c = table->label[r];
        float say = (float)(1 / sqrt(patient_sizes[r]));
        self->say[view->start[c] + placed[c]++] = say;
        sums[c] += say;
    }
    for (size_t c = 0; c < table->classes; c++) {
        double share = view->weight[c] * (double)view->count[c] / (double)table->rows;
        for (size_t i = 0; i < view->count[c]; i++)
            self->say[view->start[c] + i] *= (float)(share / sums[c]);
    }
}

judge judge_new(fos_evaluator *evaluator, fos_arena *arena)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    size_t rows = view->table->rows;
    double *patient_sizes = FOS_TAKE(arena, double, rows);
    uint32_t *order = FOS_TAKE(arena, uint32_t, 2 * rows);
    judge made = {.evaluator = evaluator,
                  .view = view,
                  .say = FOS_TAKE(arena, float, view->length),
                  .own = FOS_TAKE(arena, float, view->length),
                  .rival = FOS_TAKE(arena, float, view->length),
                  .losses = FOS_TAKE(arena, float, view->length)};
    if (arena->failed)
        return made;
    made.patients = count_patients(view->table, patient_sizes, order, order + rows);
    weigh_rows(&made, patient_sizes);
    return made;
}

FOS_INLINE void raise_to(float *restrict best, const float *restrict scores, size_t length)
{
    for (size_t i = 0; i < length; i += FOS_LANES)
        FOS_EACH_LANE (l)
            best[i + l] = fos_max(best[i + l], scores[i + l]);
}

FOS_VECTORISED static void take_scores(judge *self, const float *scores, size_t class_index)
{
    const fos_view *view = self->view;
    size_t start = view->start[class_index];
    size_t end = start + fos_whole_lanes(view->count[class_index]);
    raise_to(self->rival, scores, start);
    memcpy(self->own + start, scores + start, (end - start) * sizeof *scores);
    raise_to(self->rival + end, scores + end, view->length - end);
}

FOS_VECTORISED static float mean_score(const judge *self)
{
    float lanes[FOS_LANES] = {0};
    for (size_t i = 0; i < self->view->length; i += FOS_LANES)
        FOS_EACH_LANE (l)
            lanes[l] += self->say[i + l] * (self->own[i + l] + self->rival[i + l]);
    return fos_lanes_sum(lanes);
}

FOS_VECTORISED static float sum_losses(const judge *self, float per_mean, float *restrict losses)
{
    float lanes[FOS_LANES] = {0};
    for (size_t i = 0; i < self->view->length; i += FOS_LANES)
        FOS_EACH_LANE (l) {
            float own = per_mean * self->own[i + l], rival = per_mean * self->rival[i + l];
            float wanted = MARGIN * (1 - LOCAL + LOCAL * (own + rival));
            float lack = fos_max(wanted - (own - rival), 0);
            float silence = fos_max(1 - (1 / FAINT) * (own + rival), 0);
            float loss = (1 + BOUND) * lack * lack / (wanted * wanted + BOUND * lack * lack);
            losses[i + l] = self->say[i + l] * (loss + silence);
            lanes[l] += losses[i + l];
        }
    return fos_lanes_sum(lanes);
}

double judge_loss(judge *self, const fos_fired *rules, size_t count)
{
    memset(self->rival, 0, self->view->length * sizeof *self->rival);
    for (size_t c = 0; c < self->view->table->classes; c++)
        take_scores(self, fos_evaluator_scores(self->evaluator, rules, count, c), c);
    return sum_losses(self, 1 / fos_max(mean_score(self), 1e-12F), self->losses);
}
