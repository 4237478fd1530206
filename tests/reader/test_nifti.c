#include "gzip.h"

#include <math.h>
#include <nifti2_io.h>

enum { VOXELS = 13 * 11 * 9 }; /* more than one run of conversion */

/* A quarter turn about the vertical, and its meaning in LPS. */
static const double ORIGIN[] = {-10, 20, 30}, STEPS[] = {0, -0.5, 0, 2, 0, 0, 0, 0, 3};

#define GEOMETRY                                                                                   \
    .dim = {3, 13, 11, 9, 1, 1, 1, 1}, .pixdim = {1, 0.5F, 2, 3}, .sform_code = 1,                 \
    .srow_x = {0, -2, 0, 10}, .srow_y = {0.5F, 0, 0, -20}, .srow_z = {0, 0, 3, 30},                \
    .quatern_d = (float)M_SQRT1_2, .qoffset_x = 10, .qoffset_y = -20, .qoffset_z = 30

static nifti_1_header usual(int datatype)
{
    return (nifti_1_header){.sizeof_hdr = 348,
                            .magic = "n+1",
                            .vox_offset = 352,
                            .datatype = (short)datatype,
                            GEOMETRY};
}

static double number_at(size_t i)
{
    return (double)(i * 7 % 101);
}

static void append_numbers(draft *file, int datatype, size_t count, bool swapped)
{
    int size, swap_size;
    nifti_datatype_sizes(datatype, &size, &swap_size);
    for (size_t i = 0; i < count; i++) {
        union {
            uint8_t one;
            uint16_t two;
            uint32_t four;
            uint64_t eight;
            float single;
            double full;
        } as;
        if (datatype == DT_FLOAT32)
            as.single = (float)number_at(i);
        else if (datatype == DT_FLOAT64)
            as.full = number_at(i);
        else if (size == 1)
            as.one = (uint8_t)number_at(i);
        else if (size == 2)
            as.two = (uint16_t)number_at(i);
        else if (size == 4)
            as.four = (uint32_t)number_at(i);
        else
            as.eight = (uint64_t)number_at(i);
        if (swapped && size > 1)
            nifti_swap_Nbytes(1, size, &as);
        append(file, &as, (size_t)size);
    }
}

static draft made(nifti_1_header header, bool swapped)
{
    draft file = {.size = (size_t)header.vox_offset};
    append_numbers(&file, header.datatype, VOXELS * (size_t)header.dim[4], swapped);
    if (swapped)
        nifti_swap_as_nifti1(&header);
    memcpy(file.bytes, &header, sizeof header);
    return file;
}

static draft zipped(draft plain)
{
    draft file = {0};
    append_gzip(&file, plain.bytes, plain.size);
    return file;
}

static void assert_holds(fos_image image, double slope, double intercept)
{
    assert_memory_equal(image.size, ((size_t[]){13, 11, 9}), sizeof image.size);
    for (size_t i = 0; i < VOXELS; i++)
        assert_close(value_in(&image, i), slope * number_at(i) + intercept, 0, 0);
    assert_placed(&image, ORIGIN, STEPS);
    fos_image_free(&image);
}

static void every_type_order_and_wrapping_gives_the_values(void **state)
{
    (void)state;
    static const int types[] = {DT_UINT8, DT_INT8,   DT_UINT16, DT_INT16,   DT_UINT32,
                                DT_INT32, DT_UINT64, DT_INT64,  DT_FLOAT32, DT_FLOAT64};
    for (size_t attempt = 0; attempt < 16 * FOS_COUNT(types); attempt++) {
        nifti_1_header header = usual(types[attempt / 16]);
        bool scaled = attempt & 4;
        header.scl_slope = scaled ? 0.25F : NAN;
        header.scl_inter = scaled ? -3 : NAN;
        header.vox_offset += (float)(attempt % 3) * 2501;
        header.dim[0] = (short)(3 + attempt % 5);
        draft file = attempt & 1 ? zipped(made(header, attempt & 2)) : made(header, attempt & 2);
        fos_image image = {0};
        fos_error error;
        assert_succeeds(attempt & 8 ? mask_from(&file, &image, &error)
                                    : image_from(file.bytes, file.size, &image, &error),
                        error);
        if (attempt & 8 && !scaled)
            assert_int_equal(image.type, FOS_UINT8);
        assert_holds(image, scaled ? 0.25 : 1, scaled ? -3 : 0);
    }
}

static void a_late_large_integer_widens_the_image(void **state)
{
    (void)state;
    draft file = made(usual(DT_INT32), false);
    memcpy(file.bytes + file.size - 4, &(int32_t){-123456789}, 4);
    fos_image image = accepted(&file);
    for (size_t i = 0; i < VOXELS; i++)
        assert_close(value_in(&image, i), i + 1 < VOXELS ? number_at(i) : -123456789, 0, 0);
    fos_image_free(&image);
}

static void labels_that_were_rescaled_are_whole_again(void **state)
{
    (void)state;
    nifti_1_header header = usual(DT_UINT8);
    header.scl_slope = 4.0F / 255;
    draft file = made(header, false);
    for (size_t i = 0; i < VOXELS; i++)
        file.bytes[352 + i] = (uint8_t[]){0, 64, 128, 191, 255}[i % 5];
    fos_image mask = {0};
    fos_error error;
    assert_succeeds(mask_from(&file, &mask, &error), error);
    for (size_t i = 0; i < VOXELS; i++)
        assert_close(value_in(&mask, i), (double)(i % 5), 0, 0);
    fos_image_free(&mask);
}

static void version_two_pairs_and_split_gzip_are_read(void **state)
{
    (void)state;
    for (int swapped = 0; swapped < 2; swapped++) {
        nifti_2_header two = {.sizeof_hdr = 540,
                              .magic = "n+2\0\r\n\032\n",
                              .vox_offset = 544,
                              .datatype = DT_INT16,
                              GEOMETRY};
        if (swapped)
            nifti_swap_as_nifti2(&two);
        draft file = {.size = 544}, members = {0};
        memcpy(file.bytes, &two, sizeof two);
        append_numbers(&file, DT_INT16, VOXELS, swapped);
        assert_holds(accepted(&file), 1, 0);
        assert_damage_is_survived(&file, 544, 100);
        append_gzip(&members, file.bytes, 701);
        append_gzip(&members, file.bytes + 701, file.size - 701);
        assert_holds(accepted(&members), 1, 0);
    }

    nifti_1_header header = usual(DT_INT16);
    header.magic[1] = 'i';
    header.vox_offset = 0;
    draft numbers = {0};
    append_numbers(&numbers, DT_INT16, VOXELS, false);
    save("scratch-pair.hdr", &header, sizeof header);
    save("scratch-pair.img", numbers.bytes, numbers.size);
    fos_image image = {0};
    fos_error error;
    assert_false(fos_is_whole_image(test_registry(), "scratch-pair.hdr"));
    assert_succeeds(fos_read_image(test_registry(), "scratch-pair.hdr", &image, &error), error);
    assert_holds(image, 1, 0);
    image = (fos_image){0};
    assert_false(fos_is_whole_image(test_registry(), "scratch-pair.img"));
    assert_succeeds(fos_read_image(test_registry(), "scratch-pair.img", &image, &error), error);
    assert_holds(image, 1, 0);
    unlink("scratch-pair.hdr");
    unlink("scratch-pair.img");
}

static void the_sform_comes_before_the_qform(void **state)
{
    (void)state;
    nifti_1_header stale = usual(DT_UINT8), unset = stale, sheared = stale, metres = stale,
                   bare = stale;
    stale.qform_code = unset.qform_code = sheared.qform_code = metres.qform_code = 1;
    stale.qoffset_x = 99;
    unset.sform_code = metres.sform_code = bare.sform_code = 0;
    unset.srow_x[3] = 99;
    sheared.srow_x[2] = 1;
    metres.xyzt_units = NIFTI_UNITS_METER;
    float *lengths[] = {&metres.pixdim[1], &metres.pixdim[2], &metres.pixdim[3],
                        &metres.qoffset_x, &metres.qoffset_y, &metres.qoffset_z};
    for (size_t i = 0; i < FOS_COUNT(lengths); i++)
        *lengths[i] /= 1000;
    const nifti_1_header alike[] = {stale, unset, sheared, metres};
    for (size_t i = 0; i < FOS_COUNT(alike); i++) {
        draft file = made(alike[i], false);
        assert_holds(accepted(&file), 1, 0);
    }
    draft file = made(bare, false);
    fos_image image = accepted(&file);
    assert_true(image.has_spacing && !image.has_place && image.spacing[2] == 3);
    fos_image_free(&image);
    sheared.qform_code = 0;
    file = made(sheared, false);
    assert_refused_for(&file, "rectangular grid");
}

/* A mask of one voxel, with the header's grid. Returns its x on the image, or -1. */
static int x_on(nifti_1_header of_mask, nifti_1_header of_image, fos_error *error)
{
    draft mask_file = made(of_mask, false), image_file = made(of_image, false);
    memset(mask_file.bytes + 352, 0, VOXELS);
    mask_file.bytes[352 + 3] = 1;
    fos_image mask = accepted(&mask_file), image = accepted(&image_file);
    fos_region region = {0};
    int x = fos_region_from_mask(&region, &mask, &image, error) ? -1 : (int)region.corner[0];
    fos_region_free(&region);
    fos_image_free(&mask);
    fos_image_free(&image);
    return x;
}

static void a_mask_may_follow_either_of_two_places(void **state)
{
    (void)state;
    fos_error error;
    nifti_1_header plain = usual(DT_UINT8), shifted = plain, mirrored = plain, small = plain;
    shifted.srow_y[3] += 1; /* two voxels along x */
    mirrored.srow_y[0] = -0.5F;
    mirrored.srow_y[3] += 6;
    small.dim[3] = 5;
    assert_int_equal(x_on(plain, shifted, &error), 1);
    assert_int_equal(x_on(plain, mirrored, &error), 9);

    nifti_1_header by_sform = shifted;
    shifted.qform_code = mirrored.qform_code = 1;
    assert_int_equal(x_on(plain, shifted, &error), 3);
    assert_int_equal(x_on(shifted, plain, &error), 3);
    assert_int_equal(x_on(plain, mirrored, &error), 3);
    assert_int_equal(x_on(by_sform, shifted, &error), 3);
    assert_int_equal(x_on(shifted, shifted, &error), 3);
    assert_int_equal(x_on(small, shifted, &error), -1);
    assert_contains(error.message, "fits by either");
    shifted.srow_y[3] += 0.25F;
    assert_int_equal(x_on(small, shifted, &error), 3);
}

static void several_volumes_are_channels(void **state)
{
    (void)state;
    nifti_1_header header = usual(DT_INT16);
    header.dim[0] = 4;
    header.dim[4] = 3;
    for (int zip = 0; zip < 2; zip++) {
        draft file = zip ? zipped(made(header, true)) : made(header, false);
        fos_image image = accepted(&file);
        assert_true(image.stacked && image.channels == 3);
        for (size_t i = 0; i < 3 * (size_t)VOXELS; i++)
            assert_close(value_in(&image, i), number_at(i % 3 * VOXELS + i / 3), 0, 0);
        fos_image_free(&image);
    }
}

static void what_is_written_keeps_its_geometry_in_both_forms(void **state)
{
    (void)state;
    static const double mirrored[] = {0, 0.3, 0.4, 0, -1.6, 1.2, -3, 0, 0};
    draft file = made(usual(DT_UINT8), false);
    fos_image image = accepted(&file);
    fos_error error;
    assert_succeeds(fos_image_place(&image, ORIGIN, mirrored, &error), error);
    size_t size;
    void *bytes = fos_encode_image(test_registry(), "nifti", &image, &size, &error);
    assert_non_null(bytes);
    save("scratch-written.nii.gz", bytes, size);
    free(bytes);
    assert_true(fos_is_whole_image(test_registry(), "scratch-written.nii.gz"));
    nifti_image *read = nifti_image_read("scratch-written.nii.gz", true);
    unlink("scratch-written.nii.gz");
    assert_memory_equal(read->data, image.pixels, VOXELS);
    for (int k = 0; k < 3; k++)
        for (int column = 0; column < 4; column++) {
            double expected =
                (k < 2 ? -1 : 1) * (column < 3 ? mirrored[3 * column + k] : ORIGIN[k]);
            assert_close(read->sto_xyz.m[k][column], expected, 0, 1e-5);
            assert_close(read->qto_xyz.m[k][column], expected, 0, 1e-5);
        }
    nifti_image_free(read);
    fos_image_free(&image);
}

static void bad_files_are_refused(void **state)
{
    (void)state;
    nifti_1_header huge = usual(DT_INT16), analyze = huge;
    huge.dim[1] = huge.dim[2] = huge.dim[3] = 30000;
    analyze.magic[0] = 0;
    draft file = made(huge, false);
    assert_refused_for(&file, "the limit is");
    file = made(analyze, false);
    assert_refused_for(&file, "Analyze");
    file = made(usual(DT_COMPLEX64), false);
    assert_refused_for(&file, "COMPLEX64");

    file = made(usual(DT_FLOAT32), false);
    assert_cuts_are_noticed(&file, 53);
    assert_damage_is_survived(&file, 352, 300);
    file = zipped(file);
    assert_cuts_are_noticed(&file, 7);
    assert_damage_is_survived(&file, SIZE_MAX, 100);
    file.bytes[file.size - 6] ^= 1;
    assert_refused_for(&file, "corrupt");
    file.size -= 6;
    assert_refused_for(&file, "truncated");
}

TEST_MAIN(cmocka_unit_test(every_type_order_and_wrapping_gives_the_values),
          cmocka_unit_test(a_late_large_integer_widens_the_image),
          cmocka_unit_test(labels_that_were_rescaled_are_whole_again),
          cmocka_unit_test(version_two_pairs_and_split_gzip_are_read),
          cmocka_unit_test(the_sform_comes_before_the_qform),
          cmocka_unit_test(a_mask_may_follow_either_of_two_places),
          cmocka_unit_test(several_volumes_are_channels),
          cmocka_unit_test(what_is_written_keeps_its_geometry_in_both_forms),
          cmocka_unit_test(bad_files_are_refused))
