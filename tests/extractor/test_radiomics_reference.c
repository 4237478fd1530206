/* Against values that PyRadiomics computed. */
#include "cases.h"

#include <foschia/reader.h>

#include <stdlib.h>
#include <string.h>

static fos_sheet *read_sheet(const char *path)
{
    fos_error error;
    fos_sheet *sheet = fos_read_sheet(test_registry(), path, &error);
    assert_succeeds(!sheet, error);
    return sheet;
}

static void read_image(const char *path, fos_image *image)
{
    fos_error error;
    assert_succeeds(fos_read_image(test_registry(), path, image, &error), error);
}

/* The features are the sheet's last columns. */
static void assert_matches_row(extraction *run, test_case *sample, const fos_sheet *expected,
                               size_t row)
{
    assert_succeeds(extraction_run(run, sample), run->error);
    size_t count = sample->image.size[2] > 1 ? VOLUME_FEATURES : FEATURES;
    assert_int_equal(run->names.count, count);
    for (size_t i = 0, column = fos_sheet_columns(expected) - count; i < count; i++, column++) {
        assert_string_equal(run->names.items[i], fos_sheet_name(expected, column));
        assert_agree(run->names.items[i], run->values[i],
                     strtod(fos_sheet_cell(expected, row, column), NULL), 1e-6, 1e-9);
    }
}

static void every_real_slice_matches(void **state)
{
    (void)state;
    fos_sheet *expected = read_sheet(test_data("data/cheng/pyradiomics.csv"));
    extraction run = extraction_open("{}");
    test_case slice = {0};
    assert_true(fos_sheet_rows(expected) > 0);
    for (size_t row = 0; row < fos_sheet_rows(expected); row++) {
        const char *id = fos_sheet_cell(expected, row, 0);
        read_image(test_data("data/cheng/images/%s.png", id), &slice.image);
        read_image(test_data("data/cheng/masks/%s.png", id), &slice.mask);
        assert_matches_row(&run, &slice, expected, row);
    }
    case_free(&slice);
    extraction_close(&run);
    fos_sheet_free(expected);
}

static void a_synthetic_lesion_matches_in_8_and_16_bits(void **state)
{
    (void)state;
    fos_sheet *expected = read_sheet(test_data("cases/expected-2d.csv"));
    extraction run = extraction_open("{}");
    test_case slice = {0};
    read_image(test_data("cases/slice-mask.png"), &slice.mask);
    read_image(test_data("cases/slice.png"), &slice.image);
    assert_matches_row(&run, &slice, expected, 0);
    read_image(test_data("cases/sixteen-bit-gamma.png"), &slice.image);
    assert_int_equal(slice.image.type, FOS_UINT16);
    assert_matches_row(&run, &slice, expected, 0);
    case_free(&slice);
    extraction_close(&run);
    fos_sheet_free(expected);
}

static void a_synthetic_volume_matches(void **state)
{
    (void)state;
    fos_sheet *expected = read_sheet(test_data("cases/expected-3d.csv"));
    extraction run = extraction_open_3d("{}");
    test_case volume = {0};
    read_image(test_data("cases/volume.nii.gz"), &volume.image);
    read_image(test_data("cases/volume-mask.nii.gz"), &volume.mask);
    assert_matches_row(&run, &volume, expected, 0);
    case_free(&volume);
    extraction_close(&run);
    fos_sheet_free(expected);
}

static void slices_of_volumes_match_the_2d_shape_baseline(void **state)
{
    (void)state;
    static const answer slices[] = {{"brain1", 16}, {"brain2", 8}, {"breast1", 9}};
    fos_sheet *expected = read_sheet(test_data("data/pyradiomics/baseline_shape2D.csv"));
    extraction run = extraction_open_3d("{'features': ['shape2D'], 'force_2d': true}");
    test_case volume = {0};
    for (size_t i = 0; i < FOS_COUNT(slices); i++) {
        assert_contains(fos_sheet_name(expected, i + 1), slices[i].name);
        read_image(test_data("data/pyradiomics/%s_image.nrrd", slices[i].name), &volume.image);
        read_image(test_data("data/pyradiomics/%s_label.nrrd", slices[i].name), &volume.mask);
        size_t bytes = fos_image_bytes(&volume.mask) / volume.mask.size[2];
        for (size_t z = 0; z < volume.mask.size[2]; z++)
            if ((double)z != slices[i].value)
                memset((uint8_t *)volume.mask.pixels + z * bytes, 0, bytes);
        assert_succeeds(extraction_run(&run, &volume), run.error);
        for (size_t row = fos_sheet_rows(expected) - run.names.count;
             row < fos_sheet_rows(expected); row++) {
            const char *name = fos_sheet_cell(expected, row, 0);
            assert_agree(name, feature(&run, name),
                         strtod(fos_sheet_cell(expected, row, i + 1), NULL), 1e-6, 0);
        }
    }
    case_free(&volume);
    extraction_close(&run);
    fos_sheet_free(expected);
}

TEST_MAIN(cmocka_unit_test(every_real_slice_matches),
          cmocka_unit_test(a_synthetic_lesion_matches_in_8_and_16_bits),
          cmocka_unit_test(a_synthetic_volume_matches),
          cmocka_unit_test(slices_of_volumes_match_the_2d_shape_baseline))
