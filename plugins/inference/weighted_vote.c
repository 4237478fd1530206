/* The weighted vote. Rules are weighed as for maximum matching, but every one counts:
 *
 *     score of a class = sum over its rules of firing * CF.
 *
 * For type-2 sets this is the midpoint of the bounds' sums. Rules with CF 0.75 and 0.5 that fire
 * with 0.4 and 0.2 score 0.4. */
#include "common/conjunction.h"
#include "common/votes.h"

typedef struct settings {
    int conjunction;
} settings;

static const fos_param schema[] = {CONJUNCTION_PARAM(settings)};

static const fos_inference api = {
    .fire = conjunction_fire, .weigh = votes_certainty, .combine = votes_sum};

static const fos_plugin plugin = {
    FOS_INFERENCE(&api),
    .name = "weighted_vote",
    .summary = "Each class adds up its rules' firing times certainty factor",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
