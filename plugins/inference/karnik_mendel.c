/* inference.type_reduction with the Karnik-Mendel reducer. The reducer is linked in, and is no
 * parameter, so that recipes and saved models need not name it. */
#include "common/conjunction.h"
#include "common/reduction.h"
#include "common/switch_points.h"
#include "common/votes.h"

typedef struct settings {
    int conjunction;
} settings;

static void combine(const void *params, const fos_set_layout *layout, const fos_fired *rules,
                    size_t count, size_t class_index, size_t rows, float *scores)
{
    (void)params;
    reduction_scores(&karnik_mendel_reducer, NULL, layout, rules, count, class_index, rows, scores);
}

static const fos_reducer *reducer_of(const void *params, const void **reducer_params)
{
    (void)params;
    *reducer_params = NULL;
    return &karnik_mendel_reducer;
}

static const fos_param schema[] = {CONJUNCTION_PARAM(settings)};

static const fos_inference api = {
    .fire = conjunction_fire, .weigh = votes_certainty, .combine = combine, .reducer = reducer_of};

static const fos_plugin plugin = {
    FOS_INFERENCE(&api),
    .name = "karnik_mendel",
    .summary = "Short for type_reduction with the Karnik-Mendel reducer",
    .methods = "inference by Karnik–Mendel type reduction {@Karnik NN, Mendel JM. Centroid of a "
               "type-2 fuzzy set. Information Sciences 2001;132(1–4):195–220.}, which for type-1 "
               "sets is a mean weighted by firing",
    .templates = "inference/karnik_mendel",
    .companion = "inference/karnik_mendel.lua",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
