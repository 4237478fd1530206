#include "files.h"

#include <sys/stat.h>

static void assert_refused(const char *path, const char *cause)
{
    fos_image image = {0};
    fos_error error;
    assert_int_equal(fos_read_image(test_registry(), path, &image, &error), -1);
    assert_contains(error.message, path);
    assert_contains(error.message, cause);
    assert_null(fos_read_sheet(test_registry(), path, &error));
    assert_contains(error.message, path);
    assert_contains(error.message, cause);
}

static void what_is_not_a_readable_file_is_named(void **state)
{
    (void)state;
    assert_refused(".", "folder");
    scratch file = write_scratch("", 0);
    assert_refused(file.path, "empty");
    assert_int_equal(truncate(file.path, (off_t)FOS_MAX_FILE_BYTES + 1), 0);
    assert_refused(file.path, "the limit is 2147483648");
    unlink(file.path);
    assert_refused(file.path, "No such file");
    assert_int_equal(mkfifo(file.path, 0600), 0);
    assert_refused(file.path, "pipe");
    unlink(file.path);
}

static void the_wrong_content_is_told_what_would_work(void **state)
{
    (void)state;
    static const char gif[] = "GIF89a\x08\0\0\0", png[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
    static const char utf16[] = "\xff\xfex\0,\0y\0\n\0", table[] = "x,y\n1,2\n";
    fos_image image = {0};
    fos_error error;
    assert_int_equal(image_from(gif, sizeof gif - 1, &image, &error), -1);
    assert_contains(error.message, "not those of an image");
    assert_contains(error.message, "png");
    assert_int_equal(image_from(table, sizeof table - 1, &image, &error), -1);
    assert_contains(error.message, "a table (csv), where an image is wanted");
    assert_null(sheet_from(png, sizeof png - 1, &error));
    assert_contains(error.message, "an image (png), where a table is wanted");
    assert_null(sheet_from(utf16, sizeof utf16 - 1, &error));
    assert_contains(error.message, "in UTF-8");
}

typedef struct pair {
    fos_image image, mask;
    fos_region region;
} pair;

static int read_case(const char *image, const char *mask, pair *into, fos_error *error)
{
    return fos_read_image(test_registry(), test_data("cases/%s", image), &into->image, error) ||
           fos_read_mask(test_registry(), test_data("cases/%s", mask), &into->mask, error) ||
           fos_image_to_grey(&into->image, error) ||
           fos_region_from_mask(&into->region, &into->mask, &into->image, error);
}

static void free_case(pair *read)
{
    fos_image_free(&read->image);
    fos_image_free(&read->mask);
    fos_region_free(&read->region);
}

static void real_2d_cases_give_the_clean_region_or_are_refused(void **state)
{
    (void)state;
    fos_error error;
    fos_sheet *cases = fos_read_sheet(test_registry(), test_data("cases/cases.csv"), &error);
    assert_non_null(cases);
    bool has_jpeg = fos_registry_find(test_registry(), "reader", "jpeg", &error);
    pair clean = {0}, other = {0};
    assert_succeeds(read_case("slice.png", "slice-mask.png", &clean, &error), error);
    size_t accepted = 0;
    for (size_t row = 0; row < fos_sheet_rows(cases); row++) {
        const char *image = fos_sheet_cell(cases, row, 0), *mask = fos_sheet_cell(cases, row, 1);
        if (strstr(image, ".nii") || (!has_jpeg && strstr(mask, ".jpg")))
            continue;
        bool refused = read_case(image, mask, &other, &error);
        assert_int_equal(refused, strcmp(fos_sheet_cell(cases, row, 2), "refuse") == 0);
        if (refused)
            continue;
        accepted++;
        assert_memory_equal(other.region.corner, clean.region.corner, sizeof clean.region.corner);
        assert_same_image(&other.region.inside, &clean.region.inside);
        if (other.image.type == FOS_UINT8)
            assert_same_image(&other.image, &clean.image);
    }
    assert_true(accepted >= 7);
    free_case(&clean);
    free_case(&other);
    fos_sheet_free(cases);
}

TEST_MAIN(cmocka_unit_test(what_is_not_a_readable_file_is_named),
          cmocka_unit_test(the_wrong_content_is_told_what_would_work),
          cmocka_unit_test(real_2d_cases_give_the_clean_region_or_are_refused))
