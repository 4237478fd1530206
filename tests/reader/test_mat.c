#include "files.h"

#include <matio.h>
#include <pthread.h>
#include <signal.h>

/* The matrices [1 2 3; 4 5 6] and [0 1 0; 0 1 1], column by column. */
static draft made(enum mat_ft version, enum matio_compression compression, const char *name)
{
    static const char *const fields[] = {"label", "PID", "image", "tumorMask"};
    static int16_t image[] = {1, 4, 2, 5, 3, 6};
    static uint8_t mask[] = {0, 0, 1, 1, 0, 1};
    static double label = 3;
    static uint16_t patient[] = u"MR0402B";
    size_t one[] = {1, 1}, text[] = {1, FOS_COUNT(patient) - 1}, matrix[] = {2, 3};
    matvar_t *values[] = {
        Mat_VarCreate(NULL, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, one, &label, 0),
        Mat_VarCreate(NULL, MAT_C_CHAR, MAT_T_UINT16, 2, text, patient, 0),
        Mat_VarCreate(NULL, MAT_C_INT16, MAT_T_INT16, 2, matrix, image, 0),
        Mat_VarCreate(NULL, MAT_C_UINT8, MAT_T_UINT8, 2, matrix, mask, MAT_F_LOGICAL)};
    matvar_t *record = Mat_VarCreateStruct(name, 2, one, (const char **)fields, FOS_COUNT(fields));
    for (size_t i = 0; i < FOS_COUNT(fields); i++)
        Mat_VarSetStructFieldByName(record, fields[i], 0, values[i]);
    scratch saved = write_scratch("", 0);
    mat_t *mat = Mat_CreateVer(saved.path, NULL, version);
    assert_int_equal(Mat_VarWrite(mat, record, compression), 0);
    Mat_Close(mat);
    Mat_VarFree(record);
    draft file;
    take(saved.path, &file);
    return file;
}

static void one_file_gives_image_mask_label_and_patient(void **state)
{
    (void)state;
    for (int attempt = 0; attempt < 4; attempt++) {
        draft file = made(attempt & 1 ? MAT_FT_MAT73 : MAT_FT_MAT5,
                          attempt & 2 ? MAT_COMPRESSION_ZLIB : MAT_COMPRESSION_NONE, "cjdata");
        fos_image image = accepted(&file);
        fos_error error;
        assert_memory_equal(image.size, ((size_t[]){3, 2, 1}), sizeof image.size);
        assert_memory_equal(image.pixels, ((int16_t[]){1, 2, 3, 4, 5, 6}), 12);
        assert_false(image.has_spacing);
        assert_succeeds(mask_from(&file, &image, &error), error);
        assert_memory_equal(image.pixels, ((uint8_t[]){0, 1, 0, 0, 1, 1}), 6);
        fos_image_free(&image);

        fos_sheet *sheet = sheet_from(file.bytes, file.size, &error);
        assert_succeeds(!sheet, error);
        assert_string_equal(fos_sheet_name(sheet, 1), "PID");
        assert_string_equal(fos_sheet_cell(sheet, 0, 0), "3");
        assert_string_equal(fos_sheet_cell(sheet, 0, 1), "MR0402B");
        fos_sheet_free(sheet);
        assert_cuts_are_noticed(&file, file.size / 60);
    }
    draft other = made(MAT_FT_MAT5, MAT_COMPRESSION_NONE, "scan");
    assert_refused_for(&other, "no struct 'cjdata'");
}

static void damage_that_upsets_matio_is_an_error(void **state)
{
    (void)state;
    for (int attempt = 0; attempt < 3; attempt++) {
        draft file = made(attempt == 2 ? MAT_FT_MAT73 : MAT_FT_MAT5,
                          attempt ? MAT_COMPRESSION_ZLIB : MAT_COMPRESSION_NONE, "cjdata");
        assert_damage_is_survived(&file, file.size, 150);
    }
}

typedef struct job {
    const fos_registry *registry;
    const char *path;
    int right;
} job;

enum { THREADS = 4, READS = 20 };

static void *read_often(void *given)
{
    job *own = given;
    fos_image image = {0};
    fos_error error;
    for (int i = 0; i < READS; i++)
        own->right +=
            !fos_read_image(own->registry, own->path, &image, &error) && value_in(&image, 1) == 2;
    fos_image_free(&image);
    return NULL;
}

static void threads_may_read_together(void **state)
{
    (void)state;
    draft file = made(MAT_FT_MAT73, MAT_COMPRESSION_ZLIB, "cjdata");
    scratch saved = write_scratch(file.bytes, file.size);
    pthread_t threads[THREADS];
    job jobs[THREADS];
    for (int t = 0; t < THREADS; t++) {
        jobs[t] = (job){test_registry(), saved.path, 0};
        assert_int_equal(pthread_create(&threads[t], NULL, read_often, &jobs[t]), 0);
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    unlink(saved.path);
    for (int t = 0; t < THREADS; t++)
        assert_int_equal(jobs[t].right, READS);
}

static volatile sig_atomic_t forks_to_stall;

static void count_fork(void)
{
    forks_to_stall--;
}

static void stall(void)
{
    if (forks_to_stall > 0)
        pause();
}

static void a_child_that_waits_for_ever_is_replaced(void **state)
{
    (void)state;
    draft file = made(MAT_FT_MAT5, MAT_COMPRESSION_NONE, "cjdata");
    forks_to_stall = 1;
    pthread_atfork(NULL, count_fork, stall);
    fos_image image = accepted(&file);
    assert_int_equal(forks_to_stall, -1);
    assert_close(value_in(&image, 1), 2, 0, 0);
    fos_image_free(&image);
}

static void the_releases_slices_lie_as_their_png_copies(void **state)
{
    (void)state;
    fos_image own = {0}, copy = {0};
    fos_error error;
    assert_succeeds(
        fos_read_mask(test_registry(), test_data("data/cheng/mat/725.mat"), &own, &error) ||
            fos_read_mask(test_registry(), test_data("data/cheng/masks/725.png"), &copy, &error),
        error);
    assert_memory_equal(own.size, copy.size, sizeof own.size);
    for (size_t i = 0; i < fos_image_pixels(&own); i++)
        assert_int_equal(value_in(&own, i) > 0, value_in(&copy, i) > 0);
    fos_image_free(&own);
    fos_image_free(&copy);
}

/* The first needs a fork, so no child may be idle yet. */
TEST_MAIN(cmocka_unit_test(a_child_that_waits_for_ever_is_replaced),
          cmocka_unit_test(one_file_gives_image_mask_label_and_patient),
          cmocka_unit_test(damage_that_upsets_matio_is_an_error),
          cmocka_unit_test(threads_may_read_together),
          cmocka_unit_test(the_releases_slices_lie_as_their_png_copies))
