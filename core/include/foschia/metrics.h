/* Predictions, and how good they are. Definitions follow scikit-learn's, with an uncovered row as
 * a prediction of a class that no row has. */
#ifndef FOSCHIA_METRICS_H
#define FOSCHIA_METRICS_H

#include <foschia/table.h>

/* The class with the highest score, the earliest among equals; `classes` if the row is uncovered.
 */
FOS_API size_t fos_winner(const double *scores, size_t classes);

/* NaN stands for undefined, such as the recall of a class that has no rows. */
typedef struct fos_class_metrics {
    double precision, recall, f1;
} fos_class_metrics;

typedef struct fos_metrics {
    double accuracy;
    double balanced_accuracy; /* the mean recall of the classes that have rows */
    double macro_f1;          /* over the classes that have rows or were predicted */
    double mcc;               /* 0 where all labels or all predictions are alike */
    double auc;               /* each class against the rest, averaged */
    double uncovered;         /* the share of rows */
    fos_class_metrics of_class[FOS_MAX_CLASSES];
} fos_metrics;

/* `scores` has `classes` values for each of `rows` >= 1 rows. */
FOS_API int fos_measure(const double *scores, const uint32_t *labels, size_t rows, size_t classes,
                        fos_metrics *metrics, fos_error *error);

#endif
