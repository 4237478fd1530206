#include "files.h"

#include <math.h>

enum { WIDTH = 40, HEIGHT = 30, PIXELS = WIDTH * HEIGHT };

/* A disc of paint on paper, and a square of `other` in a corner where that is not all zeros. */
typedef struct drawing {
    fos_pixel type;
    unsigned channels;
    float paper[4], paint[4], other[4];
    bool soft; /* anti-aliased */
} drawing;

static float coverage(size_t pixel)
{
    size_t x = pixel % WIDTH, y = pixel / WIDTH;
    return fminf(1, fmaxf(0, 9.2F - hypotf((float)x - 24, (float)y - 16)));
}

static void put(fos_image *image, size_t index, float value)
{
    if (image->type == FOS_UINT8)
        ((uint8_t *)image->pixels)[index] = (uint8_t)lrintf(value);
    else if (image->type == FOS_UINT16)
        ((uint16_t *)image->pixels)[index] = (uint16_t)lrintf(value);
    else
        ((float *)image->pixels)[index] = value;
}

static fos_image draw(drawing as)
{
    fos_image image = {0};
    fos_error error;
    assert_succeeds(
        fos_image_shape(&image, as.type, (size_t[]){WIDTH, HEIGHT, 1}, as.channels, &error), error);
    bool has_other = as.other[0] != 0 || as.other[1] != 0 || as.other[3] != 0;
    for (size_t i = 0; i < PIXELS; i++) {
        float part = as.soft ? coverage(i) : roundf(coverage(i));
        bool other = has_other && i % WIDTH < 6 && i / WIDTH < 6;
        for (size_t k = 0; k < image.channels; k++)
            put(&image, i * image.channels + k,
                other ? as.other[k] : (1 - part) * as.paper[k] + part * as.paint[k]);
    }
    return image;
}

static int region_of(drawing as, fos_region *region, fos_error *error)
{
    fos_image mask = draw(as), image = {.size = {WIDTH, HEIGHT, 1}};
    int status = fos_region_from_mask(region, &mask, &image, error);
    fos_image_free(&mask);
    return status;
}

static void every_way_to_paint_a_disc_gives_the_disc(void **state)
{
    (void)state;
    static const drawing drawings[] = {
        {FOS_UINT8, 1, .paint = {1}},
        {FOS_UINT8, 1, .paint = {255}},
        {FOS_UINT8, 1, .paint = {255}, .soft = true},
        {FOS_UINT16, 1, .paint = {1}},
        {FOS_UINT16, 1, .paint = {256}},
        {FOS_UINT16, 1, .paint = {65535}, .soft = true},
        {FOS_FLOAT32, 1, .paint = {1 / 255.0F}},
        {FOS_FLOAT32, 1, .paint = {-1}},
        {FOS_UINT8, 2, .paper = {255, 0}, .paint = {255, 255}},
        {FOS_UINT8, 2, .paper = {0, 255}, .paint = {1, 255}},
        {FOS_UINT8, 3, .paint = {0, 0, 1}},
        {FOS_UINT8, 3, .paint = {255, 0, 0}, .soft = true},
        {FOS_UINT8, 3, .paper = {255, 255, 255}, .paint = {255, 0, 0}},
        {FOS_UINT8, 4, .paper = {68, 1, 84, 255}, .paint = {253, 231, 36, 255}},
        {FOS_UINT8, 4, .paper = {255, 255, 255, 0}, .paint = {0, 0, 0, 255}},
        {FOS_UINT8, 4, .paper = {0, 255, 0, 0}, .paint = {0, 255, 0, 100}, .soft = true},
    };
    fos_region region = {0};
    fos_error error;
    for (size_t d = 0; d < FOS_COUNT(drawings); d++) {
        assert_succeeds(region_of(drawings[d], &region, &error), error);
        assert_memory_equal(region.corner, ((size_t[]){16, 8, 0}), sizeof region.corner);
        assert_memory_equal(region.inside.size, ((size_t[]){17, 17, 1}), sizeof region.corner);
        for (size_t i = 0; i < fos_image_pixels(&region.inside); i++)
            assert_int_equal(((uint8_t *)region.inside.pixels)[i],
                             coverage((8 + i / 17) * WIDTH + 16 + i % 17) >= 0.5F);
    }
    fos_region_free(&region);
}

static void doubtful_masks_are_refused_with_the_cause(void **state)
{
    (void)state;
    static const struct {
        drawing mask;
        const char *cause;
    } faults[] = {
        {{FOS_UINT8, 1, .paint = {0}}, "empty"},
        {{FOS_UINT8, 2, .paper = {0, 255}, .paint = {0, 255}}, "empty"},
        {{FOS_UINT8, 2, .paper = {0, 0}, .paint = {255, 0}}, "empty"},
        {{FOS_UINT8, 1, .paper = {255}}, "inverted"},
        {{FOS_UINT8, 1, .paper = {1}, .paint = {2}}, "1 and 2"},
        {{FOS_UINT8, 1, .paint = {4}, .other = {1}}, "1 and 4"},
        {{FOS_UINT16, 1, .paint = {1000}, .other = {999}}, "999 and 1000"},
        {{FOS_UINT8, 1, .paint = {255}, .other = {1}, .soft = true}, "several values, 1, "},
        {{FOS_UINT8, 3, .paint = {255}, .other = {0, 130}}, "rgb(255, 0, 0) and rgb(0, 130, 0)"},
        {{FOS_UINT8, 4, .paint = {255, 0, 0, 255}, .other = {0, 0, 0, 9}}, "rgba(0, 0, 0, 9)"},
        {{FOS_FLOAT32, 1, .paint = {1}, .other = {NAN}}, "not a finite number"},
    };
    fos_region region = {0};
    fos_error error;
    for (size_t i = 0; i < FOS_COUNT(faults); i++) {
        assert_int_equal(region_of(faults[i].mask, &region, &error), -1);
        assert_contains(error.message, faults[i].cause);
    }
    fos_image mask = {.size = {3, 4, 1}}, image = {.size = {4, 3, 1}};
    assert_int_equal(fos_region_from_mask(&region, &mask, &image, &error), -1);
    assert_contains(error.message, "mask is 3x4 pixels and the image is 4x3");
    fos_region_free(&region);
}

static void a_mask_that_covers_the_image_is_a_region(void **state)
{
    (void)state;
    fos_image mask = draw((drawing){FOS_UINT8, 1, .paper = {9}, .paint = {9}});
    fos_region region = {0};
    fos_error error;
    assert_int_equal(fos_region_from_labels(&region, &mask, &mask, NULL, &error), FOS_REMARK);
    assert_contains(error.message, "whole image");
    assert_int_equal(region.count, PIXELS);
    fos_image_free(&mask);
    fos_region_free(&region);
}

static void scattered_voxels_are_cropped_tightly(void **state)
{
    (void)state;
    fos_random random = fos_random_start(1);
    fos_image mask = {0};
    fos_region region = {0};
    fos_error error;
    for (int attempt = 0; attempt < 300; attempt++) {
        size_t size[3] = {4 + fos_random_below(&random, 70), 4 + fos_random_below(&random, 9), 1};
        size[2] += fos_random_below(&random, 4);
        assert_succeeds(fos_image_shape(&mask, (fos_pixel)(attempt % 3), size, 1, &error), error);
        memset(mask.pixels, 0, fos_image_bytes(&mask));
        size_t at[6][3], count = 0, low[3] = {SIZE_MAX, SIZE_MAX, SIZE_MAX}, high[3] = {0};
        for (size_t i = fos_random_below(&random, size[0] * size[1]);
             i < fos_image_pixels(&mask) && count < FOS_COUNT(at);
             i += 1 + fos_random_below(&random, 200), count++) {
            put(&mask, i, 7);
            size_t rest = i;
            for (int axis = 0; axis < 3; rest /= size[axis++]) {
                size_t place = at[count][axis] = rest % size[axis];
                low[axis] = place < low[axis] ? place : low[axis];
                high[axis] = place > high[axis] ? place : high[axis];
            }
        }
        fos_image image = mask;
        assert_succeeds(fos_region_from_mask(&region, &mask, &image, &error), error);
        assert_int_equal(region.count, count);
        assert_memory_equal(region.corner, low, sizeof low);
        const size_t *box = region.inside.size;
        for (int axis = 0; axis < 3; axis++)
            assert_int_equal(box[axis], high[axis] - low[axis] + 1);
        for (size_t k = 0; k < count; k++) {
            size_t row = (at[k][2] - low[2]) * box[1] + at[k][1] - low[1];
            assert_int_equal(((uint8_t *)region.inside.pixels)[row * box[0] + at[k][0] - low[0]],
                             1);
        }
    }
    fos_image_free(&mask);
    fos_region_free(&region);
}

static void equal_channels_become_one_exactly(void **state)
{
    (void)state;
    fos_error error;
    for (unsigned channels = 1; channels <= 4; channels++) {
        float green = channels == 2 ? 5 : 65535; /* the second of two is alpha */
        fos_image image =
            draw((drawing){FOS_UINT16, channels, .paint = {65535, green, 65535, 5}, .soft = true});
        fos_image grey = draw((drawing){FOS_UINT16, 1, .paint = {65535}, .soft = true});
        assert_succeeds(fos_image_to_grey(&image, &error), error);
        assert_same_image(&image, &grey);
        fos_image_free(&image);
        fos_image_free(&grey);
    }
}

static void a_faint_tint_is_remarked_on_unless_compression_explains_it(void **state)
{
    (void)state;
    fos_error error;
    for (int lossy = 0; lossy < 2; lossy++) {
        fos_image faint = draw((drawing){FOS_UINT8, 3, .paint = {110, 100, 100}});
        fos_image vivid = draw((drawing){FOS_UINT8, 3, .paint = {230, 100, 100}});
        faint.lossy = vivid.lossy = lossy;
        assert_int_equal(fos_image_to_grey(&faint, &error), lossy ? 0 : FOS_REMARK);
        assert_int_equal(((uint8_t *)faint.pixels)[16 * WIDTH + 24], 103);
        assert_int_equal(fos_image_to_grey(&vivid, &error), -1);
        assert_contains(error.message, "in colour: the pixel at x=21, y=8");
        fos_image_free(&faint);
        fos_image_free(&vivid);
    }
}

static void a_lossy_image_may_have_a_few_dull_pixels_but_no_vivid_one(void **state)
{
    (void)state;
    static const struct {
        size_t pixels;
        uint8_t blue;
        int status;
    } attempts[] = {{32, 40, 0}, {33, 40, -1}, {1, 60, -1}};
    fos_image image = {0};
    fos_error error;
    for (size_t t = 0; t < FOS_COUNT(attempts); t++) {
        assert_succeeds(fos_image_shape(&image, FOS_UINT8, (size_t[]){32, 32, 1}, 3, &error),
                        error);
        image.lossy = true;
        uint8_t *pixels = memset(image.pixels, 0, fos_image_bytes(&image));
        for (size_t i = 0; i < attempts[t].pixels; i++)
            pixels[3 * i + 2] = attempts[t].blue;
        assert_int_equal(fos_image_to_grey(&image, &error), attempts[t].status);
        fos_image_to_luma(&image);
        assert_int_equal(pixels[0], lround(0.114 * attempts[t].blue));
    }
    fos_image_free(&image);
}

static void an_opaque_alpha_changes_no_brightness_and_hides_no_colour(void **state)
{
    (void)state;
    enum { COLUMNS = 70, ROWS = 50, FIRST_IN_COLOUR = 30 * COLUMNS + 9 };
    fos_image rgb = {0}, rgba = {0};
    fos_error error;
    for (size_t alpha = 0; alpha < 2; alpha++) {
        fos_image *image = alpha ? &rgba : &rgb;
        assert_succeeds(
            fos_image_shape(image, FOS_UINT8, (size_t[]){COLUMNS, ROWS, 1}, 3 + alpha, &error),
            error);
        uint8_t *pixel = memset(image->pixels, UINT8_MAX, fos_image_bytes(image));
        fos_random random = fos_random_start(3);
        for (size_t i = 0; i < fos_image_pixels(image); i++, pixel += image->channels)
            for (uint64_t c = 0, bits = fos_random_bits(&random); c < 3; c++)
                pixel[c] = (uint8_t)(bits >> (i < FIRST_IN_COLOUR ? 0 : 8 * c));
        assert_int_equal(fos_image_to_grey(image, &error), -1);
        assert_contains(error.message, "x=9, y=30");
        fos_image_to_luma(image);
    }
    assert_memory_equal(rgb.pixels, rgba.pixels, fos_image_pixels(&rgb));
    fos_image_free(&rgb);
    fos_image_free(&rgba);
}

TEST_MAIN(cmocka_unit_test(an_opaque_alpha_changes_no_brightness_and_hides_no_colour),
          cmocka_unit_test(a_lossy_image_may_have_a_few_dull_pixels_but_no_vivid_one),
          cmocka_unit_test(every_way_to_paint_a_disc_gives_the_disc),
          cmocka_unit_test(doubtful_masks_are_refused_with_the_cause),
          cmocka_unit_test(a_mask_that_covers_the_image_is_a_region),
          cmocka_unit_test(scattered_voxels_are_cropped_tightly),
          cmocka_unit_test(equal_channels_become_one_exactly),
          cmocka_unit_test(a_faint_tint_is_remarked_on_unless_compression_explains_it))
