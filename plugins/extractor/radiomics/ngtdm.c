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
#include "strip.h"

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

static const rad_label labels[] = {
    [BUSYNESS] = {.text = "rapid change of brightness from pixel to pixel in {region}"},
    [COARSENESS] = {.text = "coarseness of the texture of {region}"},
    [COMPLEXITY] = {.text = "complexity of the texture of {region}"},
    [CONTRAST] = {.text = "contrast of the pixels in {region} with those around them"},
    [STRENGTH] = {.text = "distinctness of the coarse pattern in {region}"},
};

/* One entry for each level that is present, padded with zeros to whole lanes. */
typedef struct tone_matrix {
    size_t count;
    double *level, *pixels, *distance;
} tone_matrix;

/* The matrix */

/* The directions whose levels fit in one narrow sum, if it counts downwards. */
enum { NARROW_SUM = -INT16_MIN / (2 * RAD_MAX_LEVELS) };

/* |level - the mean of n neighbours| times n. It is 1 for a pixel that is alone, to count it. */
FOS_INLINE uint32_t excess_of(int32_t level, int32_t n, int32_t sum)
{
    return (uint32_t)(abs(level * n - sum) + (n == 0));
}

/* For each pixel of a batch: its place in a table by number of neighbours and by level, and its
 * excess. */
FOS_VECTORISED static size_t survey(const rad_case *roi, const rad_span **next,
                                    uint32_t *restrict place, uint32_t *restrict excess)
{
    const rad_span *span = *next, *end = roi->outline.spans + roi->outline.span_count;
    int32_t levels = (int32_t)roi->grid.levels;
    size_t done = 0;
    for (; span < end && done < RAD_BATCH; done += span++->length)
        for (size_t i = 0; i < span->length; i += FOS_LANES) {
            const uint16_t *own = roi->grid.level + rad_cell(&roi->grid, span) + i;
            rad_levels count = {0};
            int32_t sum[FOS_LANES] = {0};
            for (size_t d = 0; d < roi->distant.count;) {
                rad_levels part = {0};
                for (size_t last = rad_least(d + NARROW_SUM, roi->distant.count); d < last; d++) {
                    size_t step = roi->distant.items[d].step;
                    rad_levels before = *(const rad_levels *)(own - step);
                    rad_levels after = *(const rad_levels *)(own + step);
                    count -= (before > 0) + (after > 0);
                    part -= before + after;
                }
                FOS_EACH_LANE (lane)
                    sum[lane] -= part[lane];
            }
            FOS_EACH_LANE (lane) {
                int32_t n = count[lane];
                place[done + i + lane] = (uint32_t)(n * levels + own[lane]);
                excess[done + i + lane] = excess_of(own[lane], n, sum[lane]);
            }
        }
    *next = span < end ? span : NULL;
    return done;
}

/* Kept apart by the number of neighbours, the sums are exact and share one division. */
typedef struct excesses {
    uint64_t *sums; /* [neighbours][level] */
    size_t levels;
} excesses;

static excesses start_excesses(const rad_case *roi, rad_scratch *scratch)
{
    size_t levels = roi->grid.levels;
    return (excesses){RAD_ZEROS(scratch, uint64_t, (2 * roi->distant.count + 1) * levels), levels};
}

static int sum_distances(const rad_case *roi, const uint64_t *sums, rad_scratch *scratch,
                         tone_matrix *matrix)
{
    const rad_grid *grid = &roi->grid;
    size_t padded = fos_whole_lanes(grid->end - grid->low), neighbours = 2 * roi->distant.count;
    *matrix = (tone_matrix){.level = RAD_ZEROS(scratch, double, padded),
                            .pixels = RAD_ZEROS(scratch, double, padded),
                            .distance = RAD_ZEROS(scratch, double, padded)};
    if (scratch->failed)
        return -1;

    for (uint32_t level = (uint32_t)grid->low; level < grid->end; level++) {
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

static int describe(const rad_case *roi, excesses table, rad_scratch *scratch, double *measures)
{
    tone_matrix matrix;
    if (sum_distances(roi, table.sums, scratch, &matrix))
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

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    uint32_t *place = RAD_TAKE(scratch, uint32_t, rad_batch_capacity(roi));
    uint32_t *excess = RAD_TAKE(scratch, uint32_t, rad_batch_capacity(roi));
    excesses table = start_excesses(roi, scratch);
    if (scratch->failed)
        return -1;
    for (const rad_span *next = roi->outline.spans; next;)
        for (size_t i = 0, count = survey(roi, &next, place, excess); i < count; i++)
            table.sums[place[i]] += excess[i];
    return describe(roi, table, scratch, measures);
}

static void tally(void *context, const rad_neighbours *pixels, size_t count, int change)
{
    excesses *table = context;
    for (const rad_neighbours *pixel = pixels; pixel < pixels + count; pixel++)
        table->sums[pixel->count * table->levels + pixel->level] +=
            (uint64_t)change * excess_of(pixel->level, pixel->count, pixel->sum);
}

static int slide(rad_case *window, const rad_strip *strip, rad_scratch *scratch)
{
    excesses table = start_excesses(window, scratch);
    double *histogram = RAD_ZEROS(scratch, double, window->grid.levels);
    rad_surroundings around;
    if (rad_survey_strip(window, strip, RAD_MAX_LEVELS, scratch, &around))
        return -1;
    window->grid.histogram = histogram;
    for (size_t w = 0, taken = scratch->taken; w < strip->windows; w++, scratch->taken = taken) {
        rad_slide_histogram(strip, w, histogram);
        rad_slide_neighbours(strip, &around, w, tally, &table);
        if (describe(window, table, scratch, rad_look(window, strip, w)))
            return -1;
    }
    return 0;
}

const rad_family rad_ngtdm = {
    .names = {RAD_NAMING("ngtdm", features, 0), RAD_NAMING("ngt", tags, 0)},
    .labels = labels,
    .needs = RAD_TEXTURE,
    .measure = measure,
    .is_local = true,
    .slide = slide};
