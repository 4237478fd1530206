/* Metrics of predicted classes. With s rows, c of them right, t_k of class k and p_k predicted as
 * k, the multiclass
 *
 *     MCC = (c s - sum p_k t_k) / sqrt((s^2 - sum p_k^2) (s^2 - sum t_k^2)). */
#include "ratio.h"

#include <foschia/metrics.h>

#include <string.h>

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

void fos_tally_clear(fos_tally *tally, size_t classes)
{
    tally->classes = classes;
    tally->total = tally->uncovered = 0;
    memset(tally->of_class, 0, classes * sizeof *tally->of_class);
}

void fos_tally_add(fos_tally *tally, size_t actual, size_t predicted, double weight)
{
    tally->total += weight;
    tally->of_class[actual].actual += weight;
    if (predicted == tally->classes) {
        tally->uncovered += weight;
        return;
    }
    tally->of_class[actual].covered += weight;
    tally->of_class[predicted].predicted += weight;
    tally->of_class[actual].right += predicted == actual ? weight : 0;
}

void fos_tally_scores(fos_tally *tally, const double *scores, const fos_table *truth)
{
    fos_tally_clear(tally, truth->classes);
    for (size_t r = 0; r < truth->rows; r++)
        fos_tally_add(tally, truth->label[r],
                      fos_winner(scores + r * truth->classes, truth->classes), 1);
}

fos_class_metrics fos_tally_class(const fos_tally *tally, size_t class_index)
{
    const struct fos_class_tally *own = &tally->of_class[class_index];
    double f1 = ratio(2 * own->right, own->actual + own->predicted);
    /* A class that has rows and is never predicted must not drop out of a mean. */
    return (fos_class_metrics){f1 == 0 ? 0 : ratio(own->right, own->predicted),
                               ratio(own->right, own->actual), f1};
}

void fos_tally_metrics(const fos_tally *tally, size_t positive, double *metrics)
{
    mean recall = {0}, f1 = {0};
    double total = tally->total, right = 0, chance = 0, actual_spread = 0;
    double predicted_spread = tally->uncovered * (total - tally->uncovered);
    for (size_t c = 0; c < tally->classes; c++) {
        const struct fos_class_tally *own = &tally->of_class[c];
        fos_class_metrics of_class = fos_tally_class(tally, c);
        mean_include(&recall, of_class.recall);
        mean_include(&f1, of_class.f1);
        right += own->right;
        chance += own->actual * own->predicted;
        actual_spread += own->actual * (total - own->actual);
        predicted_spread += own->predicted * (total - own->predicted);
    }
    double spread = predicted_spread * actual_spread;
    metrics[FOS_ACCURACY] = ratio(right, total);
    metrics[FOS_BALANCED_ACCURACY] = mean_value(recall);
    metrics[FOS_MACRO_F1] = mean_value(f1);
    metrics[FOS_MCC] = spread > 0 ? (right * total - chance) / sqrt(spread) : 0;
    metrics[FOS_SENSITIVITY] = metrics[FOS_SPECIFICITY] = metrics[FOS_AUC] = NAN;
    if (positive == FOS_NO_POSITIVE)
        return;
    const struct fos_class_tally *own = &tally->of_class[positive];
    double covered_others = total - tally->uncovered - own->covered;
    metrics[FOS_SENSITIVITY] = ratio(own->right, own->actual);
    metrics[FOS_SPECIFICITY] =
        ratio(covered_others - (own->predicted - own->right), total - own->actual);
}
