/* Pixel types and channels, masks that are matched by geometry, and the choice of labels. */
#include "files.h"
#include "turn.h"

#include <math.h>

static const size_t SIZE[] = {11, 9, 7}, LOW[] = {2, 3, 1}, PART[] = {6, 4, 5};

/* An oblique volume, with the labels 1, 2 and 4 scattered through one part. */
static fos_image labelled(fos_pixel type, bool one_label)
{
    static const double origin[] = {10.3, -20.7, 5},
                        steps[] = {0.6, 0.8, 0, -0.4, 0.3, 0, 0, 0, 2.5};
    fos_image image = {0};
    fos_error error;
    assert_succeeds(fos_image_shape(&image, type, SIZE, 1, &error) ||
                        fos_image_place(&image, origin, steps, &error),
                    error);
    fos_random random = fos_random_start(5);
    for (size_t i = 0; i < fos_image_pixels(&image); i++) {
        double label = (double[]){0, 1, 2, 4}[fos_random_below(&random, 4)];
        for (size_t axis = 0, rest = i; axis < 3; rest /= SIZE[axis++])
            label *= rest % SIZE[axis] - LOW[axis] < PART[axis];
        fos_image_put(&image, i, 1, &(double){one_label ? label == 2 : label});
    }
    return image;
}

/* Bit n of `labels` stands for the label n. */
static void assert_region_is(const fos_region *region, const fos_image *mask, unsigned labels)
{
    size_t count = 0;
    for (size_t i = 0; i < fos_image_pixels(mask); i++) {
        size_t at[3];
        bool in_box = true;
        for (size_t axis = 0, rest = i; axis < 3; rest /= SIZE[axis++]) {
            at[axis] = rest % SIZE[axis] - region->corner[axis];
            in_box &= at[axis] < region->inside.size[axis];
        }
        const size_t *box = region->inside.size;
        bool inside =
            in_box && value_in(&region->inside, (at[2] * box[1] + at[1]) * box[0] + at[0]) == 1;
        assert_int_equal(inside, labels >> (int)value_in(mask, i) & 1);
        count += inside;
    }
    assert_int_equal(region->count, count);
}

static void a_mask_in_any_order_or_crop_gives_the_same_region(void **state)
{
    (void)state;
    fos_image image = labelled(FOS_INT16, true);
    fos_region region = {0};
    fos_error error;
    for (int attempt = 0; attempt < 2 * TURNS; attempt++) {
        fos_image mask =
            attempt % 2 ? turned_part(&image, LOW, PART, attempt / 2) : turned(&image, attempt / 2);
        for (int k = 0; k < 3; k++)
            mask.origin[k] = round(mask.origin[k] * 10 + 0.3) / 10 + 0.01;
        assert_succeeds(fos_region_from_mask(&region, &mask, &image, &error), error);
        assert_region_is(&region, &image, 1 << 1);
        fos_image_free(&mask);
    }
    fos_image cropped = turned_part(&image, LOW, PART, 13);
    size_t count = region.count;
    assert_succeeds(fos_region_from_mask(&region, &image, &cropped, &error), error);
    assert_int_equal(region.count, count);
    fos_image_free(&cropped);
    fos_image_free(&image);
    fos_region_free(&region);
}

static void a_mask_that_lies_elsewhere_is_refused_with_both_geometries(void **state)
{
    (void)state;
    static const struct {
        double shift;
        bool unplaced;
        const char *cause;
    } faults[] = {{500, false, "lies outside the image"},
                  {10, false, "part of the region"},
                  {11, false, "part of the region"},
                  {0, true, "where it lies"}};
    fos_image image = labelled(FOS_UINT8, true);
    fos_region region = {0};
    fos_error error;
    for (size_t i = 0; i < FOS_COUNT(faults); i++) {
        fos_image mask = image;
        mask.origin[2] += faults[i].shift;
        mask.has_place = !faults[i].unplaced;
        assert_int_equal(fos_region_from_labels(&region, &mask, &image, NULL, &error), -1);
        assert_contains(error.message, faults[i].cause);
        assert_contains(error.message, "The mask: 11x9x7, spacing");
        assert_contains(error.message,
                        "The image: 11x9x7, spacing 1 x 0.5 x 2.5 mm, origin (10.3, -20.7, 5)");
    }
    fos_image_free(&image);
    fos_region_free(&region);
}

/* The mask's value nearest to a point, by projection on its axes. */
static double nearest_value(const fos_image *mask, const double point[3])
{
    size_t index = 0;
    for (int axis = 2; axis >= 0; axis--) {
        double along = 0;
        for (int k = 0; k < 3; k++)
            along += (point[k] - mask->origin[k]) * mask->direction[axis][k];
        double at = floor(along / mask->spacing[axis] + 0.5);
        if (at < 0 || at >= (double)mask->size[axis])
            return 0;
        index = index * mask->size[axis] + (size_t)at;
    }
    return value_in(mask, index);
}

static void a_mask_on_another_grid_gives_each_voxel_its_nearest(void **state)
{
    (void)state;
    fos_random random = fos_random_start(3);
    fos_image source = labelled(FOS_UINT8, false), image = {.size = {40, 38, 36}};
    fos_region region = {0};
    fos_error error;
    for (int attempt = 0; attempt < TURNS; attempt++) {
        fos_image mask = turned(&source, attempt);
        double angle = fos_random_unit(&random), step = 0.6 + fos_random_unit(&random);
        const double steps[] = {step, 0, 0, 0, cos(angle), sin(angle), 0, -sin(angle), cos(angle)};
        double origin[] = {11.5, -15.4, 12.5};
        for (int k = 0; k < 9; k++)
            origin[k % 3] -= 19 * steps[k];
        assert_succeeds(fos_image_place(&image, origin, steps, &error), error);
        fos_labels two = {.values = (double[]){2}, .count = 1};
        assert_int_equal(fos_region_from_labels(&region, &mask, &image, &two, &error), FOS_REMARK);
        assert_contains(error.message, "resampled");
        size_t count = 0;
        for (size_t i = 0; i < fos_image_pixels(&image); i++) {
            double index[3], point[3];
            for (size_t axis = 0, rest = i; axis < 3; rest /= image.size[axis++])
                index[axis] = (double)(rest % image.size[axis]);
            fos_image_locate(&image, index, point);
            if (nearest_value(&mask, point) == 2) {
                assert_true(nearest_value(&region.inside, point) == 1);
                count++;
            }
        }
        assert_int_equal(region.count, count);
        fos_image_free(&mask);
    }
    fos_image_free(&source);
    fos_region_free(&region);
}

/* A cube on the grid of whole steps, with its middle marked. `way` is -1 for NIfTI's axes. */
static fos_image cube(size_t side, double origin, double spacing, double way)
{
    fos_image made = {0};
    fos_error error;
    const double steps[9] = {[0] = way * spacing, [4] = way * spacing, [8] = spacing};
    assert_succeeds(
        fos_image_shape(&made, FOS_UINT8, (size_t[]){side, side, side}, 1, &error) ||
            fos_image_place(&made, (double[]){way * origin, way * origin, origin}, steps, &error),
        error);
    memset(made.pixels, 0, fos_image_bytes(&made));
    fos_image_put(&made, fos_image_pixels(&made) / 2, 1, &(double){1});
    return made;
}

static void a_mask_is_not_moved_by_geometry_that_was_lost(void **state)
{
    (void)state;
    static const struct {
        size_t side; /* of the mask; the image's is 9 */
        double origin, images_origin, spacing;
        const char *cause;
        size_t corner;
    } attempts[] = {{9, 0, -2, 1, .cause = "identity affine"},
                    {9, 0, -80.5, 1, .cause = "identity affine"},
                    {5, 0, -2, 1, .cause = "identity affine"},
                    {9, 0, -4, 2, .cause = "an origin of 0"},
                    {9, -2, 0, 1, .cause = "an origin of 0"},
                    {9, 0, 0, 1, .corner = 4},
                    {5, 0, 0, 1, .corner = 2},
                    {5, 3, 0, 1, .corner = 5},
                    {15, 0, 2, 1, .corner = 5},
                    {9, 12, 10, 1, .corner = 6}};
    fos_region region = {0};
    fos_error error;
    for (size_t i = 0; i < 2 * FOS_COUNT(attempts); i++) {
        size_t t = i / 2;
        double way = i % 2 ? -1 : 1;
        fos_image mask = cube(attempts[t].side, attempts[t].origin, attempts[t].spacing, way),
                  image = cube(9, attempts[t].images_origin, attempts[t].spacing, way);
        assert_int_equal(fos_region_from_mask(&region, &mask, &image, &error),
                         attempts[t].cause ? -1 : 0);
        if (attempts[t].cause)
            assert_contains(error.message, attempts[t].cause);
        else
            assert_int_equal(region.corner[0], attempts[t].corner);
        fos_image_free(&mask);
        fos_image_free(&image);
    }
    /* Nor is it mirrored, though it then covers the image exactly. */
    fos_image bare = cube(9, 0, 1, 1), mirrored = turned(&bare, 1);
    assert_int_equal(fos_region_from_mask(&region, &bare, &mirrored, &error), -1);
    assert_contains(error.message, "identity affine");
    assert_succeeds(fos_region_from_mask(&region, &mirrored, &bare, &error), error);
    fos_image_free(&bare);
    fos_image_free(&mirrored);
    fos_region_free(&region);
}

static void geometry_that_was_lost_in_part_is_not_resampled(void **state)
{
    (void)state;
    fos_image image = cube(9, 7, 2, 1), unspaced = cube(9, 7, 1, 1), bare = cube(20, 0, 1, 1),
              finer = cube(9, 7, 1.9, 1), nudged = cube(9, 0.4, 2, 1), at_zero = cube(9, 0, 2, 1),
              speck = cube(3, 9.5, 0.1, 1), oblique = image;
    fos_region region = {0};
    fos_error error;
    const double steps[] = {1.2, 1.6, 0, -1.6, 1.2, 0, 0, 0, 2};
    assert_succeeds(fos_image_place(&oblique, image.origin, steps, &error), error);
    const struct {
        const fos_image *mask, *image;
        int status;
        const char *said;
    } pairs[] = {
        {&unspaced, &image, -1, "lost its spacing"}, {&image, &oblique, -1, "lost its directions"},
        {&bare, &image, -1, "identity affine"},      {&speck, &image, FOS_ABSENT, "so small"},
        {&finer, &image, FOS_REMARK, "resampled"},   {&nudged, &at_zero, FOS_REMARK, "resampled"}};
    for (size_t i = 0; i < FOS_COUNT(pairs); i++) {
        assert_int_equal(
            fos_region_from_labels(&region, pairs[i].mask, pairs[i].image, NULL, &error),
            pairs[i].status);
        assert_contains(error.message, pairs[i].said);
    }
    fos_image *made[] = {&image, &unspaced, &bare, &finer, &nudged, &at_zero, &speck};
    for (size_t i = 0; i < FOS_COUNT(made); i++)
        fos_image_free(made[i]);
    fos_region_free(&region);
}

static void labels_are_chosen_in_every_pixel_type(void **state)
{
    (void)state;
    fos_region region = {0};
    fos_error error;
    for (fos_pixel type = FOS_UINT8; type <= FOS_FLOAT64; type++) {
        fos_image image = labelled(type, false), mask = turned(&image, 21);
        assert_int_equal(fos_region_from_labels(&region, &mask, &image, NULL, &error), -1);
        assert_contains(error.message, "1, 2 and 4");
        fos_labels core = {.values = (double[]){1, 3, 4}, .count = 3};
        assert_succeeds(fos_region_from_labels(&region, &mask, &image, &core, &error), error);
        assert_region_is(&region, &image, 1 << 1 | 1 << 4);
        fos_labels none = {.values = (double[]){3, 258}, .count = 2};
        assert_int_equal(fos_region_from_labels(&region, &mask, &image, &none, &error), FOS_ABSENT);
        assert_int_equal(region.count, 0);
        assert_contains(error.message, "3, 258");
        if (fos_pixel_is_float(type)) {
            fos_image_put(&mask, 0, 1, &(double){1.5});
            assert_int_equal(fos_region_from_labels(&region, &mask, &image, &core, &error), -1);
            assert_contains(error.message, "1.5, which is no label");
        }
        fos_image_free(&image);
        fos_image_free(&mask);
    }
    fos_region_free(&region);
}

static void values_survive_conversion_or_take_the_nearest(void **state)
{
    (void)state;
    static const double values[] = {-40000, -1.5, 0.4, 255.6, 70000, NAN};
    static const double nearest[][6] = {[FOS_UINT8] = {0, 0, 0, 255, 255, 0},
                                        [FOS_UINT16] = {0, 0, 0, 256, 65535, 0},
                                        [FOS_INT16] = {-32768, -2, 0, 256, 32767, 0}};
    static const fos_pixel types[] = {FOS_UINT8, FOS_UINT16, FOS_INT16};
    fos_image image = {0};
    fos_error error;
    for (size_t t = 0; t < FOS_COUNT(types); t++) {
        assert_succeeds(fos_image_shape(&image, FOS_FLOAT64, (size_t[]){6, 500, 1}, 1, &error),
                        error);
        for (size_t i = 0; i < fos_image_pixels(&image); i += 6)
            fos_image_put(&image, i, 6, values);
        assert_succeeds(fos_image_convert(&image, types[t], &error) ||
                            fos_image_convert(&image, FOS_FLOAT32, &error),
                        error);
        for (size_t i = 0; i < fos_image_pixels(&image); i++)
            assert_close(value_in(&image, i), nearest[types[t]][i % 6], 0, 0);
    }
    fos_image_free(&image);
}

static void a_channel_is_counted_from_one(void **state)
{
    (void)state;
    fos_image image = {0}, one = {0};
    fos_error error;
    for (fos_pixel type = FOS_UINT8; type <= FOS_FLOAT64; type++) {
        assert_succeeds(fos_image_shape(&image, type, (size_t[]){5, 4, 2}, 5, &error), error);
        image.stacked = true;
        image.spacing[2] = 3;
        for (size_t i = 0; i < 200; i++)
            fos_image_put(&image, i, 1, &(double){(double)i});
        assert_int_equal(fos_image_to_grey(&image, &error), -1);
        assert_contains(error.message, "channel=");
        assert_int_equal(fos_image_take_channel(&one, &image, 0, &error), -1);
        assert_int_equal(fos_image_take_channel(&one, &image, 6, &error), -1);
        assert_succeeds(fos_image_take_channel(&one, &image, 2, &error) ||
                            fos_image_take_channel(&image, &image, 2, &error),
                        error);
        assert_same_image(&image, &one);
        assert_close(one.spacing[2], 3, 0, 0);
        for (size_t i = 0; i < 40; i++)
            assert_close(value_in(&one, i), (double)(5 * i + 1), 0, 0);
    }
    fos_image_free(&image);
    fos_image_free(&one);
}

TEST_MAIN(cmocka_unit_test(a_mask_in_any_order_or_crop_gives_the_same_region),
          cmocka_unit_test(a_mask_that_lies_elsewhere_is_refused_with_both_geometries),
          cmocka_unit_test(a_mask_on_another_grid_gives_each_voxel_its_nearest),
          cmocka_unit_test(geometry_that_was_lost_in_part_is_not_resampled),
          cmocka_unit_test(a_mask_is_not_moved_by_geometry_that_was_lost),
          cmocka_unit_test(labels_are_chosen_in_every_pixel_type),
          cmocka_unit_test(values_survive_conversion_or_take_the_nearest),
          cmocka_unit_test(a_channel_is_counted_from_one))
