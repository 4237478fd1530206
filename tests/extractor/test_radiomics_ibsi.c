/* The IBSI convention: its digital phantom, and plain twins of what PyRadiomics does not have. */
#include "cases.h"

#include <foschia/reader.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IBSI "'convention': 'ibsi', 'normalize': false"

static size_t column_named(const fos_sheet *sheet, const char *name)
{
    size_t column = 0;
    while (strcmp(fos_sheet_name(sheet, column), name) != 0)
        assert_true(++column < fos_sheet_columns(sheet));
    return column;
}

static void the_digital_phantom_matches_every_reference_value(void **state)
{
    (void)state;
    fos_error error;
    fos_sheet *reference =
        fos_read_sheet(test_registry(), test_data("data/ibsi/reference.csv"), &error);
    assert_succeeds(!reference, error);
    test_case phantom = {0};
    assert_succeeds(fos_read_image(test_registry(), test_data("data/ibsi/phantom.nii.gz"),
                                   &phantom.image, &error) ||
                        fos_read_mask(test_registry(), test_data("data/ibsi/mask.nii.gz"),
                                      &phantom.mask, &error),
                    error);
    extraction run = extraction_open_3d("{" IBSI ", 'bin_width': 1}");
    assert_succeeds(extraction_run(&run, &phantom), run.error);
    assert_int_equal(run.names.count, 482);
    assert_int_equal(fos_sheet_rows(reference), 482);
    size_t tag = column_named(reference, "tag"), value = column_named(reference, "value");
    size_t tolerance = column_named(reference, "test_tolerance");
    for (size_t row = 0; row < run.names.count; row++) {
        assert_string_equal(run.names.items[row], fos_sheet_cell(reference, row, tag));
        assert_agree(run.names.items[row], run.values[row],
                     strtod(fos_sheet_cell(reference, row, value), NULL), 0,
                     strtod(fos_sheet_cell(reference, row, tolerance), NULL));
    }
    extraction_close(&run);
    case_free(&phantom);
    fos_sheet_free(reference);
}

typedef struct voxel {
    long at[3];
    double value;
    bool marked;
} voxel;

static voxel voxel_at(const test_case *sample, size_t i)
{
    const size_t *size = sample->image.size;
    size_t x = i % size[0], row = i / size[0];
    return (voxel){{(long)x, (long)(row % size[1]), (long)(row / size[1])},
                   case_value(sample, x, row),
                   case_marks(sample, x, row)};
}

/* The caller frees them. */
static voxel *list_voxels(const test_case *sample)
{
    voxel *all = calloc(fos_image_pixels(&sample->image), sizeof *all);
    assert_non_null(all);
    for (size_t i = 0; i < fos_image_pixels(&sample->image); i++)
        all[i] = voxel_at(sample, i);
    return all;
}

static double distance(const test_case *sample, const voxel *a, const voxel *b)
{
    double squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        double gap = (double)(a->at[axis] - b->at[axis]) * sample->image.spacing[axis];
        squares += gap * gap;
    }
    return sqrt(squares);
}

static void assert_autocorrelation(const extraction *run, const test_case *sample, const voxel *all)
{
    const voxel *end = all + fos_image_pixels(&sample->image);
    double n = 0, sum = 0, spread = 0, weights = 0, products = 0, differences = 0;
    for (const voxel *a = all; a < end; a++) {
        n += a->marked;
        sum += a->marked * a->value;
    }
    for (const voxel *a = all; a < end; a++) {
        spread += a->marked * pow(a->value - sum / n, 2);
        for (const voxel *b = all; a->marked && b < a; b++) {
            double w = b->marked / distance(sample, a, b);
            weights += w;
            products += w * (a->value - sum / n) * (b->value - sum / n);
            differences += w * (a->value - b->value) * (a->value - b->value);
        }
    }
    assert_agree("Moran's I", feature(run, "morph_moran_i"), n * products / (weights * spread),
                 1e-9, 1e-12);
    assert_agree("Geary's C", feature(run, "morph_geary_c"),
                 (n - 1) * differences / (2 * weights * spread), 1e-9, 1e-12);
}

static void assert_peaks(const extraction *run, const test_case *sample, const voxel *all)
{
    const voxel *end = all + fos_image_pixels(&sample->image);
    double radius = cbrt(750 / M_PI), local = 0, global = 0, brightest = feature(run, "stat_max");
    for (const voxel *a = all; a < end; a++) {
        if (!a->marked)
            continue;
        double sum = 0, count = 0;
        for (const voxel *b = all; b < end; b++)
            if (distance(sample, a, b) <= radius) {
                sum += b->value;
                count++;
            }
        global = fmax(global, sum / count);
        local = a->value == brightest ? fmax(local, sum / count) : local;
    }
    assert_agree("the local peak", feature(run, "loc_peak_loc"), local, 1e-12, 0);
    assert_agree("the global peak", feature(run, "loc_peak_glob"), global, 1e-12, 0);
}

static void sums_over_pairs_match_their_definitions(void **state)
{
    (void)state;
    extraction run = extraction_open_3d("{" IBSI ", 'features': ['morph', 'loc', 'stat']}");
    for (size_t seed = 0; seed < 29; seed++) {
        test_case sample = case_random_volume(seed, 7);
        assert_succeeds(extraction_run(&run, &sample), run.error);
        voxel *all = list_voxels(&sample);
        assert_autocorrelation(&run, &sample, all);
        assert_peaks(&run, &sample, all);
        free(all);
        case_free(&sample);
    }
    extraction_close(&run);
}

/* A mirror image with its axes rotated. */
static test_case turned(const test_case *sample)
{
    const size_t *size = sample->image.size;
    test_case copy = case_new_volume(sample->image.type, size[1], size[2], size[0]);
    for (size_t i = 0; i < fos_image_pixels(&sample->image); i++) {
        voxel v = voxel_at(sample, i);
        case_set(&copy, size[1] - 1 - (size_t)v.at[1], (size_t)v.at[0] * size[2] + (size_t)v.at[2],
                 v.value, v.marked);
    }
    for (int axis = 0; axis < 3; axis++)
        copy.image.spacing[axis] = sample->image.spacing[(axis + 1) % 3];
    return copy;
}

/* A mesh with holes, or a hull that depends on the order of its points, would fail this. */
static void turning_a_volume_changes_nothing_in_3d(void **state)
{
    (void)state;
    const char *params = "{" IBSI ", 'bin_count': 6, 'aggregations': ['3D']}";
    extraction first = extraction_open_3d(params), second = extraction_open_3d(params);
    assert_int_equal(first.names.count, 169 + 25 + 16);
    for (size_t seed = 0; seed < 60; seed++) {
        test_case sample = case_random_volume(seed, 9), copy = turned(&sample);
        assert_succeeds(extraction_run(&first, &sample), first.error);
        assert_succeeds(extraction_run(&second, &copy), second.error);
        for (size_t i = 0; i < first.names.count; i++)
            assert_agree(first.names.items[i], second.values[i], first.values[i], 1e-8, 1e-8);
        assert_true(feature(&first, "morph_vol_dens_conv_hull") <= 1 + 1e-12);
        case_free(&sample);
        case_free(&copy);
    }
    extraction_close(&first);
    extraction_close(&second);
}

static void the_hull_spans_hollows(void **state)
{
    (void)state;
    const char *params = "{" IBSI "}";
    assert_answers(params, case_drawn("11|11/11|11"), {"morph_vol_dens_conv_hull", 1},
                   {"morph_area_dens_conv_hull", 1}, {"morph_vol_dens_aabb", 17.0 / 24},
                   {"morph_pca_maj_axis", 4 * sqrt(2.0 / 7)}, {"morph_moran_i", NAN},
                   {"morph_area_dens_aee", (6 + 6 * M_SQRT2 + sqrt(3)) / (4 * M_PI * 8 / 7)});
    /* Eight octahedra, in the hull of a block of 3 by 3 by 3. */
    assert_answers(params, case_drawn("1.1|...|1.1/...|...|.../1.1|...|1.1"),
                   {"morph_vol_dens_conv_hull", 8.0 / 6 / (8 + 12 + 3 + 1.0 / 6)},
                   {"morph_area_dens_conv_hull", 8 * sqrt(3) / (24 + 12 * M_SQRT2 + sqrt(3))});
}

static test_case slice_of(const test_case *sample, size_t z)
{
    const size_t *size = sample->image.size;
    test_case slice = case_new(sample->image.type, size[0], size[1]);
    for (size_t y = 0; y < size[1]; y++)
        for (size_t x = 0; x < size[0]; x++)
            case_set(&slice, x, y, case_value(sample, x, z * size[1] + y),
                     case_marks(sample, x, z * size[1] + y));
    return slice;
}

static void texture_by_slice_is_the_mean_of_the_slices(void **state)
{
    (void)state;
    /* The floor gives every slice the same levels. Idn would still see its own highest one. */
    const char *params =
        "{" IBSI ", 'bin_width': 60, 'resegment': [0], 'aggregations': ['2D'],"
        "'features': ['cm_contrast', 'cm_joint_entr', 'rlm', 'szm', 'dzm', 'ngt', 'ngl']}";
    extraction volume = extraction_open_3d(params), plane = extraction_open(params);
    for (size_t seed = 3; seed < 40; seed += 4) {
        test_case sample = case_random_volume(seed, 9);
        size_t depth = sample.image.size[2];
        double means[MOST_FEATURES] = {0};
        for (size_t z = 0; z < depth; z++) {
            test_case slice = slice_of(&sample, z);
            assert_succeeds(extraction_run(&plane, &slice), plane.error);
            for (size_t i = 0; i < plane.names.count; i++)
                means[i] += plane.values[i] / (double)depth;
            case_free(&slice);
        }
        assert_succeeds(extraction_run(&volume, &sample), volume.error);
        for (size_t i = 0; i < plane.names.count; i++)
            assert_agree(plane.names.items[i], feature(&volume, plane.names.items[i]), means[i],
                         1e-10, 1e-12);
        case_free(&sample);
    }
    extraction_close(&volume);
    extraction_close(&plane);
}

static void distances_lead_out_of_the_region_before_resegmentation(void **state)
{
    (void)state;
    /* Shells of the levels 1 to 4, at those depths. */
    for (int floor = 1; floor <= 3; floor += 2) {
        test_case onion = case_new_volume(FOS_UINT8, 8, 7, 7);
        for (int i = 0; i < 343; i++) {
            int out = (int)fmax(fmax(abs(i % 7 - 3), abs(i / 7 % 7 - 3)), abs(i / 49 - 3));
            case_set(&onion, (size_t)i % 7, (size_t)i / 7, 4 - out, true);
        }
        char params[200];
        snprintf(params, sizeof params, "{" IBSI ", 'bin_width': 1, 'resegment': [%d]}", floor);
        assert_answers(
            params, onion, {"dzm_lde_3D", floor == 1 ? 30.0 / 4 : 25.0 / 2},
            {"dzm_lde_2_5D", floor == 1 ? (7 + 5 * 4 + 3 * 9 + 16) / 16.0 : (3 * 9 + 16) / 4.0},
            {"morph_vol_approx", 343}, {"morph_com", 0}, {"ih_max", 5 - floor});
    }
}

static void histograms_of_ten_values(void **state)
{
    (void)state;
    const char *picture = "11122|23359";
    assert_answers("{" IBSI ", 'bin_width': 1}", case_drawn(picture), {"ih_mode", 2},
                   {"ih_min_grad", -1.5}, {"ih_min_grad_g", 3}, {"ih_max_grad", 1},
                   {"ih_max_grad_g", 9}, {"ivh_v10", 0.7}, {"ivh_v90", 0.1}, {"ivh_i10", 6},
                   {"ivh_i90", 2}, {"stat_medad", 1.5}, {"stat_energy", 139});
    /* Bins start at the floor, and the volume histogram spans the whole range. */
    assert_answers("{" IBSI ", 'bin_width': 4, 'resegment': [-6, 24], 'ivh_bin_width': 2}",
                   case_drawn(picture), {"ih_min", 2}, {"ih_max", 4}, {"ivh_v10", 1},
                   {"ivh_v90", 0}, {"ivh_i10", 7});
    assert_answers("{" IBSI ", 'bin_count': 4, 'ivh_bin_count': 4}", case_drawn(picture),
                   {"ih_mean", (6 + 2 * 2 + 3 + 4) / 10.0}, {"ivh_v10", 0.4}, {"ivh_i10", 4});
}

static void a_voxel_without_neighbours_has_no_tone_difference(void **state)
{
    (void)state;
    assert_answers("{" IBSI ", 'bin_width': 1}", case_drawn("12.9|21.."),
                   {"ngt_coarseness_2D", 0.75});
    assert_answers("{" IBSI ", 'bin_width': 1}", case_drawn("12|21/..|../9.|.."),
                   {"ngt_coarseness_2D", 0.75}, {"ngt_coarseness_3D", 0.75});
}

TEST_MAIN(cmocka_unit_test(the_digital_phantom_matches_every_reference_value),
          cmocka_unit_test(sums_over_pairs_match_their_definitions),
          cmocka_unit_test(turning_a_volume_changes_nothing_in_3d),
          cmocka_unit_test(the_hull_spans_hollows),
          cmocka_unit_test(texture_by_slice_is_the_mean_of_the_slices),
          cmocka_unit_test(distances_lead_out_of_the_region_before_resegmentation),
          cmocka_unit_test(histograms_of_ten_values),
          cmocka_unit_test(a_voxel_without_neighbours_has_no_tone_difference))
