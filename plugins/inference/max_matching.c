/* Maximum matching, or the single winning rule. A rule's weight is its certainty factor,
 *
 *     CF = (its firing on the rows of its class) / (its firing on all rows),
 *
 * and a class scores the largest firing times weight among its rules. A rule that fires 1 and 0.5
 * on rows of its class and 0.5 on another has CF = 0.75. */
#include "common/conjunction.h"
#include "common/votes.h"

typedef struct settings {
    int conjunction;
} settings;

static const fos_param schema[] = {CONJUNCTION_PARAM(settings)};

static const fos_inference api = {
    .fire = conjunction_fire, .weigh = votes_certainty, .combine = votes_strongest};

static const fos_plugin plugin = {
    FOS_INFERENCE(&api),
    .name = "max_matching",
    .summary = "The rule with the largest firing times certainty factor decides",
    .methods = "inference by the single winning rule, weighted by its certainty factor {@Ishibuchi "
               "H, Nakashima T. Effect of rule weights in fuzzy rule-based classification systems. "
               "IEEE Transactions on Fuzzy Systems 2001;9(4):506–515.}",
    .templates = "inference/max_matching",
    .companion = "inference/max_matching.lua",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
