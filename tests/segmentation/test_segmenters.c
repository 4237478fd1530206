/* The segmenter on scans whose lesion is known exactly. */
#include "lessons.h"
#include "scans.h"

#include <foschia/segmenter.h>

#include <stdlib.h>
#include <string.h>

/* Frees the image. */
static uint8_t *segment(const char *name, const char *params, fos_image *image,
                        const fos_hint *hint)
{
    fos_component *made = test_component("segmenter", name, "%s", params);
    const fos_segmenter *api = made->plugin->api;
    uint8_t *mask = calloc(fos_image_pixels(image) + 1, 1);
    fos_error error;
    assert_succeeds(
        api->segment(made->params, &(fos_series){image, hint, hint != NULL, 0}, mask, &error),
        error);
    fos_component_free(made);
    fos_image_free(image);
    return mask;
}

/* -1 if nothing was outlined. */
static double score(const scan *plan, const char *params, const fos_hint *hint)
{
    fos_image image = draw_scan(plan);
    size_t pixels = fos_image_pixels(&image);
    uint8_t *mask = segment("fuzzy", params, &image, hint);
    double dice = memchr(mask, 1, pixels) ? dice_with(plan, mask, LESION) : -1;
    free(mask);
    return dice;
}

static fos_hint hint_for(const scan *plan, bool is_box)
{
    fos_hint hint = {.is_box = is_box, .low = {SIZE_MAX, SIZE_MAX, SIZE_MAX}};
    for (size_t i = 0; i < plan->side * plan->side * plan->slices; i++) {
        size_t at[] = {i % plan->side, i / plan->side % plan->side, i / plan->side / plan->side};
        for (int axis = 0; part_at(plan, i) == LESION && axis < 3; axis++) {
            hint.low[axis] = at[axis] < hint.low[axis] ? at[axis] : hint.low[axis];
            hint.high[axis] = at[axis] > hint.high[axis] ? at[axis] : hint.high[axis];
        }
    }
    for (int axis = 0; !is_box && axis < 3; axis++)
        hint.low[axis] = hint.high[axis] = (hint.low[axis] + hint.high[axis]) / 2 + (axis == 0);
    return hint;
}

static void finds_a_lesion_whatever_the_framing(void **state)
{
    (void)state;
    scan plans[] = {usual, usual, usual, usual, usual, usual};
    plans[1].side = 420;
    plans[2].degrees = 17;
    plans[3].shading = -0.2;
    plans[4].stripped = true;
    plans[5].x = 0; /* on the midline */
    plans[5].brightness = 190;
    for (size_t i = 0; i < FOS_COUNT(plans); i++)
        assert_true(score(&plans[i], "{}", NULL) > 0.93);
}

/* The lesion is its own mirror image from front to back, and a ventricle is not. */
static void finds_a_lesion_in_a_head_on_its_side(void **state)
{
    (void)state;
    scan plan = usual;
    plan.degrees = 90;
    plan.y = 0;
    plan.brightness = 135;
    scan ventricle = plan;
    ventricle.x = 0;
    ventricle.y = -40;
    fos_image image = draw_scan(&plan);
    for (size_t i = 0; i < fos_image_pixels(&image); i++)
        ((float *)image.pixels)[i] *= part_at(&ventricle, i) == LESION ? 0.2F : 1;
    uint8_t *mask = segment("fuzzy", "{}", &image, NULL);
    assert_true(dice_with(&plan, mask, LESION) > 0.93);
    free(mask);
}

static void finds_a_lesion_in_a_stripped_and_standardised_brain(void **state)
{
    (void)state;
    scan plan = usual;
    plan.stripped = true;
    fos_image image = draw_scan(&plan);
    float *values = image.pixels;
    values[plan.side * (plan.side + 1) / 2] = 5; /* fluid */
    for (size_t i = 0; i < fos_image_pixels(&image); i++)
        values[i] = part_at(&plan, i) == AIR ? 0 : (values[i] - 103) / 14;
    uint8_t *mask = segment("fuzzy", "{}", &image, NULL);
    assert_true(dice_with(&plan, mask, LESION) > 0.93);
    free(mask);
}

static void outlines_nothing_in_a_healthy_or_symmetric_head(void **state)
{
    (void)state;
    scan plans[] = {usual, usual, usual};
    plans[0].radius = plans[1].radius = 0;
    plans[1].shading = 0.2;
    plans[2].twin = true;
    plans[2].x = 42;
    plans[2].radius = 10;
    plans[2].brightness = 130;
    plans[2].degrees = -12;
    for (size_t i = 0; i < FOS_COUNT(plans); i++)
        assert_true(score(&plans[i], "{}", NULL) == -1);
    plans[2].twin = false;
    assert_true(score(&plans[2], "{}", NULL) > 0.85);
}

static void every_clusterer_outlines_a_series_and_leaves_its_ends_empty(void **state)
{
    (void)state;
    scan plan = usual;
    plan.side = 100;
    plan.slices = 7;
    for (size_t i = 0; i < fos_registry_count(test_registry()); i++) {
        const fos_plugin *plugin = fos_registry_plugin(test_registry(), i);
        if (strcmp(plugin->kind, "clusterer") != 0)
            continue;
        char params[100];
        snprintf(params, sizeof params, "{'clusterer': '%s'}", plugin->name);
        fos_image image = draw_scan(&plan);
        size_t area = plan.side * plan.side;
        uint8_t *mask = segment("fuzzy", params, &image, NULL);
        assert_true(dice_with(&plan, mask, LESION) > 0.9);
        assert_true(!memchr(mask, 1, area) && !memchr(mask + 6 * area, 1, area));
        free(mask);
    }
}

static void a_hint_finds_a_dark_lesion_too(void **state)
{
    (void)state;
    for (int attempt = 0; attempt < 8; attempt++) {
        scan plan = usual;
        plan.brightness = attempt & 1 ? 160 : 65;
        plan.slices = attempt & 4 ? 7 : 1;
        fos_hint hint = hint_for(&plan, attempt & 2);
        assert_true(score(&plan, "{}", &hint) > 0.9);
        if (attempt == 2)
            assert_true(score(&plan, "{'hints': false}", &hint) == -1);
    }
}

static void a_seed_picks_its_own_lesion(void **state)
{
    (void)state;
    scan one = usual, both = usual;
    both.twin = true;
    fos_hint seed = hint_for(&one, false);
    fos_image image = draw_scan(&both);
    uint8_t *mask = segment("fuzzy", "{}", &image, &seed);
    assert_true(dice_with(&one, mask, LESION) > 0.9);
    free(mask);
}

/* `filling` is 0 for a blank image, 1 for noise, and 2 for values that are missing or huge. */
static void try_awkward(const lesson *taught, const json_t *learnt, const size_t *size, int filling,
                        const fos_hint *hint)
{
    fos_random random = fos_random_start(3);
    fos_image image = {0};
    fos_error error;
    assert_succeeds(fos_image_shape(&image, FOS_FLOAT32, size, 1, &error), error);
    size_t pixels = fos_image_pixels(&image);
    const float wild[] = {NAN, INFINITY, -3e38F, 3e38F, 1e-42F, 0};
    for (size_t i = 0; i < pixels; i++)
        ((float *)image.pixels)[i] = filling == 0   ? 7
                                     : filling == 1 ? (float)fos_random_unit(&random)
                                                    : wild[fos_random_below(&random, 6)];
    uint8_t *found = calloc(pixels + 1, 1);
    assert_succeeds(outline_as_taught(taught, learnt, &(fos_series){&image, hint, hint != NULL, 0},
                                      found, &error),
                    error);
    uint8_t *clustered = segment("fuzzy", "{}", &image, hint);
    for (size_t i = 0; i < pixels; i++)
        assert_true((found[i] | clustered[i]) <= (filling > 0));
    free(found);
    free(clustered);
}

static void both_segmenters_bear_awkward_images(void **state)
{
    (void)state;
    const size_t sizes[][3] = {{1, 1, 1}, {600, 1, 1}, {2, 3, 2}, {48, 40, 2}};
    lesson taught;
    open_lesson(&taught);
    fos_error error;
    json_t *learnt = learn_lesson(&taught, &error);
    assert_succeeds(!learnt, error);
    for (int n = 0; n < 12; n++) {
        const size_t *size = sizes[n % 4];
        const fos_hint hints[] = {{.is_box = false},
                                  {.is_box = true},
                                  {true, .high = {size[0] - 1, size[1] - 1, size[2] - 1}}};
        for (size_t h = 0; h <= FOS_COUNT(hints); h++)
            try_awkward(&taught, learnt, size, n / 4, h ? &hints[h - 1] : NULL);
    }
    json_decref(learnt);
    close_lesson(&taught);
}

TEST_MAIN(cmocka_unit_test(finds_a_lesion_whatever_the_framing),
          cmocka_unit_test(finds_a_lesion_in_a_head_on_its_side),
          cmocka_unit_test(finds_a_lesion_in_a_stripped_and_standardised_brain),
          cmocka_unit_test(outlines_nothing_in_a_healthy_or_symmetric_head),
          cmocka_unit_test(every_clusterer_outlines_a_series_and_leaves_its_ends_empty),
          cmocka_unit_test(a_hint_finds_a_dark_lesion_too),
          cmocka_unit_test(a_seed_picks_its_own_lesion),
          cmocka_unit_test(both_segmenters_bear_awkward_images))
