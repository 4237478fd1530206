#include "loss.h"

#include <math.h>
#include <string.h>

#define LOCAL 0.5F
#define MARGIN 0.6F
#define BOUND 0.1F
#define FAINT 0.3F
#define COVER 1.0F
#define PATIENT_POWER 0.5

static void weigh_rows(judge *self, const size_t *rows_of_patient)
{
    const fos_view *view = self->view;
    const fos_table *table = view->table;
    size_t placed[FOS_MAX_CLASSES] = {0};
    double sums[FOS_MAX_CLASSES] = {0};
    for (size_t r = 0; r < table->rows; r++) {
        size_t c = table->label[r];
        float say = (float)pow((double)rows_of_patient[table->group[r]], -PATIENT_POWER);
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
    const fos_table *table = view->table;
    size_t last_patient = 0;
    for (size_t r = 0; r < table->rows; r++)
        last_patient = table->group[r] > last_patient ? table->group[r] : last_patient;
    size_t *rows_of_patient = FOS_TAKE(arena, size_t, last_patient + 1);
    judge made = {.evaluator = evaluator,
                  .view = view,
                  .say = FOS_TAKE(arena, float, view->length),
                  .own = FOS_TAKE(arena, float, view->length),
                  .rival = FOS_TAKE(arena, float, view->length),
                  .losses = FOS_TAKE(arena, float, view->length)};
    if (arena->failed)
        return made;
    for (size_t r = 0; r < table->rows; r++)
        made.patients += rows_of_patient[table->group[r]]++ == 0;
    weigh_rows(&made, rows_of_patient);
    return made;
}

FOS_INLINE void raise_to(float *restrict best, const float *restrict scores, size_t length)
{
    for (size_t i = 0; i < length; i += FOS_LANES)
        FOS_EACH_LANE (l)
            best[i + l] = fos_max(best[i + l], scores[i + l]);
}

FOS_VECTORISED static void sort_scores(judge *self, const float *scores, size_t class_index)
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
    const float local = LOCAL, margin = MARGIN, bound = BOUND, faint = 1 / FAINT, cover = COVER;
    for (size_t i = 0; i < self->view->length; i += FOS_LANES)
        FOS_EACH_LANE (l) {
            float own = per_mean * self->own[i + l], rival = per_mean * self->rival[i + l];
            float wanted = margin * (local * (own + rival) + 1 - local);
            float lack = fos_max(wanted - (own - rival), 0);
            float silence = fos_max(1 - faint * (own + rival), 0);
            float loss = (1 + bound) * lack * lack / (wanted * wanted + bound * lack * lack);
            losses[i + l] = self->say[i + l] * (loss + cover * silence);
            lanes[l] += losses[i + l];
        }
    return fos_lanes_sum(lanes);
}

double judge_loss(judge *self, const fos_fired *rules, size_t count)
{
    memset(self->rival, 0, self->view->length * sizeof *self->rival);
    for (size_t c = 0; c < self->view->table->classes; c++)
        sort_scores(self, fos_evaluator_scores(self->evaluator, rules, count, c), c);
    return sum_losses(self, 1 / fos_max(mean_score(self), 1e-30F), self->losses);
}
