/* The extractors that need no mask, on drawn heads. */
#include "heads.h"

#include <math.h>
#include <string.h>

static extraction open_extractor(const char *name, const char *params)
{
    extraction run = {.component = test_component("extractor", name, "%s", params)};
    run.api = run.component->plugin->api;
    run.workspace = run.api->open(run.component->params, 2, &run.error);
    assert_succeeds(!run.workspace, run.error);
    assert_false(fos_extractor_needs_region(run.component));
    return run;
}

static double head_feature(const char *params, scene plan, const char *name)
{
    extraction run = open_extractor("head", params);
    test_case sample = draw(plan);
    assert_succeeds(run.api->extract(run.workspace, &sample.image, NULL, run.values, &run.error),
                    run.error);
    fos_names names = run.api->features(run.workspace);
    size_t at = fos_nearest_name(name, names.items, names.count);
    assert_string_equal(names.items[at], name);
    double value = run.values[at];
    case_free(&sample);
    extraction_close(&run);
    return value;
}

static void the_region_is_the_head_less_what_is_peeled(void **state)
{
    (void)state;
    const char *area = "head_original_shape2D_PixelSurface";
    scene plan = typical;
    plan.has_spacing = true;
    plan.head_x = 12;
    for (plan.height = plan.width; plan.height >= plan.width / 2; plan.height /= 2) {
        assert_close(head_feature("{}", plan, area), M_PI * 80 * 80, 0.03, 0);
        assert_close(head_feature("{\"depth_mm\": 20}", plan, area), M_PI * 60 * 60, 0.04, 0);
    }
}

static void peeling_the_skull_leaves_the_brain(void **state)
{
    (void)state;
    scene plan = typical;
    plan.texture = 0;
    const char *raw = "{\"depth_mm\": 14, \"of\": {\"plugin\": \"radiomics\", \"params\": "
                      "{\"normalize\": false}}}";
    assert_close(head_feature(raw, plan, "head_original_firstorder_Minimum"),
                 plan.gain + plan.offset, 0.01, 0);
}

static void no_head_gives_missing_values(void **state)
{
    (void)state;
    scene plan = typical;
    plan.gain = 0;
    assert_true(isnan(head_feature("{}", plan, "head_original_firstorder_Mean")));
    plan = typical;
    plan.half_height = 50;
    assert_true(isnan(head_feature("{\"depth_mm\": 70}", plan, "head_original_firstorder_Mean")));
}

enum { SIDE = 64, AREA = SIDE * SIDE };

static void draw_picture(const char *params, const fos_image *image, uint8_t *picture)
{
    extraction run = open_extractor("picture", params);
    assert_succeeds(run.api->draw(run.workspace, image, NULL, picture, &run.error), run.error);
    extraction_close(&run);
}

static void deep_images_span_black_to_white_despite_stray_pixels(void **state)
{
    (void)state;
    fos_image image = {0};
    fos_error error;
    for (int is_float = 0; is_float < 2; is_float++) {
        assert_succeeds(fos_image_shape(&image, is_float ? FOS_FLOAT32 : FOS_UINT16,
                                        (size_t[]){SIDE, SIDE, 1}, 1, &error),
                        error);
        for (size_t i = 0; i < AREA; i++) {
            if (is_float)
                ((float *)image.pixels)[i] = i == 1 ? 1e9F : i == 2 ? NAN : (float)(i % SIDE) - 9;
            else
                ((uint16_t *)image.pixels)[i] = i == 1 ? 60000 : (uint16_t)(100 + 10 * (i % SIDE));
        }
        uint8_t picture[AREA];
        draw_picture("{\"size\": 64}", &image, picture);
        assert_int_equal(picture[1], 255);
        for (size_t i = SIDE; i < AREA; i++)
            assert_close(picture[i], 255.0 * (double)(i % SIDE) / (SIDE - 1), 0, 0.501);
    }
    fos_image_free(&image);
}

static void a_picture_of_the_head_ignores_its_place_in_the_frame(void **state)
{
    (void)state;
    uint8_t pictures[2][AREA];
    for (int moved = 0; moved < 2; moved++) {
        scene plan = typical;
        plan.texture = 0;
        plan.head_x += 32 * moved;
        plan.x += 32 * moved;
        test_case sample = draw(plan);
        draw_picture("{\"size\": 64, \"region\": \"head\"}", &sample.image, pictures[moved]);
        case_free(&sample);
    }
    for (size_t i = 0; i < AREA; i++)
        assert_close(pictures[0][i], pictures[1][i], 0, 1);
    const uint8_t *middle = pictures[0] + AREA / 2;
    assert_true(middle[3] == 0 && middle[6] > 0); /* the margin is 5.3 pixels */
}

TEST_MAIN(cmocka_unit_test(the_region_is_the_head_less_what_is_peeled),
          cmocka_unit_test(peeling_the_skull_leaves_the_brain),
          cmocka_unit_test(no_head_gives_missing_values),
          cmocka_unit_test(deep_images_span_black_to_white_despite_stray_pixels),
          cmocka_unit_test(a_picture_of_the_head_ignores_its_place_in_the_frame))
