/* Predictions, and how good they are. Definitions follow scikit-learn's, with an uncovered row as
 * a prediction of a class that no row has. NaN stands for undefined, such as the recall of a class
 * that has no rows. */
#ifndef FOSCHIA_METRICS_H
#define FOSCHIA_METRICS_H

#include <foschia/table.h>

/* The class with the highest score, the earliest among equals; `classes` if the row is uncovered.
 */
FOS_API size_t fos_winner(const double *scores, size_t classes);

/* The margins and the diagonal of a confusion matrix, which is all that the metrics need. */
typedef struct fos_tally {
    size_t classes;
    double total, uncovered;
    struct fos_class_tally {
        double actual, predicted, right;
        double covered; /* of its actual rows */
    } of_class[FOS_MAX_CLASSES];
} fos_tally;

FOS_API void fos_tally_clear(fos_tally *tally, size_t classes);

/* `predicted` is as fos_winner returns it. */
FOS_API void fos_tally_add(fos_tally *tally, size_t actual, size_t predicted, double weight);

/* Starts a tally from a score for each class of each row of `truth`. */
FOS_API void fos_tally_scores(fos_tally *tally, const double *scores, const fos_table *truth);

typedef enum fos_metric {
    FOS_ACCURACY,
    FOS_BALANCED_ACCURACY, /* the mean recall of the classes that have rows */
    FOS_MACRO_F1,          /* over the classes that have rows or were predicted */
    FOS_MCC,               /* 0 where all labels or all predictions are alike */
    FOS_SENSITIVITY,       /* the recall of the positive class */
    FOS_SPECIFICITY,       /* the share of other rows that get a class, and not the positive one */
    FOS_AUC, /* of the positive class against the rest; without one, the mean over the classes */
    /* The mean squared error of the positive class's score; without one, half the sum of all the
     * classes'. An uncovered row scores every class alike. */
    FOS_BRIER,
    FOS_METRIC_COUNT
} fos_metric;

#define FOS_NO_POSITIVE SIZE_MAX

/* Writes the metrics up to the AUC. That needs scores, so it is NaN. */
FOS_API void fos_tally_metrics(const fos_tally *tally, size_t positive, double *metrics);

typedef struct fos_class_metrics {
    double precision, recall, f1;
} fos_class_metrics;

FOS_API fos_class_metrics fos_tally_class(const fos_tally *tally, size_t class_index);

typedef struct fos_measures {
    fos_tally tally;
    double metrics[FOS_METRIC_COUNT];
} fos_measures;

/* `scores` has a value for each class of each row of `truth`, which has at least one row.
 *
 * `influence` is optional, and needs room for FOS_METRIC_COUNT values for each row. It gets, for
 * each group in order of first appearance, how much each metric changes when the group is left out;
 * 0 where that is undefined. These are the terms of a jackknife by patient. */
FOS_API int fos_measure(const double *scores, const fos_table *truth, size_t positive,
                        fos_measures *measures, double *influence, size_t *groups,
                        fos_error *error);

#endif
