/* Ex-Fuzzy's three criteria as one sum. For r of at most R rules, with c conditions in all and at
 * most A in a rule,
 *
 *     fitness = MCC + fewer_antecedents (1 - c / (r A)) + fewer_rules (1 - r / R).
 *
 * With both weights 0.1, an MCC of 0.5 from 10 conditions in 5 of 10 rules of up to 4 scores 0.6.
 */
#include <foschia/fitness.h>

typedef struct settings {
    double fewer_antecedents, fewer_rules;
} settings;

static int score(const void *params, void *state, const fos_tally *tally,
                 const fos_rule_counts *counts, double *fitness, fos_error *error)
{
    (void)state;
    (void)error;
    const settings *with = params;
    double metrics[FOS_METRIC_COUNT];
    fos_tally_metrics(tally, FOS_NO_POSITIVE, metrics);
    double slots = (double)(counts->rules * counts->max_antecedents);
    *fitness = metrics[FOS_MCC] +
               with->fewer_antecedents * (1 - (double)counts->conditions / slots) +
               with->fewer_rules * (1 - (double)counts->rules / (double)counts->max_rules);
    return 0;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, fewer_antecedents, 0.01, 0, 100,
               "weight of the share of antecedents that the rules leave unused"),
    FOS_NUMBER(settings, fewer_rules, 0.01, 0, 100, "weight of the share of rules left unused"),
};

static const fos_fitness api = {.score = score};

static const fos_plugin plugin = {
    FOS_FITNESS(&api),
    .name = "mcc",
    .summary = "Matthews correlation, with rewards for fewer antecedents and fewer rules",
    .methods = "the Matthews correlation {@Matthews BW. Comparison of the predicted and observed "
               "secondary structure of T4 phage lysozyme. Biochimica et Biophysica Acta "
               "1975;405(2):442–451.}, with rewards for fewer rules and conditions",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
