#include "../support.h"

#include <foschia/lookalikes.h>
#include <foschia/random.h>

#include <math.h>

/* A few waves that depend on `scene`, at any size and depth. */
static fos_thumbnail thumbnail_of(uint64_t scene, size_t side, fos_pixel type, bool mirrored)
{
    fos_random random = fos_random_start(scene);
    double waves[4];
    for (size_t i = 0; i < FOS_COUNT(waves); i++)
        waves[i] = 30 * fos_random_unit(&random) - 15;
    fos_image image = {0};
    fos_error error;
    assert_succeeds(fos_image_shape(&image, type, (size_t[]){side, side, 1}, 1, &error), error);
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++) {
            double x = ((double)(mirrored ? side - 1 - column : column) + 0.5) / (double)side;
            double y = ((double)row + 0.5) / (double)side;
            double value = 2 + sin(waves[0] * x + waves[1] * y) + cos(waves[2] * x + waves[3] * y);
            if (type == FOS_UINT8)
                ((uint8_t *)image.pixels)[row * side + column] = (uint8_t)(60 * value);
            else
                ((uint16_t *)image.pixels)[row * side + column] = (uint16_t)(9000 * value + 500);
        }
    }
    fos_thumbnail thumbnail;
    fos_thumbnail_of(&image, &thumbnail);
    fos_image_free(&image);
    return thumbnail;
}

static void copies_stay_together_whatever_their_size_depth_or_side(void **state)
{
    (void)state;
    /* More copies than neighbours, and more images than one block. */
    enum { SCENES = 30, COPIES = 5, COUNT = SCENES * COPIES };
    static fos_thumbnail thumbnails[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        size_t copy = i / SCENES;
        thumbnails[i] =
            thumbnail_of(i % SCENES, 64 + 32 * copy, copy % 2 ? FOS_UINT16 : FOS_UINT8, copy > 2);
    }
    size_t groups[COUNT];
    fos_error error;
    assert_succeeds(fos_group_lookalikes(thumbnails, COUNT, groups, &error), error);
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(groups[i], i % SCENES);
}

static void only_mutual_neighbours_are_joined(void **state)
{
    (void)state;
    /* Unit vectors at these angles. The fourth is nearest to the first three, but they have each
     * other. None is a near-duplicate. */
    static const double degrees[] = {0, 10, 20, 60};
    static fos_thumbnail thumbnails[FOS_COUNT(degrees) + 1]; /* the last is flat */
    for (size_t i = 0; i < FOS_COUNT(degrees); i++) {
        thumbnails[i].pixels[0] = (float)cos(degrees[i] * M_PI / 180);
        thumbnails[i].pixels[1] = (float)sin(degrees[i] * M_PI / 180);
    }
    size_t groups[FOS_COUNT(thumbnails)], expected[] = {0, 0, 0, 3, 4};
    fos_error error;
    assert_succeeds(fos_group_lookalikes(thumbnails, FOS_COUNT(groups), groups, &error), error);
    assert_memory_equal(groups, expected, sizeof groups);
}

TEST_MAIN(cmocka_unit_test(copies_stay_together_whatever_their_size_depth_or_side),
          cmocka_unit_test(only_mutual_neighbours_are_joined))
