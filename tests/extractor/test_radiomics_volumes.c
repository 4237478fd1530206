/* PyRadiomics' features in 3D: against the plain twin, and on solids whose measures are known. */
#include "plain.h"

#include <math.h>
#include <stdio.h>

#define RAW "'normalize': false, 'bin_width': 1, 'shift': 0"

static void compare_with_twin(const char *more, plain_settings settings, size_t first_seed,
                              size_t count)
{
    char params[300];
    snprintf(params, sizeof params, "{'normalize': %s, 'bin_width': %g %s}",
             settings.normalize ? "true" : "false", settings.bin_width, more);
    settings.scale = 100;
    settings.shift = 300;
    extraction run = extraction_open_3d(params);
    assert_int_equal(run.names.count, VOLUME_FEATURES);
    for (size_t seed = first_seed; seed < first_seed + count; seed++) {
        test_case sample = case_random_volume(seed, 6);
        assert_succeeds(extraction_run(&run, &sample), run.error);
        plain_features plain;
        plain_extract(&sample, settings, &plain);
        assert_int_equal(plain.count, VOLUME_FEATURES - 4);
        for (size_t i = 0; i < plain.count; i++) {
            char what[100];
            snprintf(what, sizeof what, "%s of case %zu", plain.items[i].name, seed);
            assert_agree(what, feature(&run, plain.items[i].name), plain.items[i].value, 1e-8,
                         1e-7);
        }
        case_free(&sample);
    }
    extraction_close(&run);
}

static void features_match_the_twin(void **state)
{
    (void)state;
    compare_with_twin("", (plain_settings){.normalize = true, .bin_width = 40}, 0, 84);
    compare_with_twin("", (plain_settings){.bin_width = 100}, 100, 36);
    /* Case 202 has so few voxels for its levels that its pairs are sorted. */
    compare_with_twin("", (plain_settings){.bin_width = 3}, 202, 1);
}

static void neighbourhoods_match_the_twin(void **state)
{
    (void)state;
    for (size_t axis = 0; axis < 3; axis++) {
        char more[100];
        snprintf(more, sizeof more, ", 'force_2d': true, 'force_2d_axis': '%c'", "xyz"[axis]);
        plain_settings settings = {.bin_width = 50};
        settings.force_2d[axis] = true;
        compare_with_twin(more, settings, 300 + 12 * axis, 12);
    }
    compare_with_twin(", 'distances': [2], 'gldm_alpha': 2",
                      (plain_settings){.bin_width = 30, .distance = 2, .alpha = 2}, 400, 12);
    compare_with_twin(", 'weighting': 'euclidean'",
                      (plain_settings){.bin_width = 30, .merged = true}, 500, 24);
}

static test_case ball(size_t side, double radius)
{
    test_case sample = case_new_volume(FOS_UINT8, side, side, side);
    double centre = (double)side / 2;
    for (size_t z = 0; z < side; z++)
        for (size_t y = 0; y < side; y++)
            for (size_t x = 0; x < side; x++)
                case_set(&sample, x, z * side + y, (double)(x % 4),
                         hypot(hypot((double)x - centre, (double)y - centre), (double)z - centre) <
                             radius);
    return sample;
}

static void the_mesh_of_simple_solids(void **state)
{
    (void)state;
    /* A cube of side 2, less a prism along each edge and more at each corner. */
    assert_answers("{" RAW "}", case_drawn("11|11/11|11"), {"shape_MeshVolume", 17.0 / 3},
                   {"shape_SurfaceArea", 6 + 6 * M_SQRT2 + sqrt(3)},
                   {"shape_Maximum3DDiameter", sqrt(6)}, {"shape_Flatness", 1});
    /* Two octahedra with the half-axes 1, 1.5 and 2. */
    test_case apart = case_drawn("1..|.../...|..1");
    for (int axis = 0; axis < 3; axis++)
        apart.image.spacing[axis] = 2 + axis;
    assert_answers("{" RAW "}", apart, {"shape_MeshVolume", 2 * 4.0 / 3 * 3},
                   {"shape_SurfaceArea", 2 * 4 * sqrt(1.5 * 1.5 + 3 * 3 + 2 * 2)},
                   {"shape_LeastAxisLength", 0});
    assert_near("{" RAW "}", ball(44, 20), 1e-2, {"shape_MeshVolume", 4 * M_PI * 8000 / 3},
                {"shape_MajorAxisLength", 4 * 20 / sqrt(5)});
}

/* More links and pairs than one batch holds. */
static void a_large_region_of_stripes(void **state)
{
    (void)state;
    test_case sample = case_new_volume(FOS_INT16, 41, 40, 40);
    for (size_t row = 0; row < 1600; row++)
        for (size_t x = 0; x < 40; x++)
            case_set(&sample, x, row, x % 2 ? -7 : -9, true);
    /* Nine of the 13 directions cross the stripes. */
    assert_answers("{" RAW "}", sample, {"glcm_Contrast", 4 * 9 / 13.0},
                   {"glszm_LargeAreaEmphasis", 1600.0 * 1600}, {"firstorder_Median", -8},
                   {"glrlm_RunPercentage", (9 + 2 / 40.0 + 2 * 79 / 1600.0) / 13});
}

static void bins_by_count_span_the_region(void **state)
{
    (void)state;
    const char *params = "{'normalize': false, 'bin_count': 4}";
    assert_answers(params, case_drawn("13|59"),
                   {"gldm_HighGrayLevelEmphasis", (1 + 4 + 9 + 16) / 4.0});
    assert_answers("{'normalize': false, 'bin_count': 32}", case_drawn("77|77"),
                   {"glcm_JointAverage", 17});
}

static void resegmentation_spares_the_shape(void **state)
{
    (void)state;
    const char *picture = "12|34/56|79";
    assert_answers("{" RAW ", 'resegment': [2, 7]}", case_drawn(picture), {"firstorder_Mean", 4.5},
                   {"shape_VoxelVolume", 8});
    assert_answers("{" RAW ", 'resegment': [5], 'resegment_shape': true}", case_drawn(picture),
                   {"firstorder_Minimum", 5}, {"shape_VoxelVolume", 4});
    assert_answers("{" RAW ", 'resegment': [0.3, 0.7], 'resegment_mode': 'relative'}",
                   case_drawn(picture), {"firstorder_Minimum", 3}, {"firstorder_Maximum", 6});
    /* The mean is 4.625, and the deviation 2.496. */
    assert_answers("{" RAW ", 'resegment': [-1, 1], 'resegment_mode': 'sigma'}",
                   case_drawn(picture), {"firstorder_Minimum", 3}, {"firstorder_Maximum", 7});
    /* Without the 9 they are 4 and 2. */
    assert_answers("{" RAW ", 'resegment': [0, 8], 'resegment_outliers': 1.2}", case_drawn(picture),
                   {"firstorder_Minimum", 2}, {"firstorder_Maximum", 6});
    assert_refused("{" RAW ", 'resegment': [20]}", case_drawn(picture), "run from 1 to 9");
    assert_refused("{" RAW ", 'resegment': [8]}", case_drawn(picture), "after resegmentation");
}

/* A stripped brain of 900 and 1100 in equal parts, around a region of 1100. */
static test_case stripped_brain(size_t side, double background)
{
    test_case sample = case_new_volume(FOS_FLOAT32, side, side, 2);
    double centre = (double)side / 2 - 0.5;
    for (size_t row = 0; row < 2 * side; row++)
        for (size_t x = 0; x < side; x++) {
            double radius = hypot((double)x - centre, (double)(row % side) - centre);
            case_set(&sample, x, row,
                     radius > 65   ? background
                     : row >= side ? 1100
                                   : 900,
                     radius < 9 && row >= side);
        }
    return sample;
}

static void normalising_over_the_brain_ignores_the_background(void **state)
{
    (void)state;
    for (size_t side = 160; side <= 240; side += 80) {
        assert_near("{'normalize_over': 'brain'}", stripped_brain(side, 0), 1e-4,
                    {"firstorder_Mean", 100});
        assert_near("{'normalize_over': 'nonzero'}", stripped_brain(side, 0), 1e-4,
                    {"firstorder_Mean", 100});
    }
    assert_near("{'normalize_over': 'nonzero'}", stripped_brain(160, NAN), 1e-4,
                {"firstorder_Mean", 100});
    assert_answers("{'normalize_over': 'nonzero', 'normalize_clip': 0.5}", stripped_brain(160, 0),
                   {"firstorder_Mean", 50});
}

/* At a distance from the axis of a head whose planes are a face, then brain of 900, then of 1100.
 */
static double head_tissue(double radius, size_t x, size_t level)
{
    if (radius > 69)
        return radius > 80 ? 0 : radius > 75 ? 1600 : 100;
    return level == 0 ? (x / 3 % 2 ? 2000 : 800) : level == 1 ? 900 : 1100;
}

/* The planes are 6 mm apart, along the stored axis `across`. */
static test_case head_with_face(int across)
{
    size_t size[3] = {180, 180, 180};
    size[across] = 3;
    test_case sample = case_new_volume(FOS_FLOAT32, size[0], size[1], size[2]);
    sample.image.spacing[across] = 6;
    for (size_t row = 0; row < size[1] * size[2]; row++)
        for (size_t x = 0; x < size[0]; x++) {
            const size_t at[3] = {x, row % size[1], row / size[1]};
            size_t u = at[(across + 1) % 3], v = at[(across + 2) % 3];
            double radius = hypot((double)u - 89.5, (double)v - 89.5);
            case_set(&sample, x, row, head_tissue(radius, u, at[across]),
                     radius < 9 && at[across] == 2);
        }
    return sample;
}

static void normalising_over_the_brain_leaves_out_the_face(void **state)
{
    (void)state;
    for (int across = 0; across < 3; across++)
        assert_near("{'normalize_over': 'brain'}", head_with_face(across), 2e-2,
                    {"firstorder_Mean", 100});
}

static void a_stripped_brain_keeps_its_dark_rim(void **state)
{
    (void)state;
    test_case sample = stripped_brain(160, 0);
    for (size_t x = 70; x < 90; x++)
        case_set(&sample, x, 14, 50, false);
    extraction brain = extraction_open_3d("{'normalize_over': 'brain'}");
    extraction nonzero = extraction_open_3d("{'normalize_over': 'nonzero'}");
    assert_int_equal(extraction_run(&brain, &sample), 0);
    assert_int_equal(extraction_run(&nonzero, &sample), 0);
    assert_true(feature(&brain, "firstorder_Mean") == feature(&nonzero, "firstorder_Mean"));
    extraction_close(&brain);
    extraction_close(&nonzero);
    case_free(&sample);
}

static void a_slice_of_a_volume_has_a_2d_shape(void **state)
{
    (void)state;
    const char *params = "{'features': ['shape2D'], 'force_2d': true, 'force_2d_axis': 'y'}";
    test_case sample = case_drawn("...|111/...|111");
    sample.image.spacing[0] = 3;
    sample.image.spacing[2] = 4;
    assert_answers(params, sample, {"shape2D_MeshSurface", 66},
                   {"shape2D_MaximumDiameter", hypot(6, 8)});
    assert_refused(params, case_drawn("11|11/11|11"), "spans 2 along y");
}

static void unusable_volumes_are_refused(void **state)
{
    (void)state;
    test_case sample = case_new_volume(FOS_FLOAT64, 4, 4, 4);
    case_set(&sample, 1, 1, 5, true);
    case_set(&sample, 2, 3 * 4 + 1, NAN, true);
    assert_refused("{'normalize_over': 'nonzero'}", sample, "voxel at x = 2, y = 1, z = 3");
    assert_refused("{}", case_drawn("1.|../2.|.."), "single column");
    assert_refused("{'min_dimensions': 3}", case_drawn("12|34/..|.."), "single slice");
    assert_refused("{'min_size': 5}", case_drawn("12|34/..|.."), "has 4 pixels");
    assert_refused("{'bin_width': 0.001}", case_drawn("12|34/56|78"), "4096 grey levels");
}

TEST_MAIN(cmocka_unit_test(features_match_the_twin),
          cmocka_unit_test(neighbourhoods_match_the_twin),
          cmocka_unit_test(the_mesh_of_simple_solids), cmocka_unit_test(a_large_region_of_stripes),
          cmocka_unit_test(bins_by_count_span_the_region),
          cmocka_unit_test(resegmentation_spares_the_shape),
          cmocka_unit_test(normalising_over_the_brain_ignores_the_background),
          cmocka_unit_test(normalising_over_the_brain_leaves_out_the_face),
          cmocka_unit_test(a_stripped_brain_keeps_its_dark_rim),
          cmocka_unit_test(a_slice_of_a_volume_has_a_2d_shape),
          cmocka_unit_test(unusable_volumes_are_refused))
