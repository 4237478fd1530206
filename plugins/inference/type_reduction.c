/* Inference by any type reducer; common/reduction.h says how. For type-1 sets, every reducer gives
 * the mean of the rules' confidences, weighted by their firings. Rules that fire with 0.25 and 0.75
 * and have the confidences 1 and 0.5 score 0.625. */
#include "common/conjunction.h"
#include "common/reduction.h"
#include "common/votes.h"

typedef struct settings {
    int conjunction;
    fos_component reducer;
} settings;

static void combine(const void *params, const fos_set_layout *layout, const fos_fired *rules,
                    size_t count, size_t class_index, size_t rows, float *scores)
{
    fos_component reducer = ((const settings *)params)->reducer;
    reduction_scores(reducer.plugin->api, reducer.params, layout, rules, count, class_index, rows,
                     scores);
}

static const fos_reducer *reducer_of(const void *params, const void **reducer_params)
{
    const settings *with = params;
    *reducer_params = with->reducer.params;
    return with->reducer.plugin->api;
}

static const fos_param schema[] = {
    FOS_COMPONENT(settings, reducer, "reducer", "karnik_mendel",
                  "turns the rules' firing intervals into one score"),
    CONJUNCTION_PARAM(settings),
};

static const fos_inference api = {
    .fire = conjunction_fire, .weigh = votes_certainty, .combine = combine, .reducer = reducer_of};

static const fos_plugin plugin = {
    FOS_INFERENCE(&api),
    .name = "type_reduction",
    .summary = "The type-reduced mean of the rules' confidences in each class, or of their numbers",
    .methods = "inference by {reducer}",
    .templates = "inference/type_reduction",
    .companion = "inference/type_reduction.lua",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
