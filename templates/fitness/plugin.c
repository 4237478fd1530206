/* A fitness that trades balanced accuracy against the size of the rule base: with the default
 * price, 0.9 from 20 conditions scores 0.88. More is fitter.
 * The contract is in foschia/fitness.h. */
#include <foschia/fitness.h>

typedef struct settings {
    double price;
} settings;

/* The tally counts training rows with their class weights. A class may have none. */
static int score(const void *params, void *state, const fos_tally *tally,
                 const fos_rule_counts *counts, double *fitness, fos_error *error)
{
    (void)state, (void)error;
    const settings *with = params;
    double metrics[FOS_METRIC_COUNT];
    fos_tally_metrics(tally, FOS_NO_POSITIVE, metrics);
    *fitness = metrics[FOS_BALANCED_ACCURACY] - with->price * (double)counts->conditions;
    return 0;
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_NUMBER(settings, price, 0.001, 0, 1, "what one condition costs"),
};

static const fos_fitness api = {.score = score};

static const fos_plugin plugin = {
    FOS_FITNESS(&api), .name = "PLUGIN_NAME",
    .summary = "Balanced accuracy, less a price for each condition",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "balanced accuracy, less {price} for each condition", FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
