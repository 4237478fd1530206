#include "shown.h"

#include <jpeglib.h>

enum { WIDTH = 70, HEIGHT = 50 };

typedef struct encoded {
    unsigned char *bytes;
    unsigned long size;
} encoded;

typedef struct style {
    uint8_t disc[3], core[3];
    int channels, quality;
    bool progressive;
} style;

static bool within(size_t x, size_t y, int radius)
{
    int across = (int)x - 33, down = (int)y - 24;
    return across * across + down * down < radius * radius;
}

/* A disc with a core, on black. */
static encoded encode(style as)
{
    encoded file = {0};
    struct jpeg_error_mgr handlers;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&handlers)};
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &file.bytes, &file.size);
    jpeg.image_width = WIDTH;
    jpeg.image_height = HEIGHT;
    jpeg.input_components = as.channels;
    jpeg.in_color_space = as.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, as.quality, TRUE);
    if (as.progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (size_t y = 0, step = (size_t)as.channels; y < HEIGHT; y++) {
        uint8_t row[3 * WIDTH] = {0};
        for (size_t x = 0; x < WIDTH; x++)
            if (within(x, y, 18))
                memcpy(row + x * step, within(x, y, 9) ? as.core : as.disc, step);
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return file;
}

static int region_of(style as, fos_region *region, fos_error *error)
{
    encoded file = encode(as);
    fos_image mask = {0}, image = {.size = {WIDTH, HEIGHT, 1}};
    assert_succeeds(image_from(file.bytes, file.size, &mask, error), *error);
    assert_true(mask.lossy);
    assert_int_equal(mask.channels, as.channels);
    int status = fos_region_from_mask(region, &mask, &image, error);
    fos_image_free(&mask);
    free(file.bytes);
    return status;
}

static void ringing_is_not_part_of_the_region(void **state)
{
    (void)state;
    static const style styles[] = {
        {{255}, {255}, 1, 40, false},
        {{255}, {255}, 1, 100, true},
        {{128}, {128}, 1, 75, false},
        {{255, 255, 255}, {255, 255, 255}, 3, 75, false},
        {{0, 255, 0}, {0, 255, 0}, 3, 90, true},
    };
    fos_region region = {0};
    fos_error error;
    for (size_t i = 0; i < FOS_COUNT(styles); i++) {
        assert_succeeds(region_of(styles[i], &region, &error), error);
        const size_t *size = region.inside.size;
        assert_true(size[0] == 35 && size[1] == 35);
        for (size_t k = 0; k < size[0] * size[1]; k++)
            assert_int_equal(((uint8_t *)region.inside.pixels)[k],
                             within(region.corner[0] + k % 35, region.corner[1] + k / 35, 18));
    }
    fos_region_free(&region);
}

static void labels_and_faint_masks_are_refused(void **state)
{
    (void)state;
    fos_region region = {0};
    fos_error error;
    assert_int_equal(region_of((style){{128}, {255}, 1, 75, false}, &region, &error), -1);
    assert_contains(error.message, "several values");
    assert_int_equal(region_of((style){{255, 0, 0}, {0, 130, 0}, 3, 90, false}, &region, &error),
                     -1);
    assert_contains(error.message, "several values");
    assert_int_equal(region_of((style){{1}, {1}, 1, 100, false}, &region, &error), -1);
    assert_contains(error.message, "too faint");
    fos_region_free(&region);
}

static void every_cut_is_refused(void **state)
{
    (void)state;
    fos_image image = {0};
    fos_error error;
    for (int progressive = 0; progressive < 2; progressive++) {
        encoded file = encode((style){{90}, {200}, 1, 50, progressive});
        for (size_t size = 3; size < file.size; size++) {
            assert_int_equal(image_from(file.bytes, size, &image, &error), -1);
            assert_contains(error.message, "truncated");
        }
        free(file.bytes);
    }
    fos_image_free(&image);
}

/* With more bytes after the marker that starts it. */
static draft with_inserted(encoded plain, const draft *more)
{
    draft file = {0};
    append(&file, plain.bytes, 2);
    append(&file, more->bytes, more->size);
    append(&file, plain.bytes + 2, plain.size - 2);
    return file;
}

static void it_is_turned_as_a_viewer_shows_it(void **state)
{
    (void)state;
    encoded plain = encode((style){{90, 0, 10}, {200, 50, 0}, 3, 75, false});
    draft file = with_inserted(plain, &(draft){0});
    fos_image upright = accepted(&file);
    for (int orientation = 0; orientation <= ORIENTATIONS + 1; orientation++) {
        static const char other_then_exif[] = "\xff\xe1\0\6http\xff\xe1\0\42Exif\0";
        draft segments = {0};
        append(&segments, other_then_exif, sizeof other_then_exif);
        append_exif(&segments, (uint8_t)orientation);
        file = with_inserted(plain, &segments);
        bool is_known = orientation >= 1 && orientation <= ORIENTATIONS;
        assert_shown_as(&file, is_known ? orientation : 1, &upright);
    }
    assert_damage_is_survived(&file, 50, 200);
    fos_image_free(&upright);
    free(plain.bytes);
}

static void spare_bytes_are_harmless_only_as_padding(void **state)
{
    (void)state;
    encoded plain = encode((style){{90}, {200}, 1, 75, false});
    draft file = with_inserted(plain, &(draft){0});
    draft padded = with_inserted(plain, &(draft){"\xff\xfe\0\2\0\0", 6});
    fos_image wanted = accepted(&file), image = accepted(&padded);
    assert_same_image(&image, &wanted);
    file.size -= 2;
    padded = file;
    padded.size += 40;
    memset(padded.bytes + file.size, 0, 40);
    append(&padded, "\xff\xd9", 2);
    fos_image_free(&image);
    image = accepted(&padded);
    assert_same_image(&image, &wanted);
    append(&file, "what a decoder leaves when it has lost its place\xff\xd9", 50);
    assert_refused_for(&file, "extraneous bytes");
    fos_image_free(&wanted);
    fos_image_free(&image);
    free(plain.bytes);
}

TEST_MAIN(cmocka_unit_test(it_is_turned_as_a_viewer_shows_it),
          cmocka_unit_test(spare_bytes_are_harmless_only_as_padding),
          cmocka_unit_test(ringing_is_not_part_of_the_region),
          cmocka_unit_test(labels_and_faint_masks_are_refused),
          cmocka_unit_test(every_cut_is_refused))
