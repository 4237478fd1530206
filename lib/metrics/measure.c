/* Metrics of scored rows, and of the rows without each group.
 *
 * AUC is W / (P N), where W counts the pairs in which one of P positive rows outscores one of N
 * negative rows, a tie counting half. Leaving a group out loses the pairs that hold one of its
 * rows, and one sweep up the scores counts those for every group at once. */
#include "lib/table/order.h"
#include "ratio.h"

#include <foschia/metrics.h>

typedef struct group {
    size_t first_row;
    double positives, negatives, lost; /* in the sweep of one class */
    mean auc;                          /* without the group */
} group;

typedef struct measuring {
    const double *scores;
    const fos_table *truth;
    fos_keyed *order;   /* with as many to spare */
    uint32_t *group_of; /* each row's, numbered from 0 */
    size_t *next_row;   /* of the same group, or the number of rows */
    group *groups;
    size_t group_count;
} measuring;

/* Passes the negative rows of a run of equal scores by half, so that a tie counts half. */
static void pass_negatives(measuring *self, size_t positive, size_t from, size_t to, double *passed)
{
    for (const fos_keyed *at = self->order + from; at < self->order + to; at++) {
        double half = self->truth->label[at->row] == positive ? 0 : 0.5;
        self->groups[self->group_of[at->row]].negatives += half;
        *passed += half;
    }
}

static double sweep(measuring *self, size_t positive, double positives)
{
    const fos_table *truth = self->truth;
    for (size_t r = 0; r < truth->rows; r++)
        self->order[r] =
            (fos_keyed){fos_number_key(self->scores[r * truth->classes + positive]), (uint32_t)r};
    fos_sort_keyed(self->order, self->order + truth->rows, truth->rows);
    for (group *at = self->groups; at < self->groups + self->group_count; at++)
        at->positives = at->negatives = at->lost = 0;

    double wins = 0, negatives = 0, above = positives;
    for (size_t from = 0, to = 0; from < truth->rows; from = to) {
        double tied = 0;
        do
            tied += truth->label[self->order[to++].row] == positive;
        while (to < truth->rows && self->order[to].key == self->order[from].key);
        pass_negatives(self, positive, from, to, &negatives);
        for (const fos_keyed *at = self->order + from; at < self->order + to; at++) {
            group *own = &self->groups[self->group_of[at->row]];
            bool is_positive = truth->label[at->row] == positive;
            /* A pair within the group is counted from its negative row alone. */
            own->lost += is_positive ? negatives - own->negatives : above - tied / 2;
            own->positives += is_positive;
        }
        wins += tied * negatives;
        above -= tied;
        pass_negatives(self, positive, from, to, &negatives);
    }
    for (group *at = self->groups; at < self->groups + self->group_count; at++)
        mean_include(&at->auc, ratio(wins - at->lost,
                                     (positives - at->positives) * (negatives - at->negatives)));
    return ratio(wins, positives * negatives);
}

/* A table's group numbers may be sparse. Sorting finds each row's next companion. */
static void number_groups(measuring *self)
{
    const fos_table *truth = self->truth;
    for (size_t r = 0; r < truth->rows; r++) {
        self->order[r] = (fos_keyed){truth->group[r], (uint32_t)r};
        self->group_of[r] = UINT32_MAX;
    }
    fos_sort_keyed(self->order, self->order + truth->rows, truth->rows);
    for (size_t i = 0; i < truth->rows; i++) {
        size_t row = self->order[i].row, next = i + 1 < truth->rows ? self->order[i + 1].row : row;
        self->next_row[row] =
            next != row && truth->group[next] == truth->group[row] ? next : truth->rows;
    }
    for (size_t first = 0; first < truth->rows; first++) {
        if (self->group_of[first] != UINT32_MAX)
            continue;
        for (size_t r = first; r < truth->rows; r = self->next_row[r])
            self->group_of[r] = (uint32_t)self->group_count;
        self->groups[self->group_count++].first_row = first;
    }
}

static void tally_row(const measuring *self, size_t row, double weight, fos_tally *tally)
{
    size_t classes = self->truth->classes;
    fos_tally_add(tally, self->truth->label[row], fos_winner(self->scores + row * classes, classes),
                  weight);
}

static double squared_error(const measuring *self, size_t row, size_t positive)
{
    size_t classes = self->truth->classes;
    const double *scores = self->scores + row * classes;
    bool is_covered = fos_winner(scores, classes) < classes;
    double sum = 0;
    for (size_t c = 0; c < classes; c++) {
        double error =
            (is_covered ? scores[c] : 1 / (double)classes) - (self->truth->label[row] == c);
        sum += error * error * (positive == FOS_NO_POSITIVE ? 0.5 : positive == c);
    }
    return sum;
}

static void leave_out(const measuring *self, const group *left, size_t positive,
                      fos_measures *measures, double *influence)
{
    /* The counts are whole numbers, so taking rows out and putting them back is exact. */
    double squared = measures->metrics[FOS_BRIER] * measures->tally.total;
    for (size_t r = left->first_row; r < self->truth->rows; r = self->next_row[r]) {
        tally_row(self, r, -1, &measures->tally);
        squared -= squared_error(self, r, positive);
    }
    influence[FOS_BRIER] = ratio(squared, measures->tally.total);
    fos_tally_metrics(&measures->tally, positive, influence);
    for (size_t r = left->first_row; r < self->truth->rows; r = self->next_row[r])
        tally_row(self, r, 1, &measures->tally);
    influence[FOS_AUC] = mean_value(left->auc);
    for (size_t m = 0; m < FOS_METRIC_COUNT; m++) {
        double change = influence[m] - measures->metrics[m];
        influence[m] = isnan(change) ? 0 : change;
    }
}

int fos_measure(const double *scores, const fos_table *truth, size_t positive,
                fos_measures *measures, double *influence, size_t *groups, fos_error *error)
{
    fos_arena arena = {0};
    measuring self = {.scores = scores,
                      .truth = truth,
                      .order = FOS_TAKE(&arena, fos_keyed, 2 * truth->rows),
                      .group_of = FOS_TAKE(&arena, uint32_t, truth->rows),
                      .next_row = FOS_TAKE(&arena, size_t, influence ? truth->rows : 0),
                      .groups = FOS_TAKE(&arena, group, influence ? truth->rows : 1)};
    if (arena.failed) {
        fos_arena_free(&arena);
        return fos_fail_memory(error);
    }
    if (influence)
        number_groups(&self);

    fos_tally_scores(&measures->tally, scores, truth);
    fos_tally_metrics(&measures->tally, positive, measures->metrics);
    mean auc = {0};
    for (size_t c = 0; c < truth->classes; c++)
        if (positive == FOS_NO_POSITIVE || positive == c)
            mean_include(&auc, sweep(&self, c, measures->tally.of_class[c].actual));
    measures->metrics[FOS_AUC] = mean_value(auc);
    mean brier = {0};
    for (size_t r = 0; r < truth->rows; r++)
        mean_include(&brier, squared_error(&self, r, positive));
    measures->metrics[FOS_BRIER] = mean_value(brier);

    for (size_t g = 0; influence && g < self.group_count; g++)
        leave_out(&self, &self.groups[g], positive, measures, influence + g * FOS_METRIC_COUNT);
    if (influence)
        *groups = self.group_count;
    fos_arena_free(&arena);
    return 0;
}
