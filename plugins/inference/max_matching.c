/* Maximum matching, or the single winning rule. A rule fires with the product of its memberships,
 * or for type-2 sets with the midpoint of the bounds' products. Its weight is its certainty factor,
 *
 *     CF = (its firing on the rows of its class) / (its firing on all rows),
 *
 * and a class scores the largest firing times weight among its rules. */
#include <foschia/inference.h>
#include <foschia/vector.h>

#include <string.h>

FOS_INLINE void multiply(const float *const *factors, size_t count, bool onto, size_t length,
                         float *restrict product)
{
    for (size_t i = 0; i < fos_whole_lanes(length); i++) {
        float value = onto ? product[i] * factors[0][i] : factors[0][i];
        for (size_t f = 1; f < count; f++)
            value *= factors[f][i];
        product[i] = value;
    }
}

FOS_VECTORISED static void fire(const void *params, const float *const *memberships, size_t count,
                                size_t length, float *restrict firing)
{
    (void)params;
    switch (count) {
    case 1:
        multiply(memberships, 1, false, length, firing);
        return;
    case 2:
        multiply(memberships, 2, false, length, firing);
        return;
    case 3:
        multiply(memberships, 3, false, length, firing);
        return;
    case 4:
        multiply(memberships, 4, false, length, firing);
        return;
    default:
        multiply(memberships, 5, false, length, firing);
    }
    for (size_t next = 5; next < count; next++)
        multiply(memberships + next, 1, true, length, firing);
}

static float weigh(const void *params, const fos_fired *rule)
{
    (void)params;
    return rule->confidence[rule->consequent];
}

FOS_INLINE void raise_scores(const fos_fired *rule, const float *plane_weight, size_t planes,
                             size_t rows, float *restrict scores)
{
    const float *firing = rule->firing;
    float weight = rule->weight;
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        scores[i] =
            fos_max(scores[i], weight * fos_mean_of_planes(firing, i, rows, planes, plane_weight));
}

FOS_VECTORISED static void combine(const void *params, const fos_set_layout *layout,
                                   const fos_fired *rules, size_t count, size_t class_index,
                                   size_t rows, float *restrict scores)
{
    (void)params;
    memset(scores, 0, rows * sizeof *scores);
    for (const fos_fired *rule = rules; rule < rules + count; rule++) {
        if (rule->consequent != class_index)
            continue;
        FOS_WITH_PLANES(layout->planes,
                        raise_scores(rule, layout->plane_weight, planes, rows, scores));
    }
}

static const fos_inference api = {.fire = fire, .weigh = weigh, .combine = combine};

static const fos_plugin plugin = {
    FOS_INFERENCE(&api),
    .name = "max_matching",
    .summary = "The rule with the largest firing times certainty factor decides",
    .state_version = 1,
};

FOS_MODULE(&plugin);
