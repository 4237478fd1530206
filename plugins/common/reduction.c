#include "reduction.h"

#include "means.h"

#include <string.h>

/* Floats for the ends on every plane. It sets how many rows are reduced at once. */
enum { ROOM = 8192 };

/* Makes a pair of planes whose mean is the output. The interval is such a pair if the output is its
 * midpoint, and is then kept: the last bits of saved models' scores depend on it. */
FOS_VECTORISED static void pair_up(bool has_interval, const float *restrict output, size_t rows,
                                   float *restrict left, float *restrict right)
{
    if (!has_interval) {
        memcpy(left, output, rows * sizeof *output);
        memcpy(right, output, rows * sizeof *output);
        return;
    }
    for (size_t i = 0; i < fos_whole_lanes(rows); i++) {
        float least = left[i], greatest = right[i], crisp = output[i];
        left[i] = crisp == midpoint(least, greatest) ? least : crisp;
        right[i] = crisp == midpoint(least, greatest) ? greatest : crisp;
    }
}

/* One pair of planes has left its output in the scores already. */
FOS_VECTORISED static void settle(const fos_set_layout *layout, const float *ends, size_t rows,
                                  float *restrict scores)
{
    for (size_t i = 0; layout->planes > 2 && i < rows; i += FOS_LANES)
        fos_means_of_planes(ends, i, rows, layout->planes, layout->plane_weight, scores + i);
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        scores[i] = fos_max(scores[i], 0); /* whatever a reducer's rounding */
}

void reduction_scores(const fos_reducer *reducer, const void *params, const fos_set_layout *layout,
                      const fos_fired *rules, size_t count, size_t class_index, size_t rows,
                      float *scores)
{
    if (count == 0) {
        memset(scores, 0, rows * sizeof *scores);
        return;
    }
    _Alignas(64) float ends[ROOM];
    size_t planes = layout->planes, most = ROOM / (planes > 2 ? planes : 2) / TILE * TILE;
    fos_columns firings = {&rules->firing, sizeof *rules, 0};
    fos_columns confidences = {&rules->confidence, sizeof *rules, class_index};
    fos_reduction of = {count, 0, firings, firings, confidences, confidences, .by_row = false};
    for (size_t first = 0; first < rows; first += most) {
        of.rows = rows - first < most ? rows - first : most;
        for (size_t p = 0; p < planes; p += 2) {
            of.lower.offset = p * rows + first;
            of.upper.offset = of.lower.offset + (planes > 1 ? rows : 0);
            fos_reduced to = {scores + first, ends + p * of.rows, ends + (p + 1) * of.rows};
            reducer->reduce(params, &of, to);
            if (planes > 2)
                pair_up(reducer->has_interval, to.output, of.rows, to.left, to.right);
        }
        settle(layout, ends, of.rows, scores + first);
    }
}
