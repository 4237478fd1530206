/* The weighted vote. Rules are weighed as for maximum matching, but every one counts:
 *
 *     score of a class = sum over its rules of firing * CF.
 *
 * For type-2 sets this is the midpoint of the bounds' sums. Rules with CF 0.75 and 0.5 that fire
 * with 0.4 and 0.2 score 0.4. With tuned weights, a number that the learner chooses takes the
 * place of CF. */
#include "common/conjunction.h"
#include "common/votes.h"

enum { CERTAINTY, TUNED };
static const char *const weight_names[] = {"certainty", "tuned", NULL};

typedef struct settings {
    int conjunction;
    int weights;
} settings;

static bool uses_genes(const void *params)
{
    return ((const settings *)params)->weights == TUNED;
}

static float weigh(const void *params, const fos_fired *rule)
{
    return uses_genes(params) ? rule->gene : votes_certainty(params, rule);
}

static const fos_param schema[] = {
    FOS_CHOICE(settings, weights, "certainty", weight_names,
               "a rule's weight: its certainty factor, or a number that the learner tunes"),
    CONJUNCTION_PARAM(settings),
};

static const fos_inference api = {
    .fire = conjunction_fire, .weigh = weigh, .combine = votes_sum, .uses_genes = uses_genes};

static const fos_plugin plugin = {
    FOS_INFERENCE(&api),
    .name = "weighted_vote",
    .summary = "Each class adds up its rules' firing times certainty factor",
    .methods = "inference by a vote of all rules {@Cordón O, del Jesus MJ, Herrera F. A proposal "
               "on reasoning methods in fuzzy rule-based classification systems. International "
               "Journal of Approximate Reasoning 1999;20:21–45.}, each with {weights=tuned?a tuned "
               "weight{-weights}|its certainty factor as its weight} {@Ishibuchi H, Nakashima T. "
               "Effect of rule weights in fuzzy rule-based classification systems. IEEE "
               "Transactions on Fuzzy Systems 2001;9(4):506–515.}",
    .templates = "inference/weighted_vote",
    .companion = "inference/weighted_vote.lua",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
