/* Cases small or regular enough to work out on paper, and input that must be refused. */
#include "cases.h"

#include <math.h>

/* Each stored value is its own grey level. */
#define RAW "{'normalize': false, 'bin_width': 1, 'shift': 0}"

static void shape_follows_the_mesh(void **state)
{
    (void)state;
    assert_answers(RAW, case_drawn("11|11"), {"shape2D_MeshSurface", 3.5},
                   {"shape2D_Perimeter", 4 + 2 * M_SQRT2}, {"shape2D_MaximumDiameter", sqrt(5)},
                   {"shape2D_MajorAxisLength", 2}, {"shape2D_Elongation", 1});
    /* A hole is a diamond: less area, more perimeter. */
    assert_answers(RAW, case_drawn("111|1.1|111"), {"shape2D_MeshSurface", 8.5 - 0.5},
                   {"shape2D_Perimeter", 8 + 4 * M_SQRT2}, {"shape2D_PixelSurface", 8});
    assert_answers(RAW, case_drawn("1..|.1.|..1"), {"shape2D_MeshSurface", 1.5},
                   {"shape2D_Perimeter", 6 * M_SQRT2}, {"shape2D_MinorAxisLength", 0},
                   {"shape2D_MajorAxisLength", 4 * sqrt(4.0 / 3)});
}

static void spacing_scales_each_axis(void **state)
{
    (void)state;
    test_case sample = case_drawn("222|222");
    sample.image.spacing[0] = 3;
    sample.image.spacing[1] = 4;
    assert_answers(RAW, sample, {"shape2D_PixelSurface", 72}, {"shape2D_MeshSurface", 66},
                   {"shape2D_Perimeter", 4 * 3 + 2 * 4 + 4 * 2.5},
                   {"shape2D_MaximumDiameter", hypot(6, 8)},
                   {"shape2D_MajorAxisLength", 4 * sqrt(6)}, {"shape2D_MinorAxisLength", 8},
                   {"firstorder_Energy", 24}, {"firstorder_TotalEnergy", 24 * 12});
}

static void first_order_statistics_of_four_values(void **state)
{
    (void)state;
    assert_answers(RAW, case_drawn("42|13"), {"firstorder_10Percentile", 1.3},
                   {"firstorder_Median", 2.5}, {"firstorder_InterquartileRange", 1.5},
                   {"firstorder_Variance", 1.25}, {"firstorder_Kurtosis", 1.64},
                   {"firstorder_MeanAbsoluteDeviation", 1},
                   {"firstorder_RobustMeanAbsoluteDeviation", 0.5}, {"firstorder_Energy", 30},
                   {"firstorder_Entropy", 2}, {"firstorder_Uniformity", 0.25});
}

static void normalisation_covers_the_whole_image(void **state)
{
    (void)state;
    /* The image is 3 3 0 / 3 3 0: its mean is 2 and its variance 12 / 5. */
    double z = 100 / sqrt(2.4);
    assert_answers("{}", case_drawn("33|33"), {"firstorder_Mean", z},
                   {"firstorder_RootMeanSquared", z + 300});

    /* A plain sum of squares would lose this variance, 2 / (N - 1), in rounding. */
    test_case bright = case_new(FOS_UINT16, 512, 512);
    for (size_t i = 0; i < fos_image_pixels(&bright.image); i++)
        case_set(&bright, i % 512, i / 512, 65534, false);
    case_set(&bright, 7, 7, 65535, true);
    case_set(&bright, 8, 8, 65533, true);
    assert_answers("{'normalize_scale': 1}", bright,
                   {"firstorder_Maximum", sqrt((512 * 512 - 1) / 2.0)});
}

static void bins_start_at_a_multiple_of_their_width(void **state)
{
    (void)state;
    test_case sample = case_new(FOS_FLOAT32, 3, 3);
    case_set(&sample, 0, 0, -3, true);
    case_set(&sample, 1, 0, 0, true);
    case_set(&sample, 0, 1, 14, true);
    assert_answers("{'normalize': false}", sample,
                   {"gldm_HighGrayLevelEmphasis", (1 + 4 + 16) / 3.0});
}

static void texture_of_a_chessboard(void **state)
{
    (void)state;
    /* Rows and columns alternate. Each diagonal direction has one pair, of one level. */
    assert_answers(
        RAW, case_drawn("12|21"), {"glcm_Contrast", 0.5},
        {"glcm_Correlation", (-1 - 1 + 1 + 1) / 4.0},
        {"glcm_Autocorrelation", (2 + 2 + 1 + 4) / 4.0}, {"glcm_MCC", 0.5},
        {"glcm_JointEntropy", 0.5}, {"glcm_Imc1", -0.5}, {"glcm_Idn", (2 / 1.5 + 2) / 4},
        {"gldm_LargeDependenceEmphasis", 4}, {"glrlm_RunPercentage", (4 + 4 + 3 + 3) / 16.0},
        {"glrlm_LongRunEmphasis", (1 + 1 + 2 + 2) / 4.0}, {"glszm_ZonePercentage", 0.5},
        {"glszm_LargeAreaHighGrayLevelEmphasis", (4 + 16) / 2.0}, {"ngtdm_Coarseness", 0.75},
        {"ngtdm_Busyness", 4.0 / 3}, {"ngtdm_Strength", 0.75});
}

/* Rows with a blank one between them have pairs in one direction only. */
static void mcc_at_both_ends_of_the_spectrum(void **state)
{
    (void)state;
    assert_answers(RAW, case_drawn("11112222|........|1......."), {"glcm_MCC", 5.0 / 7});
    assert_answers(RAW, case_drawn("11212122|........|1......."), {"glcm_MCC", 3.0 / 7});
    /* Levels that never meet the others. */
    assert_answers(RAW, case_drawn("112212|......|778878"), {"glcm_MCC", 1});
    /* Independent neighbours. */
    assert_answers(RAW, case_drawn("11221|.....|1...."), {"glcm_MCC", 0}, {"glcm_Imc2", 0});
}

/* The rows 1 1 2 ... n n and 1 2 ... n put equal counts beside the diagonal and in its two corners.
 * That is a reflecting random walk, with the eigenvalues cos(k pi / n). They crowd at both ends,
 * which is the iteration's worst case. */
static test_case staircase(size_t levels)
{
    test_case sample = case_new(FOS_UINT16, levels + 2, 4);
    for (size_t x = 0; x < levels + 2; x++) {
        size_t level = x < 1 ? 1 : x > levels ? levels : x;
        case_set(&sample, x, 0, (double)level, true);
        case_set(&sample, x, 2, (double)level, x >= 1 && x <= levels);
    }
    return sample;
}

static void mcc_converges_up_to_the_limit_of_levels(void **state)
{
    (void)state;
    static const size_t levels[] = {3, 15, 16, 17, 300, 4096};
    for (size_t i = 0; i < FOS_COUNT(levels); i++)
        assert_answers(RAW, staircase(levels[i]), {"glcm_MCC", cos(M_PI / (double)levels[i])});
    assert_refused(RAW, staircase(4097), "4096 grey levels; raise bin_width");
}

static void a_flat_region_has_fixed_values(void **state)
{
    (void)state;
    assert_answers("{}", case_drawn("777|777|77."), {"firstorder_Skewness", 0},
                   {"firstorder_Kurtosis", 0}, {"firstorder_Entropy", 0}, {"glcm_Imc1", 0},
                   {"glcm_Imc2", 0}, {"glcm_Correlation", 1}, {"glcm_MCC", 1},
                   {"glszm_LargeAreaEmphasis", 64}, {"ngtdm_Coarseness", 1e6},
                   {"ngtdm_Contrast", 0}, {"ngtdm_Busyness", 0}, {"ngtdm_Strength", 0});
    assert_answers(RAW, case_drawn("00|00"), {"firstorder_Energy", 0}, {"glcm_JointEnergy", 1});
}

static void undefined_features_are_nan(void **state)
{
    (void)state;
    assert_answers(RAW, case_drawn("1..|...|..2"), {"glcm_Contrast", NAN}, {"glcm_MCC", NAN},
                   {"firstorder_RobustMeanAbsoluteDeviation", NAN}, {"glrlm_RunPercentage", 1},
                   {"ngtdm_Coarseness", 1e6});
    /* A knight's move apart, the two share no line. */
    assert_answers(RAW, case_drawn("1..|..2"), {"glrlm_RunPercentage", NAN},
                   {"glszm_ZonePercentage", 1});
}

static void regions_without_area_are_refused(void **state)
{
    (void)state;
    assert_refused("{}", case_drawn("..|.5"), "single pixel");
    assert_refused("{}", case_drawn("....|12.3"), "single row");
    assert_refused("{}", case_drawn(".1|.2"), "single column");
}

static test_case floats_with(double value, bool marked)
{
    test_case sample = case_new(FOS_FLOAT32, 4, 4);
    case_set(&sample, 0, 0, 1, true);
    case_set(&sample, 1, 1, 2, true);
    case_set(&sample, 3, 2, value, marked);
    return sample;
}

static void unusable_images_are_refused(void **state)
{
    (void)state;
    assert_refused("{}", case_drawn("00|00"), "blank");
    assert_refused("{}", floats_with(NAN, true), "x = 3, y = 2");
    assert_refused(RAW, floats_with(-INFINITY, true), "not a finite number");
    assert_refused("{}", floats_with(NAN, false), "normalize = false");
    assert_answers(RAW, floats_with(NAN, false), {"firstorder_Mean", 1.5});
    assert_refused(RAW, floats_with(3e38, true), "raise bin_width");
    assert_refused(RAW, floats_with(-3e38, true), "raise bin_width");

    test_case sample = case_drawn("12|34");
    sample.image.spacing[1] = 0;
    assert_refused("{}", sample, "spacing");
}

static void a_workspace_outlives_a_refusal(void **state)
{
    (void)state;
    extraction run = extraction_open(RAW);
    test_case bad = floats_with(3e38, true), tiny = case_drawn("..|.5"), good = case_drawn("13|31");
    assert_int_equal(extraction_run(&run, &bad), -1);
    assert_int_equal(extraction_run(&run, &tiny), FOS_ABSENT);
    assert_succeeds(extraction_run(&run, &good), run.error);
    assert_agree("the mean", feature(&run, "firstorder_Mean"), 2, 0, 0);
    case_free(&bad);
    case_free(&tiny);
    case_free(&good);
    extraction_close(&run);
}

TEST_MAIN(cmocka_unit_test(a_workspace_outlives_a_refusal),
          cmocka_unit_test(shape_follows_the_mesh), cmocka_unit_test(spacing_scales_each_axis),
          cmocka_unit_test(first_order_statistics_of_four_values),
          cmocka_unit_test(normalisation_covers_the_whole_image),
          cmocka_unit_test(bins_start_at_a_multiple_of_their_width),
          cmocka_unit_test(texture_of_a_chessboard),
          cmocka_unit_test(mcc_at_both_ends_of_the_spectrum),
          cmocka_unit_test(mcc_converges_up_to_the_limit_of_levels),
          cmocka_unit_test(a_flat_region_has_fixed_values),
          cmocka_unit_test(undefined_features_are_nan),
          cmocka_unit_test(regions_without_area_are_refused),
          cmocka_unit_test(unusable_images_are_refused))
