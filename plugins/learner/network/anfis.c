/* The short way to a network on a table whose one layer is layer.fuzzy_rules. The companion makes
 * that network from the parameters, and it is trained like any other. docs/methods/rule-learners.md
 * has the method.
 */
#include "common/rule_params.h"
#include "network.h"

typedef struct anfis {
    settings training; /* first, so that these parameters serve as the trainer's */
    int rules, length, order;
    double footprint;
} anfis;

static int check(const void *params, fos_error *error)
{
    return fos_architecture_takes_table(&((const settings *)params)->network)
               ? 0
               : fos_fail(error, "its network must take a table; for pictures use learner.network");
}

static const fos_param schema[] = {
    RULE_PARAMS(anfis),
    DESCENT_PARAMS("adam", 0.02, "one_cycle", 1, 64, 100),
    FOS_PARAM(settings, network, FOS_TYPE_NETWORK, "made from the other parameters",
              .resolve = fos_architecture_resolve, .role = FOS_ROLE_DERIVED),
};

static const fos_learner api = {
    .fit = fit_on_table, .load = load_on_table, .outcomes = either_outcome};

const fos_plugin anfis_plugin = {
    FOS_LEARNER(&api),
    .name = "anfis",
    .summary = "Takagi-Sugeno-Kang rules of type 1 or 2, trained by gradients",
    .companion = "learner/network/anfis.lua",
    FOS_SCHEMA(anfis, schema),
    .check = check,
    .state_version = 1,
};
