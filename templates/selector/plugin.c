/* A selector that ranks features by the share of their variance that lies between the classes'
 * means: 1 for a feature that is constant within each class, and near 0 for noise.
 * The contract is in foschia/selector.h. */
#include <foschia/selector.h>

#include <math.h>
#include <stdlib.h>

typedef struct settings {
    int keep;
} settings;

/* A missing value is NaN. */
static double explained(const fos_table *training, size_t column)
{
    const double *values = fos_table_column(training, column);
    double sums[FOS_MAX_CLASSES] = {0}, counts[FOS_MAX_CLASSES] = {0};
    double sum = 0, count = 0, between = 0, total = 0;
    for (size_t r = 0; r < training->rows; r++) {
        if (isnan(values[r]))
            continue;
        sums[training->label[r]] += values[r];
        counts[training->label[r]]++;
        sum += values[r];
        count++;
    }
    for (size_t r = 0; r < training->rows; r++) {
        if (isnan(values[r]))
            continue;
        between += pow(sums[training->label[r]] / counts[training->label[r]] - sum / count, 2);
        total += pow(values[r] - sum / count, 2);
    }
    return total > 0 && isfinite(total) ? between / total : 0;
}

/* `training` is a copy of the training rows, so nothing here can reach a test row. */
static int select_best(const void *params, const fos_table *training, fos_random *random,
                       size_t *columns, size_t *count, fos_error *error)
{
    (void)random;
    const settings *with = params;
    double *merits = calloc(training->columns, sizeof *merits);
    if (!merits)
        return fos_fail_memory(error);
    for (size_t c = 0; c < training->columns; c++)
        merits[c] = explained(training, c);
    for (*count = 0; *count < (size_t)with->keep && *count < training->columns; ++*count) {
        size_t best = 0;
        for (size_t c = 1; c < training->columns; c++)
            best = merits[c] > merits[best] ? c : best;
        columns[*count] = best;
        merits[best] = -1;
    }
    free(merits);
    return 0;
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_INTEGER(settings, keep, 10, 1, 100000, "how many features to keep"),
};

static const fos_selector api = {.learns = true, .select = select_best};

static const fos_plugin plugin = {
    FOS_SELECTOR(&api), .name = "PLUGIN_NAME",
    .summary = "The features whose variance the classes explain best",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "the {keep} features whose variance the classes explain best were kept",
    FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
