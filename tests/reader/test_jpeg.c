#include "files.h"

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

TEST_MAIN(cmocka_unit_test(ringing_is_not_part_of_the_region),
          cmocka_unit_test(labels_and_faint_masks_are_refused),
          cmocka_unit_test(every_cut_is_refused))
