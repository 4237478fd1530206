/* Minimum redundancy, maximum relevance, in Ding and Peng's form for continuous features (FCQ).
 * Each turn takes the feature with the largest quotient of its F statistic against the outcome,
 * and its mean absolute correlation with the features taken before. F is R^2 / (1 - R^2), but for
 * a factor that all features share.
 *
 * The quotient alone would take copies of a strong feature, so those are passed over, and so are
 * constants. */
#include "association.h"

#include <foschia/selector.h>

#define LEAST_REDUNDANCY 1e-3 /* or else a useless feature could win by its divisor alone */

typedef struct settings {
    int keep, method;
} settings;

/* `redundancy` holds sums over the `taken` features. Gives their number if none is left. */
static size_t best_feature(const association *of, const double *redundancy, size_t taken)
{
    size_t best = of->inputs.features;
    double record = -1;
    for (size_t f = 0; f < of->inputs.features; f++) {
        double share = of->relevance[f], mean = taken ? redundancy[f] / (double)taken : 1;
        double merit = share / fmax(1 - share, CORRELATION_NOISE) / fmax(mean, LEAST_REDUNDANCY);
        if (share >= 0 && merit > record) {
            record = merit;
            best = f;
        }
    }
    return best;
}

/* Writes each feature's absolute correlation with one of them. */
static void correlate(const association *of, size_t feature, double *vector, double *products,
                      double *correlations)
{
    for (size_t f = 0; f < of->inputs.features; f++)
        correlations[f] = 0;
    for (size_t own = of->inputs.first[feature]; own < of->inputs.first[feature + 1]; own++) {
        fos_design_read(&of->design, own, vector);
        fos_design_products(&of->design, NULL, of->inputs.count, vector, products);
        for (size_t i = 0; i < of->inputs.count; i++) {
            double *most = &correlations[of->inputs.feature_of[i]];
            *most = fmax(*most, fabs(products[i]) / (double)of->design.rows);
        }
    }
}

static int choose_in(const settings *with, const fos_table *training, size_t *columns,
                     size_t *count, fos_arena *arena, fos_error *error)
{
    association of;
    if (association_of(training, with->method, &of, arena, error))
        return -1;
    size_t features = training->columns, taken = 0;
    double *redundancy = FOS_TAKE(arena, double, features);
    double *correlations = FOS_TAKE(arena, double, features);
    double *vector = FOS_TAKE(arena, double, of.design.stride);
    double *products = FOS_TAKE(arena, double, of.inputs.count);
    if (arena->failed)
        return fos_fail_memory(error);
    columns[0] = 0; /* the next stage needs one, even if all are constant */
    while (taken < (size_t)with->keep) {
        size_t best = best_feature(&of, redundancy, taken);
        if (best == features)
            break;
        columns[taken++] = best;
        of.relevance[best] = -1;
        correlate(&of, best, vector, products, correlations);
        for (size_t f = 0; f < features; f++) {
            redundancy[f] += correlations[f];
            if (correlations[f] > 1 - CORRELATION_NOISE && !of.inputs.categories[f].items)
                of.relevance[f] = -1;
        }
    }
    *count = taken ? taken : 1;
    return 0;
}

static int select_by_quotient(const void *params, const fos_table *training, fos_random *random,
                              size_t *columns, size_t *count, fos_error *error)
{
    (void)random;
    fos_arena arena = {0};
    int status = choose_in(params, training, columns, count, &arena, error);
    fos_arena_free(&arena);
    return status;
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, keep, 15, 1, 1000000, "how many features to keep, or all if fewer"),
    FOS_CHOICE(settings, method, "pearson", correlation_methods,
               "whether it works on the values, or on their ranks"),
};

static const fos_selector api = {
    .learns = true, .takes_any_outcome = true, .select = select_by_quotient};

static const fos_plugin plugin = {
    FOS_SELECTOR(&api),
    .name = "mrmr",
    .summary = "The features that go best with the outcome and least with each other (mRMR)",
    .methods = "up to {keep} features were kept by minimum redundancy and maximum relevance, as "
               "the quotient of the F statistic and the mean absolute correlation"
               "{method=spearman? of ranks}{-method} {@Ding C, Peng H. Minimum redundancy feature "
               "selection from microarray gene expression data. Journal of Bioinformatics and "
               "Computational Biology 2005;3(2):185–205.}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
