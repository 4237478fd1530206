/* An inference method in which a class's rules reinforce each other. A rule fires the product of
 * its memberships, and votes its firing times its confidence. Votes join as a + b - a b, so two of
 * 0.5 score 0.75. The contract is in foschia/inference.h. */
#include <foschia/inference.h>

typedef struct settings {
    double least_confidence;
} settings;

/* Element by element, so the same loop serves the planes of type-2 sets. */
static void fire(const void *params, const float *const *memberships, size_t count, size_t length,
                 float *firing)
{
    (void)params;
    for (size_t i = 0; i < length; i++)
        firing[i] = memberships[0][i];
    for (size_t m = 1; m < count; m++)
        for (size_t i = 0; i < length; i++)
            firing[i] *= memberships[m][i];
}

static float weigh(const void *params, const fos_fired *rule)
{
    const settings *with = params;
    float confidence = rule->confidence[rule->consequent];
    return confidence >= with->least_confidence ? confidence : 0;
}

/* `rules` are those of all classes. A row that scores 0 for every class is uncovered. */
static void combine(const void *params, const fos_set_layout *layout, const fos_fired *rules,
                    size_t count, size_t class_index, size_t rows, float *scores)
{
    (void)params;
    for (size_t i = 0; i < rows; i++)
        scores[i] = 0;
    for (const fos_fired *rule = rules; rule < rules + count; rule++) {
        if (rule->consequent != class_index)
            continue;
        for (size_t i = 0; i < rows; i++) {
            float firing =
                fos_mean_of_planes(rule->firing, i, rows, layout->planes, layout->plane_weight);
            scores[i] += rule->weight * firing * (1 - scores[i]);
        }
    }
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_NUMBER(settings, least_confidence, 0, 0, 1, "a rule that is less confident has no vote"),
};

static const fos_inference api = {.fire = fire, .weigh = weigh, .combine = combine};

static const fos_plugin plugin = {
    FOS_INFERENCE(&api), .name = "PLUGIN_NAME",
    .summary = "A class's rules reinforce each other, by the probabilistic sum",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "inference by the probabilistic sum of the rules' votes",
    .templates = "PLUGIN_NAME", /* `foschia export` reads PLUGIN_NAME.c.in */
    FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
