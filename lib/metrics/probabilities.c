/* The calibration slope is b in the logistic regression
 *
 *     logit P(true) = a + b logit(score),
 *
 * which is 1 for honest probabilities and less for scores that are too sure (Cox 1958). Its
 * variance is the sandwich estimate over G groups, times G / (G - 1), so that more slices or trials
 * of a patient never pass for more patients. */
#include "probabilities.h"

#include <foschia/metrics.h>

#include <math.h>
#include <stdlib.h>

/* Rules and forests give scores of 0 and 1, whose log odds have no end. */
static const double LEAST_SCORE = 0.001;
static const double TOLERANCE = 1e-9;
enum { MOST_STEPS = 50 };

size_t fos_forecasts(const double *scores, const fos_table *truth, size_t positive,
                     fos_forecast *forecasts)
{
    size_t count = 0;
    for (size_t r = 0; r < truth->rows; r++, scores += truth->classes)
        if (fos_winner(scores, truth->classes) < truth->classes)
            forecasts[count++] =
                (fos_forecast){scores[positive], truth->group[r], truth->label[r] == positive};
    return count;
}

static int by_score(const void *first, const void *second)
{
    const fos_forecast *a = first, *b = second;
    return (a->score > b->score) - (a->score < b->score);
}

/* Any threshold between two neighbouring scores does as well as another, and a forest leaves one
 * wide gap between its training rows' classes. For true probabilities the best threshold is the
 * share of positive rows, so the choice goes as near to that as the middle half of a gap allows. */
double fos_youden_threshold(fos_forecast *forecasts, size_t count)
{
    double positives = 0;
    for (size_t i = 0; i < count; i++)
        positives += forecasts[i].is_true;
    double negatives = (double)count - positives, share = positives / (double)count;
    if (positives == 0 || negatives == 0)
        return NAN;
    qsort(forecasts, count, sizeof *forecasts, by_score);
    /* Youden's index is kept times positives * negatives, so that ties are exact. */
    double index = 0, best = 0, threshold = forecasts[count - 1].score;
    for (size_t i = 0; i + 1 < count; i++) {
        index += forecasts[i].is_true ? -negatives : positives;
        double low = forecasts[i].score, high = forecasts[i + 1].score, margin = (high - low) / 4;
        double own = fmin(fmax(share, low + margin), high - margin);
        if (own < high &&
            (index > best || (index == best && fabs(own - share) < fabs(threshold - share)))) {
            best = index;
            threshold = own;
        }
    }
    return threshold;
}

/* So that sums come in one order, however the sort treats equals. */
static int by_group(const void *first, const void *second)
{
    const fos_forecast *a = first, *b = second;
    if (a->group != b->group)
        return a->group > b->group ? 1 : -1;
    return a->score != b->score ? by_score(a, b) : (int)a->is_true - (int)b->is_true;
}

typedef struct sums {
    double gradient[2], information[3];
} sums;

static void add_row(sums *to, const fos_forecast *row, const double *line)
{
    double x = row->score, p = 1 / (1 + exp(-line[0] - line[1] * x)), weight = p * (1 - p);
    to->gradient[0] += row->is_true - p;
    to->gradient[1] += (row->is_true - p) * x;
    to->information[0] += weight;
    to->information[1] += weight * x;
    to->information[2] += weight * x * x;
}

static void solve(const double *information, const double *gradient, double *step)
{
    double determinant = information[0] * information[2] - information[1] * information[1];
    step[0] = (information[2] * gradient[0] - information[1] * gradient[1]) / determinant;
    step[1] = (information[0] * gradient[1] - information[1] * gradient[0]) / determinant;
}

/* The likelihood has a maximum only if the two sides' scores overlap. */
static bool do_overlap(const fos_forecast *rows, size_t count)
{
    double least[2] = {INFINITY, INFINITY}, most[2] = {-INFINITY, -INFINITY};
    for (const fos_forecast *row = rows; row < rows + count; row++) {
        least[row->is_true != 0] = fmin(least[row->is_true != 0], row->score);
        most[row->is_true != 0] = fmax(most[row->is_true != 0], row->score);
    }
    return least[0] < most[1] && least[1] < most[0];
}

/* Newton's method. Returns whether it converged. */
static bool fit_line(const fos_forecast *rows, size_t count, double *line, sums *all)
{
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        double step[2];
        *all = (sums){0};
        for (size_t i = 0; i < count; i++)
            add_row(all, &rows[i], line);
        solve(all->information, all->gradient, step);
        line[0] += step[0];
        line[1] += step[1];
        if (fabs(step[0]) + fabs(step[1]) < TOLERANCE * (1 + fabs(line[1])))
            return true;
    }
    return false;
}

fos_slope fos_calibration_slope(fos_forecast *forecasts, size_t count)
{
    for (fos_forecast *row = forecasts; row < forecasts + count; row++) {
        double score = fmin(fmax(row->score, LEAST_SCORE), 1 - LEAST_SCORE);
        row->score = log(score / (1 - score));
    }
    double line[2] = {0, 0}, step[2];
    sums all, own = {0};
    if (!do_overlap(forecasts, count) || !fit_line(forecasts, count, line, &all))
        return (fos_slope){NAN, NAN, 0};

    fos_slope slope = {.value = line[1]};
    qsort(forecasts, count, sizeof *forecasts, by_group);
    for (size_t i = 0; i < count; i++) {
        add_row(&own, &forecasts[i], line);
        if (i + 1 < count && forecasts[i + 1].group == forecasts[i].group)
            continue;
        solve(all.information, own.gradient, step);
        slope.variance += step[1] * step[1];
        slope.groups++;
        own = (sums){0};
    }
    slope.variance *= slope.groups > 1 ? (double)slope.groups / (double)(slope.groups - 1) : NAN;
    return slope;
}
