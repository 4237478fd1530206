/* A transformer that clips each numeric feature to within a few standard deviations of its mean on
 * the training rows. The contract is in foschia/transformer.h. */
#include <foschia/transformer.h>

#include <math.h>

typedef struct settings {
    double deviations;
} settings;

/* NULL for a column with no values, since Jansson refuses NaN. */
static json_t *limits_of(const double *values, size_t rows, double deviations)
{
    double sum = 0, count = 0, squares = 0;
    for (size_t r = 0; r < rows; r++) {
        sum += isnan(values[r]) ? 0 : values[r];
        count += !isnan(values[r]);
    }
    double mean = sum / count;
    for (size_t r = 0; r < rows; r++)
        squares += isnan(values[r]) ? 0 : pow(values[r] - mean, 2);
    double reach = deviations * sqrt(squares / count);
    return json_pack("[ff]", mean - reach, mean + reach);
}

/* The state is all that `apply` will know of the training rows. model.json holds it. */
static json_t *fit(const void *params, const fos_table *training, const fos_origins *origins,
                   fos_random *random, fos_error *error)
{
    (void)origins, (void)random;
    const settings *with = params;
    json_t *state = json_object();
    if (!state)
        fos_error_set(error, "out of memory");
    for (size_t c = 0; state && c < training->columns; c++)
        if (!training->categories[c].items) /* a NULL is not added */
            json_object_set_new(
                state, training->names[c],
                limits_of(fos_table_column(training, c), training->rows, with->deviations));
    return state;
}

static int apply(const void *params, const json_t *state, fos_table *table,
                 const fos_origins *origins, fos_error *error)
{
    (void)params, (void)origins;
    for (size_t c = 0; c < table->columns; c++) {
        json_t *limits = json_object_get(state, table->names[c]);
        double *values = fos_table_column(table, c), low, high;
        if (!limits)
            continue;
        if (json_unpack(limits, "[FF]", &low, &high) || table->categories[c].items)
            return fos_fail(error, "the saved limits of '%s' do not suit it", table->names[c]);
        for (size_t r = 0; r < table->rows; r++)
            values[r] = values[r] < low ? low : values[r] > high ? high : values[r];
    }
    return 0;
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_NUMBER(settings, deviations, 3, 0.1, 100, "how far from the mean a value may lie"),
};

static const fos_transformer api = {.fit = fit, .apply = apply};

static const fos_plugin plugin = {
    FOS_TRANSFORMER(&api), .name = "PLUGIN_NAME",
    .summary = "Keeps each feature within a few deviations of its training mean",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "features were clipped at {deviations} standard deviations",
    FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
