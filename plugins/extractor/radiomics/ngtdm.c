/* Neighbourhood grey-tone differences (Amadasun and King 1989). Of N pixels, a share p(i) has the
 * level i, and s(i) adds up their distances from the mean level of their neighbours in the region.
 * A pixel with no neighbours counts at distance 0 in PyRadiomics, and not at all in the IBSI. Sums
 * run over the G levels that are present.
 *
 *     Coarseness    1 / sum p(i) s(i), or 10^6 where that is infinite
 *     Contrast      sum p(i) p(j) (i - j)^2 / (G (G - 1))  times  sum s(i) / N
 *     Busyness      sum p(i) s(i) / sum |i p(i) - j p(j)|
 *     Complexity    sum |i - j| (p(i) s(i) + p(j) s(j)) / (p(i) + p(j)) / N
 *     Strength      sum (p(i) + p(j)) (i - j)^2 / sum s(i)
 *
 * Any other quotient by 0 is 0. A 2 by 2 chessboard of levels 1 and 2 has Coarseness 3/4. */
#include "radiomics.h"

#include <stdlib.h>

enum { BUSYNESS, COARSENESS, COMPLEXITY, CONTRAST, STRENGTH };

static const rad_feature features[] = {
    {"Busyness", BUSYNESS}, {"Coarseness", COARSENESS}, {"Complexity", COMPLEXITY},
    {"Contrast", CONTRAST}, {"Strength", STRENGTH},
};

static const rad_feature tags[] = {
    {"coarseness", COARSENESS}, {"contrast", CONTRAST}, {"busyness", BUSYNESS},
    {"complexity", COMPLEXITY}, {"strength", STRENGTH},
};

/* One entry for each level that is present, padded with zeros to whole lanes. */
typedef struct tone_matrix {
    size_t count;
    double *level, *pixels, *distance;
} tone_matrix;

/* The matrix */

/* Adds up |level - the neighbours' mean| times their number, by that number and by level. Kept
 * apart so, the sums are exact and share one division. Row 0 counts the pixels that are alone. */
FOS_VECTORISED static void survey(const rad_case *roi, uint64_t *restrict sums)
{
    size_t levels = roi->grid.levels;
    RAD_EACH_SPAN (span, &roi->outline)
        for (size_t i = 0; i < span->length; i += FOS_LANES) {
            const uint16_t *own = roi->grid.level + rad_cell(&roi->grid, span) + i;
            uint16_t count[FOS_LANES] = {0};
            int32_t sum[FOS_LANES] = {0};
            for (size_t d = 0; d < roi->distant.count; d++) {
                size_t step = roi->distant.items[d].step;
                const uint16_t *before = own - step, *after = own + step;
                FOS_EACH_LANE (lane) {
                    count[lane] =
                        (uint16_t)(count[lane] + (before[lane] != 0) + (after[lane] != 0));
                    sum[lane] += (uint16_t)(before[lane] + after[lane]);
                }
            }
            FOS_EACH_LANE (lane)
                sum[lane] = abs(own[lane] * count[lane] - sum[lane]) + (count[lane] == 0);
            for (size_t lane = 0, end = rad_least(span->length - i, FOS_LANES); lane < end; lane++)
                sums[count[lane] * levels + own[lane]] += (uint32_t)sum[lane];
        }
}

static int sum_distances(const rad_case *roi, rad_scratch *scratch, tone_matrix *matrix)
{
    const rad_grid *grid = &roi->grid;
    size_t padded = fos_whole_lanes(grid->levels), neighbours = 2 * roi->distant.count;
    uint64_t *sums = RAD_ZEROS(scratch, uint64_t, (neighbours + 1) * grid->levels);
    *matrix = (tone_matrix){.level = RAD_ZEROS(scratch, double, padded),
                            .pixels = RAD_ZEROS(scratch, double, padded),
                            .distance = RAD_ZEROS(scratch, double, padded)};
    if (scratch->failed)
        return -1;

    survey(roi, sums);
    for (uint32_t level = 1; level < grid->levels; level++) {
        double pixels = grid->histogram[level] - (rad_is_ibsi(roi) ? (double)sums[level] : 0);
        if (pixels == 0)
            continue;
        size_t entry = matrix->count++;
        matrix->level[entry] = level;
        matrix->pixels[entry] = pixels;
        for (uint32_t count = 1; count <= neighbours; count++)
            matrix->distance[entry] += (double)sums[count * grid->levels + level] / count;
    }
    return 0;
}

/* The features */

/* The sums over pairs of levels, with counts in place of the shares p. */
typedef struct pair_sums {
    double contrast, busyness, complexity, strength;
} pair_sums;

FOS_VECTORISED static pair_sums sum_over_pairs(tone_matrix matrix)
{
    double contrast[FOS_LANES] = {0}, busyness[FOS_LANES] = {0}, complexity[FOS_LANES] = {0},
           strength[FOS_LANES] = {0};
    for (size_t first = 0; first < matrix.count; first++) {
        double i = matrix.level[first], ni = matrix.pixels[first], si = matrix.distance[first];
        for (size_t second = 0; second < matrix.count; second += FOS_LANES)
            FOS_EACH_LANE (lane) {
                double j = matrix.level[second + lane], nj = matrix.pixels[second + lane];
                double sj = matrix.distance[second + lane], present = (int32_t)(nj > 0);
                double gap = present * fabs(i - j);
                contrast[lane] += ni * nj * gap * gap;
                busyness[lane] += present * fabs(i * ni - j * nj);
                complexity[lane] += gap * (ni * si + nj * sj) / (ni + nj);
                strength[lane] += (ni + nj) * gap * gap;
            }
    }
    return (pair_sums){rad_sum_lanes(contrast), rad_sum_lanes(busyness), rad_sum_lanes(complexity),
                       rad_sum_lanes(strength)};
}

static double quotient(double numerator, double denominator)
{
    return denominator > 0 ? numerator / denominator : 0;
}

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    tone_matrix matrix;
    if (sum_distances(roi, scratch, &matrix))
        return -1;
    if (!matrix.count) {
        for (size_t i = 0; i < FOS_COUNT(features); i++)
            measures[i] = NAN;
        return 0;
    }
    double n = 0, present = (double)matrix.count, distance = 0, weighted = 0;
    for (size_t i = 0; i < matrix.count; i++) {
        n += matrix.pixels[i];
        distance += matrix.distance[i];
        weighted += matrix.pixels[i] * matrix.distance[i];
    }
    pair_sums pairs = sum_over_pairs(matrix);
    measures[COARSENESS] = weighted > 0 ? n / weighted : 1e6;
    measures[CONTRAST] = quotient(pairs.contrast / (n * n), present * (present - 1)) * distance / n;
    measures[BUSYNESS] = quotient(weighted, pairs.busyness);
    measures[COMPLEXITY] = pairs.complexity / n;
    measures[STRENGTH] = quotient(pairs.strength / n, distance);
    return 0;
}

const rad_family rad_ngtdm = {
    .names = {RAD_NAMING("ngtdm", features, 0), RAD_NAMING("ngt", tags, 0)},
    .needs = RAD_TEXTURE,
    .measure = measure};
