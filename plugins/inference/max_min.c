/* Max-min composition, as expert systems reason. A rule fires with the minimum of its memberships,
 * times a weight that is written or tuned. Each bound of a class is the greatest of its rules', and
 * the class scores the midpoint. Firings [0, 1] and [0.4, 0.5] give [0.4, 1], which scores 0.7; a
 * single winning rule would score 0.5. */
#include "common/conjunction.h"

#include <foschia/inference.h>

static void fire(const void *params, const float *const *memberships, size_t count, size_t length,
                 float *firing)
{
    (void)params;
    conjunction_fire(&(int){CONJUNCTION_MINIMUM}, memberships, count, length, firing);
}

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

enum { TILE = 16 * FOS_LANES };

FOS_VECTORISED static void combine(const void *params, const fos_set_layout *layout,
                                   const fos_fired *rules, size_t count, size_t class_index,
                                   size_t rows, float *restrict scores)
{
    (void)params;
    float bounds[FOS_MAX_PLANES * TILE];
    for (size_t first = 0; first < rows; first += TILE) {
        size_t width = fos_whole_lanes(rows - first < TILE ? rows - first : TILE);
        for (size_t p = 0; p == 0 || p < layout->planes; p++) {
            float *bound = bounds + p * TILE;
            for (size_t i = 0; i < TILE; i++)
                bound[i] = 0;
            for (const fos_fired *rule = rules; rule < rules + count; rule++) {
                if (rule->consequent != class_index)
                    continue;
                const float *firing = rule->firing + p * rows + first, weight = rule->weight;
                for (size_t i = 0; i < width; i++)
                    bound[i] = fos_max(bound[i], weight * firing[i]);
            }
        }
        for (size_t i = 0; i < width; i += FOS_LANES)
            fos_means_of_planes(bounds, i, TILE, layout->planes, layout->plane_weight,
                                scores + first + i);
    }
}

static const fos_inference api = {
    .fire = fire, .weigh = weigh, .combine = combine, .uses_genes = uses_genes};

static const fos_plugin plugin = {
    FOS_INFERENCE(&api),
    .name = "max_min",
    .summary = "The minimum of the conditions, and for each bound the greatest of a class's rules",
    .methods =
        "max-min inference {@Mamdani EH, Assilian S. An experiment in linguistic synthesis with a "
        "fuzzy logic controller. International Journal of Man-Machine Studies 1975;7(1):1–13.}",
    .templates = "inference/max_min",
    .companion = "inference/max_min.lua",
    .state_version = 1,
};

FOS_MODULE(&plugin);
