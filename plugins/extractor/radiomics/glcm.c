/* Grey-level co-occurrence (Haralick, Shanmugam and Dinstein 1973). p(i, j) is the share of the
 * neighbours along one direction, taken both ways, that have the levels i and j. A direction
 * with no pair has no matrix. In a weighted merge, a direction of length d counts exp(-d^2).
 *
 * As p is symmetric, nearly every feature follows from the distributions of i, i + j and |i - j|:
 *
 *     cov(i, j) = (var(i + j) - E (i - j)^2) / 4,        HXY1 = HXY2 = 2 HX.
 *
 * A chessboard of two adjacent levels has, along a row, Contrast 1 and Correlation -1. */
#include "glcm.h"
#include "statistics.h"
#include "strip.h"

#include <stdlib.h>

enum {
    AUTOCORRELATION,
    CLUSTER_PROMINENCE,
    CLUSTER_SHADE,
    CLUSTER_TENDENCY,
    CONTRAST,
    CORRELATION,
    DIFFERENCE_AVERAGE,
    DIFFERENCE_ENTROPY,
    DIFFERENCE_VARIANCE,
    ID,
    IDM,
    IDMN,
    IDN,
    IMC1,
    IMC2,
    INVERSE_VARIANCE,
    JOINT_AVERAGE,
    JOINT_ENERGY,
    JOINT_ENTROPY,
    MCC,
    MAXIMUM_PROBABILITY,
    SUM_AVERAGE,
    SUM_ENTROPY,
    SUM_SQUARES
};

static const rad_feature features[] = {
    {"Autocorrelation", AUTOCORRELATION},
    {"ClusterProminence", CLUSTER_PROMINENCE},
    {"ClusterShade", CLUSTER_SHADE},
    {"ClusterTendency", CLUSTER_TENDENCY},
    {"Contrast", CONTRAST},
    {"Correlation", CORRELATION},
    {"DifferenceAverage", DIFFERENCE_AVERAGE},
    {"DifferenceEntropy", DIFFERENCE_ENTROPY},
    {"DifferenceVariance", DIFFERENCE_VARIANCE},
    {"Id", ID},
    {"Idm", IDM},
    {"Idmn", IDMN},
    {"Idn", IDN},
    {"Imc1", IMC1},
    {"Imc2", IMC2},
    {"InverseVariance", INVERSE_VARIANCE},
    {"JointAverage", JOINT_AVERAGE},
    {"JointEnergy", JOINT_ENERGY},
    {"JointEntropy", JOINT_ENTROPY},
    {"MCC", MCC},
    {"MaximumProbability", MAXIMUM_PROBABILITY},
    {"SumAverage", SUM_AVERAGE},
    {"SumEntropy", SUM_ENTROPY},
    {"SumSquares", SUM_SQUARES},
};

static const rad_feature tags[] = {
    {"joint_max", MAXIMUM_PROBABILITY},
    {"joint_avg", JOINT_AVERAGE},
    {"joint_var", SUM_SQUARES},
    {"joint_entr", JOINT_ENTROPY},
    {"diff_avg", DIFFERENCE_AVERAGE},
    {"diff_var", DIFFERENCE_VARIANCE},
    {"diff_entr", DIFFERENCE_ENTROPY},
    {"sum_avg", SUM_AVERAGE},
    {"sum_var", CLUSTER_TENDENCY},
    {"sum_entr", SUM_ENTROPY},
    {"energy", JOINT_ENERGY},
    {"contrast", CONTRAST},
    {"dissimilarity", DIFFERENCE_AVERAGE},
    {"inv_diff", ID},
    {"inv_diff_norm", IDN},
    {"inv_diff_mom", IDM},
    {"inv_diff_mom_norm", IDMN},
    {"inv_var", INVERSE_VARIANCE},
    {"corr", CORRELATION},
    {"auto_corr", AUTOCORRELATION},
    {"clust_tend", CLUSTER_TENDENCY},
    {"clust_shade", CLUSTER_SHADE},
    {"clust_prom", CLUSTER_PROMINENCE},
    {"info_corr1", IMC1},
    {"info_corr2", IMC2},
};

static const rad_label labels[] = {
    [AUTOCORRELATION] = {.text = "weight of bright pixels with bright neighbours in {region}"},
    [CLUSTER_PROMINENCE] = {.text = "weight of extremely dark or bright patches in {region}"},
    [CLUSTER_SHADE] = {.text = "lean of the patches in {region} towards a bright tail"},
    [CLUSTER_TENDENCY] = {.text = "grouping of {region} into darker and brighter patches"},
    [CONTRAST] = {.text = "contrast between neighbouring pixels in {region}"},
    [CORRELATION] = {.text = "correlation between neighbouring pixels in {region}"},
    [DIFFERENCE_AVERAGE] = {.text =
                                "mean step in brightness between neighbouring pixels in {region}"},
    [DIFFERENCE_ENTROPY] = {.text = "variety of the steps between neighbouring pixels in {region}"},
    [DIFFERENCE_VARIANCE] = {.text =
                                 "unevenness of the steps between neighbouring pixels in {region}"},
    [ID] = {.text = "smoothness of the texture of {region}"},
    [IDM] = {.text = "smoothness of the texture of {region}, with large steps counting more"},
    [IDMN] = {.text = "smoothness of the texture of {region} for its range of greys, with large "
                      "steps counting more"},
    [IDN] = {.text = "smoothness of the texture of {region} for its range of greys"},
    [IMC1] = {.text = "independence of neighbouring pixels in {region}"},
    [IMC2] = {.text = "predictability of a pixel from its neighbour in {region}"},
    [INVERSE_VARIANCE] = {.text = "weight of slight steps between neighbouring pixels in {region}"},
    [JOINT_AVERAGE] = {.text = "mean grey level of the texture of {region}"},
    [JOINT_ENERGY] = {.text = "uniformity of the texture of {region}"},
    [JOINT_ENTROPY] = {.text = "randomness of the texture of {region}"},
    [MCC] = {.text = "strongest dependence between neighbouring pixels in {region}"},
    [MAXIMUM_PROBABILITY] = {.text =
                                 "share of the commonest pair of neighbouring greys in {region}"},
    [SUM_AVERAGE] = {.text = "mean grey level of pairs of neighbouring pixels in {region}"},
    [SUM_ENTROPY] = {.text =
                         "variety of the brightness of pairs of neighbouring pixels in {region}"},
    [SUM_SQUARES] = {.text = "spread of the grey levels in the texture of {region}"},
};

/* The matrix */

FOS_INLINE uint32_t triangular(uint32_t n)
{
    return n * (n + 1) / 2;
}

/* Where each pixel from `*next` on and its neighbour fall in the lower triangle, until there are
 * `enough`. Level 0 has a column too, which absorbs the pairs that leave the region. */
FOS_VECTORISED static size_t locate_pairs(const rad_case *roi, size_t step, const rad_span **next,
                                          size_t enough, uint32_t *restrict place)
{
    const rad_span *span = *next, *end = roi->outline.spans + roi->outline.span_count;
    size_t count = 0;
    for (; span < end && count < enough; count += span++->length) {
        const uint16_t *level = roi->grid.level + rad_cell(&roi->grid, span);
        for (size_t i = 0; i < span->length; i += FOS_LANES)
            FOS_EACH_LANE (lane) {
                uint32_t a = level[i + lane], b = level[i + lane + step];
                place[count + i + lane] = triangular(a > b ? a : b) + (a > b ? b : a);
            }
    }
    *next = span < end ? span : NULL;
    return count;
}

static int count_in_table(const rad_case *roi, size_t step, rad_scratch *scratch, rad_entry *pairs,
                          size_t *kinds)
{
    uint32_t levels = (uint32_t)roi->grid.levels;
    uint32_t *place = RAD_TAKE(scratch, uint32_t, rad_batch_capacity(roi));
    uint32_t *triangle = RAD_ZEROS(scratch, uint32_t, triangular(levels));
    if (scratch->failed)
        return -1;
    for (const rad_span *next = roi->outline.spans; next;)
        for (size_t i = 0, count = locate_pairs(roi, step, &next, RAD_BATCH, place); i < count; i++)
            triangle[place[i]]++;

    size_t listed = 0;
    for (uint32_t high = 1; high < levels; high++) {
        const uint32_t *row = triangle + triangular(high);
        /* The write past the last kind has room: the last pixel is in no pair. */
        for (uint32_t low = 1; low <= high; low++) {
            pairs[listed] = (rad_entry){high, low, row[low]};
            listed += row[low] != 0;
        }
    }
    *kinds = listed;
    return 0;
}

static int ascending(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static int count_by_sorting(const rad_case *roi, size_t step, rad_scratch *scratch,
                            rad_entry *pairs, size_t *kinds)
{
    uint32_t *place = RAD_TAKE(scratch, uint32_t, roi->outline.pixels + FOS_LANES), high = 1;
    if (!place)
        return -1;
    const rad_span *next = roi->outline.spans;
    size_t count = locate_pairs(roi, step, &next, SIZE_MAX, place);
    qsort(place, count, sizeof *place, ascending);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && place[end] == place[first];)
            end++;
        while (triangular(high + 1) <= place[first])
            high++;
        if (place[first] > triangular(high))
            pairs[(*kinds)++] =
                (rad_entry){high, place[first] - triangular(high), (double)(end - first)};
    }
    return 0;
}

static int count_pairs(const rad_case *roi, const rad_direction *direction, rad_scratch *scratch,
                       rad_matrix *matrix)
{
    size_t places = triangular((uint32_t)roi->grid.levels), pixels = roi->outline.pixels;
    rad_entry *pairs = RAD_TAKE(scratch, rad_entry, rad_least(places, pixels));
    *matrix = (rad_matrix){pairs, 0};
    if (!pairs)
        return -1;
    /* Few pixels of many levels would leave the table almost empty. */
    return places > 64 * pixels
               ? count_by_sorting(roi, direction->step, scratch, pairs, &matrix->count)
               : count_in_table(roi, direction->step, scratch, pairs, &matrix->count);
}

/* The features. Each function adds one direction's values to `sums`. */

FOS_INLINE void add_homogeneities(const rad_cooccurrence *matrix,
                                  const double *restrict by_difference, size_t differences,
                                  double *restrict sums)
{
    double highest = (double)(matrix->levels - 1), share = 2.0 / matrix->total;
    for (uint32_t difference = 0; difference < differences; difference++) {
        double k = difference, p = by_difference[difference] * share;
        sums[ID] += p / (1 + k);
        sums[IDM] += p / (1 + k * k);
        sums[IDN] += p * highest / (highest + k);
        sums[IDMN] += p * highest * highest / (highest * highest + k * k);
        sums[INVERSE_VARIANCE] += difference ? p / (k * k) : 0;
    }
}

FOS_INLINE void add_moments(rad_distribution level, rad_distribution sum,
                            rad_distribution difference, double *sums)
{
    double contrast = difference.variance + difference.mean * difference.mean;
    double covariance = (sum.variance - contrast) / 4;
    sums[AUTOCORRELATION] += covariance + level.mean * level.mean;
    sums[CORRELATION] += level.variance > 0 ? covariance / level.variance : 1;
    sums[CONTRAST] += contrast;
    sums[JOINT_AVERAGE] += level.mean;
    sums[SUM_SQUARES] += level.variance;
    sums[SUM_AVERAGE] += sum.mean;
    sums[SUM_ENTROPY] += sum.entropy;
    sums[CLUSTER_TENDENCY] += sum.variance;
    sums[CLUSTER_SHADE] += sum.third;
    sums[CLUSTER_PROMINENCE] += sum.fourth;
    sums[DIFFERENCE_AVERAGE] += difference.mean;
    sums[DIFFERENCE_ENTROPY] += difference.entropy;
    sums[DIFFERENCE_VARIANCE] += difference.variance;
}

static void add_information(double level_entropy, double joint_entropy, double *sums)
{
    /* Independent levels share none, but the root in Imc2 would magnify a rounding error. */
    const double rounding = 1e-14;
    double mutual = 2 * level_entropy - joint_entropy;
    sums[JOINT_ENTROPY] += joint_entropy;
    if (mutual > rounding) {
        sums[IMC1] -= mutual / level_entropy;
        sums[IMC2] += sqrt(-expm1(-2 * mutual));
    }
}

static int add_maximal_correlation(const rad_case *roi, const rad_cooccurrence *matrix,
                                   rad_correlations *queue, rad_scratch *scratch, double *sum)
{
    const rad_grid *grid = &roi->grid;
    if (queue && !grid->is_flat)
        return rad_queue_correlation(queue, matrix, grid->low, grid->end, scratch, sum);
    double correlation = 1;
    if (!grid->is_flat && rad_maximal_correlation(matrix, scratch, &correlation))
        return -1;
    *sum += correlation;
    return 0;
}

/* `queue` may be NULL. */
FOS_VECTORISED static int add_features(const rad_case *roi, rad_matrix pairs,
                                       rad_correlations *queue, rad_scratch *scratch, double *sums)
{
    size_t low = roi->grid.low, end = roi->grid.end;
    double *marginal = RAD_ZEROS(scratch, double, 4 * end - low);
    if (!marginal)
        return -1;
    double *by_sum = marginal + end, *by_difference = by_sum + 2 * end;

    const rad_entry *last = pairs.entries + pairs.count;
    double total = 0, largest = 0, squares = 0, logs = 0;
    size_t differences = 0;
    for (const rad_entry *kind = pairs.entries; kind < last; kind++) {
        double count = kind->count;
        marginal[kind->row] += count;
        marginal[kind->column] += count;
        by_sum[kind->row + kind->column] += count;
        by_difference[kind->row - kind->column] += count;
        differences = rad_most(differences, kind->row - kind->column + 1);
        total += count;
    }
    total *= 2;
    bool has_logs = rad_has_logs(roi, total);
    for (const rad_entry *kind = pairs.entries; kind < last; kind++) {
        double count = kind->count, entry = rad_symmetric_entry(*kind);
        largest = entry > largest ? entry : largest;
        /* The entry or the two entries of this kind add up to twice its count. */
        squares += count * entry;
        logs += count * rad_known_log2(roi, entry, has_logs);
    }
    sums[MAXIMUM_PROBABILITY] += largest / total;
    sums[JOINT_ENERGY] += 2 * squares / (total * total);

    rad_cooccurrence matrix = {roi->grid.levels, pairs, marginal, total};
    rad_distribution level = rad_describe(roi, marginal, low, end);
    add_information(level.entropy, rad_entropy(roi, total, 2 * logs), sums);
    add_moments(level, rad_describe(roi, by_sum, 2 * low, 2 * end),
                rad_describe(roi, by_difference, 0, differences), sums);
    add_homogeneities(&matrix, by_difference, differences, sums);
    return rad_wants(roi, MCC) ? add_maximal_correlation(roi, &matrix, queue, scratch, sums + MCC)
                               : 0;
}

static int describe(const rad_case *roi, rad_matrix pairs, rad_scratch *scratch, double *sums)
{
    return add_features(roi, pairs, NULL, scratch, sums);
}

/* Windows */

/* A kind of pair, and its place in the lower triangle of the strip's levels. */
typedef struct pair_kind {
    uint32_t place;
    uint16_t high, low;
} pair_kind;

typedef struct sliding_pairs {
    uint32_t *triangle;
    pair_kind *present; /* those with a count, and until the next listing those that have lost it */
    size_t kinds;
    rad_entry *entries;
    rad_correlations *queue;
} sliding_pairs;

static rad_matrix list_present(sliding_pairs *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->kinds; i++) {
        pair_kind kind = self->present[i];
        uint32_t count = self->triangle[kind.place];
        self->present[kept] = kind;
        self->entries[kept] = (rad_entry){kind.high, kind.low, count};
        kept += count != 0;
    }
    self->kinds = kept;
    return (rad_matrix){self->entries, kept};
}

static int slide_along(sliding_pairs *self, rad_case *window, const rad_strip *strip,
                       const rad_direction *direction, rad_scratch *scratch)
{
    rad_links links;
    pair_kind *pairs = RAD_TAKE(scratch, pair_kind, strip->first[strip->planes]);
    if (rad_link(strip, direction->step, false, scratch, &links))
        return -1;
    for (size_t i = 0; i < links.first[strip->planes]; i++) {
        uint16_t a = strip->level[links.from[i]], b = strip->level[links.from[i] + direction->step];
        uint16_t high = a > b ? a : b, low = a > b ? b : a;
        pairs[i] = (pair_kind){triangular(high - strip->low) + low - strip->low, high, low};
    }

    /* Pairs enter before others leave, so that no kind is listed twice. */
    size_t head = 0, tail = 0, planes = strip->box[0] - (size_t)direction->offset[0];
    for (size_t w = 0, taken = scratch->taken; w < strip->windows; w++, scratch->taken = taken) {
        for (; head < links.first[w + planes]; head++) {
            self->present[self->kinds] = pairs[head];
            self->kinds += self->triangle[pairs[head].place]++ == 0;
        }
        for (; tail < links.first[w]; tail++)
            self->triangle[pairs[tail].place]--;
        rad_matrix matrix = list_present(self);
        if (matrix.count &&
            add_features(window, matrix, self->queue, scratch, rad_look(window, strip, w)))
            return -1;
    }
    while (self->kinds > 0)
        self->triangle[self->present[--self->kinds].place] = 0;
    return 0;
}

static int slide(rad_case *window, const rad_strip *strip, rad_scratch *scratch)
{
    size_t most = 2 * rad_product(strip->box) + 1;
    sliding_pairs self = {.triangle =
                              RAD_ZEROS(scratch, uint32_t, triangular(strip->end - strip->low)),
                          .present = RAD_TAKE(scratch, pair_kind, most),
                          .entries = RAD_TAKE(scratch, rad_entry, most),
                          .queue = rad_start_correlations(scratch)};
    size_t taken = scratch->taken;
    if (scratch->failed)
        return -1;
    for (size_t d = 0; d < window->distant.count; d++, scratch->taken = taken)
        if (slide_along(&self, window, strip, &window->distant.items[d], scratch))
            return -1;
    rad_finish_correlations(self.queue);
    return 0;
}

static double weight(double length)
{
    return exp(-length * length);
}

const rad_family rad_glcm = {.names = {RAD_NAMING("glcm", features, 0), RAD_NAMING("cm", tags, 0)},
                             .labels = labels,
                             .needs = RAD_TEXTURE,
                             .distant = true,
                             .count = count_pairs,
                             .describe = describe,
                             .weight = weight,
                             .is_local = true,
                             .slide = slide};
