/* Resampling and derived images: on fields whose answers are known, and against what PyRadiomics
 * 3.0.1 gave, with SimpleITK 2.6 and PyWavelets 1.9, for a field that is not smooth. */
#include "cases.h"

#include <math.h>
#include <stdio.h>

#define RAW "'normalize': false, 'bin_count': 8, 'families': ['shape', 'firstorder']"

typedef double field(double x, double y, double z);

/* The region is a cube of `side` voxels from the corner (first, first, first). */
static test_case volume_of(field *value, fos_pixel type, size_t size, size_t first, size_t side)
{
    test_case sample = case_new_volume(type, size + 1, size, size);
    for (size_t z = 0; z < size; z++)
        for (size_t y = 0; y < size; y++)
            for (size_t x = 0; x <= size; x++)
                case_set(&sample, x, z * size + y, value((double)x, (double)y, (double)z),
                         x - first < side && y - first < side && z - first < side);
    return sample;
}

static double ramp(double x, double y, double z)
{
    return x + 10 * y + 100 * z;
}

static double bowl(double x, double y, double z)
{
    return pow(x - 20, 2) + 2 * pow(y - 20, 2) + 3 * pow(z - 20, 2);
}

static double rough(double x, double y, double z)
{
    return fmod(7 * x * x + 13 * y * z + 29 * x * y + 5 * z, 101) - 20;
}

static void resampling_aligns_corners_or_centres(void **state)
{
    (void)state;
    /* The new centres are at 18.5 and 20.5. */
    assert_answers("{" RAW ", 'resample': [2], 'interpolator': 'linear'}",
                   volume_of(ramp, FOS_FLOAT64, 40, 18, 4), {"shape_VoxelVolume", 64},
                   {"firstorder_Minimum", 18.5 * 111}, {"firstorder_Maximum", 20.5 * 111});
    /* A spline follows a parabola, and an image of integers loses the fractions. */
    assert_near("{" RAW ", 'resample': [2]}", volume_of(bowl, FOS_FLOAT64, 40, 18, 4), 1e-8,
                {"firstorder_Minimum", 1.5}, {"firstorder_Maximum", 13.5});
    assert_answers("{" RAW ", 'resample': [2]}", volume_of(bowl, FOS_INT16, 40, 18, 4),
                   {"firstorder_Minimum", 1}, {"firstorder_Maximum", 13});
    test_case wide = volume_of(bowl, FOS_FLOAT64, 40, 18, 4);
    wide.image.integers = true;
    assert_answers("{" RAW ", 'resample': [2]}", wide, {"firstorder_Minimum", 1},
                   {"firstorder_Maximum", 13});
    /* Those that fall on old centres keep their values. */
    double kept = 0;
    for (int z = 4; z < 8; z++)
        kept += rough(4, 4, z) + rough(4, 7, z) + rough(7, 4, z) + rough(7, 7, z);
    assert_answers("{" RAW ", 'resample': [3, 3, 0]}", volume_of(rough, FOS_INT16, 12, 4, 4),
                   {"firstorder_Mean", kept / 16});
    /* 41 voxels become 21 that are centred on even places, and 40 become 20 between two. */
    assert_answers("{" RAW ", 'resample': [2], 'interpolator': 'linear', 'convention': 'ibsi'}",
                   volume_of(ramp, FOS_FLOAT64, 40, 18, 4), {"morph_vol_approx", 64},
                   {"stat_min", 18 + 18.5 * 110}, {"stat_max", 20 + 20.5 * 110});
}

static void resampling_has_limits(void **state)
{
    (void)state;
    assert_refused("{'resample': [0.001]}", volume_of(ramp, FOS_INT16, 8, 2, 4), "raise resample");
    assert_refused("{'resample': [2, 2]}", volume_of(ramp, FOS_INT16, 8, 2, 4), "needs 3");
    assert_refused("{'resample': [50]}", volume_of(ramp, FOS_INT16, 8, 2, 4), "after resampling");
}

static void filters_of_smooth_fields(void **state)
{
    (void)state;
    test_case sample = volume_of(bowl, FOS_FLOAT64, 40, 19, 3);
    sample.image.spacing[2] = 2;
    assert_near("{" RAW ", 'images': ['log'], 'sigma': [1.5, 1, 100.0, 0.01]}", sample, 1e-4,
                {"log-sigma-1-5-mm-3D_firstorder_Mean", 2.25 * (2 + 4 + 1.5)},
                {"log-sigma-1-mm-3D_firstorder_Mean", 2 + 4 + 1.5},
                {"log-sigma-100-0-mm-3D_firstorder_Mean", NAN},
                {"log-sigma-0-01-mm-3D_firstorder_Mean", NAN});
    /* Haar halves a difference and doubles a sum, both over sqrt(2). */
    assert_near("{" RAW ", 'images': ['wavelet', 'gradient'], 'wavelet': 'haar'}",
                volume_of(ramp, FOS_INT16, 8, 2, 4), 1e-7,
                {"wavelet-HLL_firstorder_Mean", -M_SQRT2},
                {"wavelet-LLH_firstorder_Mean", -100 * M_SQRT2}, {"wavelet-LHH_firstorder_Mean", 0},
                {"wavelet-LLL_firstorder_Mean", 4 * 111 * 2 * M_SQRT2},
                {"gradient_firstorder_Mean", sqrt(10101)});
    assert_answers("{" RAW ", 'images': ['square', 'squareroot', 'logarithm', 'exponential']}",
                   case_drawn("49|94"), {"square_firstorder_Minimum", 16.0 / 9},
                   {"squareroot_firstorder_Minimum", 6},
                   {"logarithm_firstorder_Minimum", 9 * log(5) / log(10)},
                   {"exponential_firstorder_Minimum", pow(9, 4.0 / 9)});
}

static test_case rough_case(fos_pixel type)
{
    test_case sample = volume_of(rough, type, 9, 0, 6);
    for (int axis = 0; axis < 3; axis++)
        sample.image.spacing[axis] = 0.75 + 0.5 * axis;
    return sample;
}

/* The region touches the image's edge, and each filter has its own rule for what lies beyond. */
static void filters_match_pyradiomics(void **state)
{
    (void)state;
    assert_near("{" RAW ", 'images': ['log', 'wavelet', 'gradient'], 'sigma': [2.0]}",
                rough_case(FOS_INT16), 1e-10,
                {"log-sigma-2-0-mm-3D_firstorder_Variance", 18.48860291274},
                {"wavelet-HLH_firstorder_Variance", 953.4933877836},
                {"wavelet-LLL_firstorder_Variance", 1065.56043648},
                {"gradient_firstorder_Variance", 193.4990517667});
    assert_near("{" RAW ", 'images': ['wavelet']}", rough_case(FOS_FLOAT32), 1e-10,
                {"wavelet-LHH_firstorder_Variance", 1288.843416881});
    assert_near("{" RAW ", 'images': ['wavelet'], 'wavelet': 'bior2.2',"
                "'wavelet_levels': 2, 'force_2d': true}",
                rough_case(FOS_INT16), 1e-10, {"wavelet-LH_firstorder_Variance", 1031.788338367},
                {"wavelet2-HL_firstorder_Variance", 1079.509505549},
                {"wavelet2-LL_firstorder_Variance", 7666.77661867});
    assert_near("{" RAW ", 'images': ['wavelet'], 'crop': true, 'padding': 1}",
                rough_case(FOS_INT16), 1e-10, {"wavelet-HHL_firstorder_Variance", 712.9462032099});
}

/* With scikit-image 0.26, SciPy 1.14 and trimesh 5.2. */
static void local_binary_patterns_match_pyradiomics(void **state)
{
    (void)state;
    assert_near("{" RAW ", 'images': ['lbp2d', 'lbp3d']}", rough_case(FOS_INT16), 1e-10,
                {"lbp-2D_firstorder_Variance", 12.7899305556},
                {"lbp-3D-m1_firstorder_Variance", 62.9180575242},
                {"lbp-3D-m2_firstorder_Variance", 45.6653255963},
                {"lbp-3D-k_firstorder_Variance", 1.48433872887});
    assert_near("{" RAW ", 'images': ['lbp2d'], 'lbp2d_method': 'default', 'lbp2d_samples': 9,"
                "'lbp2d_radius': 1.5, 'force_2d_axis': 'y'}",
                rough_case(FOS_INT16), 1e-10, {"lbp-2D_firstorder_Variance", 47526.7052255});
    assert_near("{" RAW ", 'images': ['lbp2d'], 'lbp2d_method': 'ror', 'lbp2d_samples': 12,"
                "'lbp2d_radius': 2, 'force_2d_axis': 'x'}",
                rough_case(FOS_FLOAT64), 1e-10, {"lbp-2D_firstorder_Variance", 1960113.95988});
    assert_near("{" RAW ", 'images': ['lbp2d'], 'lbp2d_method': 'var'}", rough_case(FOS_INT16),
                1e-10, {"lbp-2D_firstorder_Variance", 46073.3562886});
    assert_near("{" RAW ", 'images': ['lbp3d'], 'lbp3d_levels': 4, 'lbp3d_radius': 1.5,"
                "'lbp3d_subdivisions': 2}",
                rough_case(FOS_INT16), 1e-10, {"lbp-3D-m3_firstorder_Variance", 2125.9517892},
                {"lbp-3D-m4_firstorder_Variance", 1225.6025865},
                {"lbp-3D-k_firstorder_Variance", 2.57756610079});
}

static double level(double x, double y, double z)
{
    return 0.3 + 0 * (x + y + z);
}

/* All 42 samples equal the centre, however the spline rounds. */
static void local_binary_patterns_of_a_flat_field(void **state)
{
    (void)state;
    assert_near("{" RAW ", 'images': ['lbp3d']}", volume_of(level, FOS_FLOAT64, 8, 2, 4), 1e-10,
                {"lbp-3D-m1_firstorder_Minimum", pow(42, 1.5) / (4 * M_PI)},
                {"lbp-3D-k_firstorder_Maximum", -3});
}

static void interpolators_match_pyradiomics(void **state)
{
    (void)state;
    static const answer variances[] = {
        {"nearest", 943.68917092},  {"linear", 258.73184423},  {"bspline", 532.11605725},
        {"gaussian", 59.024816623}, {"hamming", 630.1465478},  {"cosine", 665.32905093},
        {"welch", 674.98889261},    {"lanczos", 649.74661009}, {"blackman", 581.45649118}};
    for (size_t i = 0; i < FOS_COUNT(variances); i++) {
        char params[200];
        snprintf(params, sizeof params, "{" RAW ", 'resample': [1.1], 'interpolator': '%s'}",
                 variances[i].name);
        assert_near(params, rough_case(FOS_FLOAT64), 1e-8,
                    {"firstorder_Variance", variances[i].value});
    }
}

static void a_gap_beside_the_region_is_refused_where_it_spreads(void **state)
{
    (void)state;
    test_case sample = volume_of(ramp, FOS_FLOAT32, 8, 2, 4);
    case_set(&sample, 1, 3 * 8 + 3, NAN, false);
    assert_refused("{" RAW ", 'images': ['original', 'wavelet']}", sample,
                   "in the image wavelet-LLH: some of the region's intensities are not finite");
}

TEST_MAIN(cmocka_unit_test(resampling_aligns_corners_or_centres),
          cmocka_unit_test(resampling_has_limits), cmocka_unit_test(filters_of_smooth_fields),
          cmocka_unit_test(filters_match_pyradiomics),
          cmocka_unit_test(local_binary_patterns_match_pyradiomics),
          cmocka_unit_test(local_binary_patterns_of_a_flat_field),
          cmocka_unit_test(interpolators_match_pyradiomics),
          cmocka_unit_test(a_gap_beside_the_region_is_refused_where_it_spreads))
