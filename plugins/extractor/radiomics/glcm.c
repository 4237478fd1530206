/* Grey-level co-occurrence (Haralick, Shanmugam and Dinstein 1973). p(i, j) is the share of the
 * neighbours along one direction, taken both ways, that have the levels i and j. Features are
 * averaged over the directions that have any pair.
 *
 * As p is symmetric, nearly every feature follows from the distributions of i, i + j and |i - j|:
 *
 *     cov(i, j) = (var(i + j) - E (i - j)^2) / 4,        HXY1 = HXY2 = 2 HX.
 *
 * A chessboard of two adjacent levels has, along a row, Contrast 1 and Correlation -1. */
#include "glcm.h"
#include "statistics.h"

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
_Static_assert(FOS_COUNT(features) <= RAD_MAX_MEASURES, "raise RAD_MAX_MEASURES");

/* The matrix */

FOS_INLINE uint32_t triangular(uint32_t n)
{
    return n * (n + 1) / 2;
}

/* Where each cell and its neighbour fall in the lower triangle. Level 0 has a column too, which
 * absorbs the pairs that leave the region. */
FOS_VECTORISED static void locate_pairs(const uint16_t *level, size_t cells, size_t step,
                                        uint32_t *restrict place)
{
    for (size_t i = 0; i < cells - step; i++) {
        uint16_t a = level[i], b = level[i + step];
        place[i] = triangular(a > b ? a : b) + (a > b ? b : a);
    }
}

static int count_pairs(const rad_case *roi, size_t step, rad_scratch *scratch,
                       rad_cooccurrence *matrix)
{
    const rad_grid *grid = &roi->grid;
    size_t places = triangular((uint32_t)grid->levels);
    uint32_t *place = RAD_TAKE(scratch, uint32_t, grid->cells);
    uint32_t *triangle = RAD_ZEROS(scratch, uint32_t, places);
    uint32_t *marginal = RAD_ZEROS(scratch, uint32_t, grid->levels);
    rad_pairs *pairs = RAD_TAKE(scratch, rad_pairs, places < roi->pixels ? places : roi->pixels);
    if (scratch->failed)
        return -1;

    locate_pairs(grid->level, grid->cells, step, place);
    for (size_t i = 0; i < roi->pixels; i++)
        triangle[place[grid->cell[i]]]++;

    size_t kinds = 0;
    uint32_t total = 0;
    for (uint32_t high = 1; high < grid->levels; high++) {
        const uint32_t *row = triangle + triangular(high);
        uint32_t in_row = 0;
        /* The write past the last kind has room: the last pixel is in no pair. */
        for (uint32_t low = 1; low <= high; low++) {
            uint32_t count = row[low];
            pairs[kinds] = (rad_pairs){(uint16_t)low, (uint16_t)high, count};
            kinds += count != 0;
            marginal[low] += count;
            in_row += count;
        }
        marginal[high] += in_row;
        total += 2 * in_row;
    }
    *matrix = (rad_cooccurrence){grid->levels, pairs, kinds, marginal, total};
    return 0;
}

/* The features. Each function adds one direction's values to `sums`. */

static void add_homogeneities(const rad_cooccurrence *matrix, const uint32_t *by_difference,
                              double *sums)
{
    double highest = (double)(matrix->levels - 1), share = 2.0 / matrix->total;
    for (uint32_t difference = 0; difference < matrix->levels; difference++) {
        if (!by_difference[difference])
            continue;
        double k = difference, p = by_difference[difference] * share;
        sums[ID] += p / (1 + k);
        sums[IDM] += p / (1 + k * k);
        sums[IDN] += p * highest / (highest + k);
        sums[IDMN] += p * highest * highest / (highest * highest + k * k);
        sums[INVERSE_VARIANCE] += difference ? p / (k * k) : 0;
    }
}

static void add_moments(rad_distribution level, rad_distribution sum, rad_distribution difference,
                        double *sums)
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

static int add_features(const rad_case *roi, const rad_cooccurrence *matrix, rad_scratch *scratch,
                        double *sums)
{
    uint32_t *by_sum = RAD_ZEROS(scratch, uint32_t, 2 * matrix->levels);
    uint32_t *by_difference = RAD_ZEROS(scratch, uint32_t, matrix->levels);
    if (scratch->failed)
        return -1;

    uint32_t largest = 0;
    uint64_t squares = 0;
    double logs = 0, total = matrix->total;
    for (size_t i = 0; i < matrix->kinds; i++) {
        rad_pairs pairs = matrix->pairs[i];
        uint32_t entry = rad_matrix_entry(pairs);
        by_sum[pairs.high + pairs.low] += pairs.count;
        by_difference[pairs.high - pairs.low] += pairs.count;
        largest = entry > largest ? entry : largest;
        /* The entry or the two entries of this kind add up to twice its count. */
        squares += (uint64_t)pairs.count * entry;
        logs += pairs.count * rad_log2(roi, entry);
    }
    sums[MAXIMUM_PROBABILITY] += largest / total;
    sums[JOINT_ENERGY] += 2 * (double)squares / (total * total);

    rad_distribution level = rad_describe(roi, matrix->marginal, matrix->levels);
    add_information(level.entropy, rad_entropy(roi, matrix->total, 2 * logs), sums);
    add_moments(level, rad_describe(roi, by_sum, 2 * matrix->levels),
                rad_describe(roi, by_difference, matrix->levels), sums);
    add_homogeneities(matrix, by_difference, sums);

    double correlation = 1;
    bool flat = roi->grid.histogram[matrix->levels - 1] == roi->pixels;
    if (!flat && rad_maximal_correlation(matrix, scratch, &correlation))
        return -1;
    sums[MCC] += correlation;
    return 0;
}

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    size_t directions = 0, taken = scratch->taken;
    for (size_t d = 0; d < RAD_DIRECTIONS; d++, scratch->taken = taken) {
        rad_cooccurrence matrix;
        if (count_pairs(roi, roi->grid.step[d], scratch, &matrix))
            return -1;
        if (!matrix.total)
            continue;
        if (add_features(roi, &matrix, scratch, measures))
            return -1;
        directions++;
    }
    rad_average(measures, directions);
    return 0;
}

const rad_family rad_glcm = {
    .name = "glcm", RAD_FEATURES(features), .needs = RAD_LEVELS, .measure = measure};
