/* Keeps the features that come out alike when the training rows are measured again. The rows are
 * the subjects, and the k raters are the plain measurement and its retests. With the mean squares
 * of the n rows (R), of the raters (C), of the error (E), and within the rows (W):
 *
 *     ICC(1,1) = (R - W) / (R + (k - 1) W)                     one-way
 *     ICC(2,1) = (R - E) / (R + (k - 1) E + k (C - E) / n)     absolute agreement
 *     ICC(3,1) = (R - E) / (R + (k - 1) E)                     consistency
 *
 * On Shrout and Fleiss's (1979) own example they are 0.17, 0.29 and 0.71.
 *
 * A row counts for a feature only if it has all k values. A feature that no retest changes has an
 * ICC of 1. A categorical one has the least ICC of its categories. */
#include "common/inputs.h"
#include "common/order.h"
#include "common/standard.h"

#include <foschia/selector.h>

#include <string.h>

enum { AGREEMENT, CONSISTENCY, ONE_WAY };
static const char *const forms[] = {"agreement", "consistency", "one_way", NULL};

typedef struct settings {
    double threshold;
    int form;
} settings;

/* One input's values, rater after rater. */
typedef struct ratings {
    size_t rows, raters;
    double *values, *row_means;
} ratings;

/* Moves the complete rows to the top, and returns how many they are. */
static size_t keep_complete(const ratings *of, bool *is_changed)
{
    size_t kept = 0;
    for (size_t r = 0; r < of->rows; r++) {
        bool is_complete = true, differs = false;
        for (size_t k = 0; k < of->raters; k++) {
            double value = of->values[k * of->rows + r];
            is_complete &= !isnan(value);
            differs |= value != of->values[r];
            of->values[k * of->rows + kept] = value;
        }
        *is_changed |= is_complete && differs;
        kept += is_complete;
    }
    return kept;
}

/* NaN where it is undefined. */
static double correlation_of(const ratings *of, int form)
{
    bool is_changed = false;
    size_t rows = keep_complete(of, &is_changed);
    if (!is_changed || rows < 2)
        return rows > 0 && !is_changed ? 1 : NAN;
    double n = (double)rows, k = (double)of->raters, centre, unit, grand = 0, of_raters = 0;
    standard_fit_column(of->values, rows, &centre, &unit); /* which keeps the squares finite */
    memset(of->row_means, 0, rows * sizeof(double));
    for (double *own = of->values; own < of->values + of->raters * of->rows; own += of->rows)
        for (size_t r = 0; r < rows; r++) {
            own[r] = standard_score(own[r], centre, unit);
            of->row_means[r] += own[r] / k;
            grand += own[r] / k / n;
        }
    double of_rows = 0, within = 0;
    for (size_t r = 0; r < rows; r++)
        of_rows += k * (of->row_means[r] - grand) * (of->row_means[r] - grand);
    for (double *own = of->values; own < of->values + of->raters * of->rows; own += of->rows) {
        double bias = 0;
        for (size_t r = 0; r < rows; r++) {
            bias += (own[r] - of->row_means[r]) / n;
            within += (own[r] - of->row_means[r]) * (own[r] - of->row_means[r]);
        }
        of_raters += n * bias * bias;
    }
    double between = of_rows / (n - 1), raters = of_raters / (k - 1);
    double error =
        form == ONE_WAY ? within / n / (k - 1) : (within - of_raters) / (n - 1) / (k - 1);
    return (between - error) /
           (between + (k - 1) * error + (form == AGREEMENT ? k * (raters - error) / n : 0));
}

/* `encoded` has the training rows' inputs, and then each retest's. */
static void gather(const ratings *into, const fos_table *const *encoded, const fos_retest *retests,
                   size_t input)
{
    memcpy(into->values, fos_table_column(encoded[0], input), into->rows * sizeof(double));
    for (size_t k = 1; k < into->raters; k++) {
        double *own = into->values + k * into->rows;
        for (size_t r = 0; r < into->rows; r++)
            own[r] = NAN;
        for (size_t r = 0; r < encoded[k]->rows; r++)
            own[retests[k - 1].rows[r]] = fos_table_column(encoded[k], input)[r];
    }
}

/* Of each feature: 1 less its ICC, or infinity where that is undefined. NULL with the error set. */
static double *shortfalls_of(const fos_table *training, const fos_retest *retests, size_t count,
                             int form, fos_arena *arena, fos_error *error)
{
    ratings all = {training->rows, count + 1,
                   fos_arena_take(arena, count + 1, training->rows * sizeof(double)),
                   FOS_TAKE(arena, double, training->rows)};
    double *shortfalls = FOS_TAKE(arena, double, training->columns);
    const fos_table **encoded = FOS_TAKE(arena, const fos_table *, all.raters);
    fos_inputs inputs;
    if (fos_inputs_of(training, &inputs, arena, error))
        return NULL;
    for (size_t k = 0; k < all.raters; k++) {
        encoded[k] =
            fos_inputs_encode(&inputs, k ? retests[k - 1].features : training, arena, error);
        if (!encoded[k])
            return NULL;
    }
    for (size_t i = 0; i < inputs.count; i++) {
        gather(&all, encoded, retests, i);
        double icc = correlation_of(&all, form), *own = &shortfalls[inputs.feature_of[i]];
        *own = fmax(*own, isnan(icc) ? INFINITY : 1 - icc);
    }
    return shortfalls;
}

static int keep_stable(const settings *with, const fos_table *training, const double *shortfalls,
                       size_t *columns, size_t *count, fos_arena *arena, fos_error *error)
{
    size_t *scratch = FOS_TAKE(arena, size_t, training->columns);
    if (!scratch)
        return fos_fail_memory(error);
    for (size_t f = 0; f < training->columns; f++)
        columns[f] = f;
    fos_order_by_keys((fos_keys){shortfalls, 1, 1}, columns, training->columns, scratch);
    *count = 0;
    for (size_t f = 0; f < training->columns; f++)
        *count += 1 - shortfalls[f] >= with->threshold;
    if (*count > 0)
        return 0;
    if (isinf(shortfalls[columns[0]]))
        return fos_fail(error, "no feature has an ICC. That takes at least two training cases "
                               "which differ in it, and are in every retest");
    return fos_fail(error,
                    "no feature reaches an ICC of %g; the best is '%s', with %.3f. Lower the "
                    "threshold, or retest under milder perturbations",
                    with->threshold, training->names[columns[0]], 1 - shortfalls[columns[0]]);
}

static int select_stable(const void *params, const fos_table *training, const fos_retest *retests,
                         size_t retest_count, size_t *columns, size_t *count, fos_error *error)
{
    const settings *with = params;
    fos_arena arena = {0};
    double *shortfalls = shortfalls_of(training, retests, retest_count, with->form, &arena, error);
    int status =
        shortfalls ? keep_stable(with, training, shortfalls, columns, count, &arena, error) : -1;
    fos_arena_free(&arena);
    return status;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, threshold, 0.75, 0, 1, "the least ICC of a feature that is kept"),
    FOS_CHOICE(settings, form, "agreement", forms,
               "Shrout and Fleiss's ICC(2,1), ICC(3,1) or ICC(1,1), in that order"),
};

static const fos_selector api = {
    .learns = true, .takes_any_outcome = true, .select_by_retests = select_stable};

static const fos_plugin plugin = {
    FOS_SELECTOR(&api),
    .name = "icc",
    .summary = "The features that stay alike under the perturbations in a pipeline's `retest`",
    .methods = "features were kept if their intraclass correlation between the plain measurement "
               "and its retests reached {threshold}, by {form=agreement?ICC(2,1), for absolute "
               "agreement|{form=consistency?ICC(3,1), for consistency|the one-way ICC(1,1)}}"
               "{-form} {@Shrout PE, Fleiss JL. Intraclass correlations: uses in assessing rater "
               "reliability. Psychological Bulletin 1979;86(2):420–428.}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
