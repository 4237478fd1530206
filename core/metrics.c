/* With s rows, c of them right, t_k of class k and p_k predicted as k, Gorodkin's multiclass
 *
 *     MCC = (c s - sum p_k t_k) / sqrt((s^2 - sum p_k^2) (s^2 - sum t_k^2)).
 *
 * AUC is the chance that a row of a class outscores a row of another, with a tie counting half. */
#include <foschia/metrics.h>

#include <math.h>
#include <stdlib.h>

size_t fos_winner(const double *scores, size_t classes)
{
    size_t winner = classes;
    double best = 0;
    for (size_t c = 0; c < classes; c++) {
        if (scores[c] > best) {
            best = scores[c];
            winner = c;
        }
    }
    return winner;
}

typedef struct ranked {
    double score;
    bool positive;
} ranked;

static int compare_scores(const void *first, const void *second)
{
    double a = ((const ranked *)first)->score, b = ((const ranked *)second)->score;
    return (a > b) - (a < b);
}

static double area_under_curve(ranked *rows, size_t count)
{
    qsort(rows, count, sizeof *rows, compare_scores);
    double positives = 0, negatives = 0, wins = 0;
    for (size_t i = 0; i < count;) {
        double tied[2] = {0, 0}, score = rows[i].score;
        do
            tied[rows[i++].positive]++;
        while (i < count && rows[i].score == score);
        wins += tied[1] * (negatives + tied[0] / 2);
        positives += tied[1];
        negatives += tied[0];
    }
    return positives > 0 && negatives > 0 ? wins / (positives * negatives) : NAN;
}

typedef struct mean {
    double sum, count;
} mean;

static void include(mean *of, double value)
{
    if (!isnan(value))
        *of = (mean){of->sum + value, of->count + 1};
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

int fos_measure(const double *scores, const uint32_t *labels, size_t rows, size_t classes,
                fos_metrics *metrics, fos_error *error)
{
    ranked *order = malloc(rows * sizeof *order);
    if (!order)
        return fos_fail_memory(error);
    double actual[FOS_MAX_CLASSES] = {0}, right[FOS_MAX_CLASSES] = {0};
    double predicted[FOS_MAX_CLASSES + 1] = {0};
    for (size_t r = 0; r < rows; r++) {
        size_t winner = fos_winner(scores + r * classes, classes);
        actual[labels[r]]++;
        predicted[winner]++;
        right[labels[r]] += winner == labels[r];
    }

    mean recall = {0}, f1 = {0}, auc = {0};
    double total = (double)rows, hits = 0, chance = 0, actual_squares = 0;
    double predicted_squares = predicted[classes] * predicted[classes];
    for (size_t c = 0; c < classes; c++) {
        fos_class_metrics *own = &metrics->of_class[c];
        own->recall = ratio(right[c], actual[c]);
        own->f1 = ratio(2 * right[c], actual[c] + predicted[c]);
        /* A class that has rows and is never predicted must not drop out of a mean. */
        own->precision = own->f1 == 0 ? 0 : ratio(right[c], predicted[c]);
        for (size_t r = 0; r < rows; r++)
            order[r] = (ranked){scores[r * classes + c], labels[r] == c};
        include(&auc, area_under_curve(order, rows));
        include(&recall, own->recall);
        include(&f1, own->f1);
        hits += right[c];
        chance += actual[c] * predicted[c];
        actual_squares += actual[c] * actual[c];
        predicted_squares += predicted[c] * predicted[c];
    }
    free(order);

    double spread = (total * total - predicted_squares) * (total * total - actual_squares);
    metrics->accuracy = hits / total;
    metrics->balanced_accuracy = ratio(recall.sum, recall.count);
    metrics->macro_f1 = ratio(f1.sum, f1.count);
    metrics->mcc = spread > 0 ? (hits * total - chance) / sqrt(spread) : 0;
    metrics->auc = ratio(auc.sum, auc.count);
    metrics->uncovered = predicted[classes] / total;
    return 0;
}
