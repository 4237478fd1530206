/* The single winning rule, weighed by its dominance score as in Ex-Fuzzy. Over N training rows,
 *
 *     support    = (its firing on the rows of its class) / N,
 *     confidence = (its firing on the rows of its class) / (its firing on all rows),
 *     dominance  = support * confidence.
 *
 * On three rows, a rule that fires 1 and 0.5 on its class and 0.5 on another has 0.5 * 0.75. The
 * choices of `weights` are Ex-Fuzzy's ds_mode 0, 1 and 2. */
#include "common/conjunction.h"
#include "common/votes.h"

enum { DOMINANCE, NONE, TUNED };
static const char *const weight_names[] = {"dominance", "none", "tuned", NULL};

typedef struct settings {
    int conjunction;
    int weights;
} settings;

static float weigh(const void *params, const fos_fired *rule)
{
    switch (((const settings *)params)->weights) {
    case NONE:
        return 1;
    case TUNED:
        return rule->gene;
    default:
        return unless_negligible(rule->support * votes_certainty(params, rule));
    }
}

static bool uses_genes(const void *params)
{
    return ((const settings *)params)->weights == TUNED;
}

static const fos_param schema[] = {
    FOS_CHOICE(settings, weights, "dominance", weight_names,
               "a rule's weight: support times confidence, 1, or a number that the learner tunes"),
    CONJUNCTION_PARAM(settings),
};

static const fos_inference api = {
    .fire = conjunction_fire, .weigh = weigh, .combine = votes_strongest, .uses_genes = uses_genes};

static const fos_plugin plugin = {
    FOS_INFERENCE(&api),
    .name = "dominance",
    .summary = "The rule with the largest firing times dominance score decides",
    .methods = "inference by the single winning rule{weights=dominance?{-weights}, weighted by its "
               "dominance score|{weights=tuned?{-weights}, with a tuned weight}} {@Fumanal-Idocin "
               "J, Andreu-Perez J. Ex-Fuzzy: a library for symbolic explainable AI through fuzzy "
               "logic programming. Neurocomputing 2024:128048. doi:10.1016/j.neucom.2024.128048.}",
    .templates = "inference/dominance",
    .companion = "inference/dominance.lua",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
