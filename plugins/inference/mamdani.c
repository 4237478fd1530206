/* Mamdani's inference, as most fuzzy tools have it. A rule's firing clips or scales its term, the
 * terms of all the rules are aggregated, and the answer is the centroid of the result. The box from
 * 0 to 1 clipped at 0.5, and that from 1 to 4 clipped at 0.25, have their centroid at 1.7.
 *
 * Classes have no order, and so no centroid. There the strongest weighted rule decides. */
#include "common/conjunction.h"
#include "common/votes.h"

enum { MAXIMUM, SUM, BOUNDED_SUM, PROBABILISTIC_SUM };
static const char *const aggregation_names[] = {"maximum", "sum", "bounded_sum",
                                                "probabilistic_sum", NULL};

typedef struct settings {
    int conjunction, implication, aggregation, places;
} settings;

static float weigh(const void *params, const fos_fired *rule)
{
    (void)params;
    return rule->gene;
}

static bool uses_genes(const void *params)
{
    (void)params;
    return true;
}

static size_t places(const void *params)
{
    return (size_t)((const settings *)params)->places;
}

FOS_INLINE float aggregated(int aggregation, float a, float b)
{
    return aggregation == MAXIMUM       ? fos_max(a, b)
           : aggregation == SUM         ? a + b
           : aggregation == BOUNDED_SUM ? fos_min(a + b, 1)
                                        : a + b * (1 - a);
}

FOS_VECTORISED static void imply(const void *params, float firing, const float *restrict term,
                                 size_t length, float *restrict aggregate)
{
    settings with = *(const settings *)params;
    bool clips = with.implication == CONJUNCTION_MINIMUM;
    float scale = clips ? 1 : firing;
    for (size_t i = 0; i < fos_whole_lanes(length); i++)
        aggregate[i] = aggregated(with.aggregation, aggregate[i], fos_min(scale * term[i], firing));
}

static const fos_param schema[] = {
    FOS_CHOICE(settings, conjunction, "minimum", conjunction_names,
               "how a rule joins its conditions"),
    FOS_CHOICE(settings, implication, "minimum", conjunction_names,
               "whether a rule's firing scales its term, or clips it"),
    FOS_CHOICE(settings, aggregation, "maximum", aggregation_names,
               "how the terms of all the rules are joined"),
    FOS_INTEGER(settings, places, 1000, 1, 100000, "at which the output's range is sampled"),
};

static const fos_inference api = {.fire = conjunction_fire,
                                  .weigh = weigh,
                                  .combine = votes_strongest,
                                  .uses_genes = uses_genes,
                                  .places = places,
                                  .imply = imply};

static const fos_plugin plugin = {
    FOS_INFERENCE(&api),
    .name = "mamdani",
    .summary = "The centroid of the aggregated terms that written rules conclude",
    .methods =
        "Mamdani inference {@Mamdani EH, Assilian S. An experiment in linguistic synthesis with a "
        "fuzzy logic controller. International Journal of Man-Machine Studies 1975;7(1):1–13.}",
    .templates = "inference/mamdani",
    .companion = "inference/mamdani.lua",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
