#include "votes.h"

#include "conjunction.h"

#include <string.h>

float votes_certainty(const void *params, const fos_fired *rule)
{
    (void)params;
    return unless_negligible(rule->confidence[rule->consequent]);
}

FOS_INLINE float counted(bool summed, float score, float vote)
{
    return summed ? score + vote : fos_max(score, vote);
}

FOS_INLINE void cast(bool summed, const fos_fired *rule, const float *plane_weight, size_t planes,
                     size_t rows, float *restrict scores)
{
    const float *firing = rule->firing;
    float weight = rule->weight;
    if (planes <= 2) {
        for (size_t i = 0; i < fos_whole_lanes(rows); i++)
            scores[i] = counted(summed, scores[i],
                                weight * fos_mean_of_planes(firing, i, rows, planes, plane_weight));
        return;
    }
    for (size_t i = 0; i < rows; i += FOS_LANES) {
        float means[FOS_LANES];
        fos_means_of_planes(firing, i, rows, planes, plane_weight, means);
        FOS_EACH_LANE (l)
            scores[i + l] = counted(summed, scores[i + l], weight * means[l]);
    }
}

FOS_VECTORISED static void poll(bool summed, const fos_set_layout *layout, const fos_fired *rules,
                                size_t count, size_t class_index, size_t rows,
                                float *restrict scores)
{
    const float *plane_weight = layout->plane_weight;
    memset(scores, 0, rows * sizeof *scores);
    for (const fos_fired *rule = rules; rule < rules + count; rule++) {
        if (rule->consequent != class_index)
            continue;
        if (summed)
            FOS_WITH_PLANES(layout->planes, cast(true, rule, plane_weight, planes, rows, scores));
        else
            FOS_WITH_PLANES(layout->planes, cast(false, rule, plane_weight, planes, rows, scores));
    }
}

void votes_strongest(const void *params, const fos_set_layout *layout, const fos_fired *rules,
                     size_t count, size_t class_index, size_t rows, float *scores)
{
    (void)params;
    poll(false, layout, rules, count, class_index, rows, scores);
}

void votes_sum(const void *params, const fos_set_layout *layout, const fos_fired *rules,
               size_t count, size_t class_index, size_t rows, float *scores)
{
    (void)params;
    poll(true, layout, rules, count, class_index, rows, scores);
}
