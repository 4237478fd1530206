/* Round heads of flat tissues, whose features follow from their geometry. */
#include "../reader/turn.h"
#include "cases.h"

#include <foschia/cohort.h>
#include <foschia/mask.h>

#include <math.h>
#include <stdlib.h>

enum { HEAD_MM = 80, LESION_MM = 14 };
static const double LESION_AT[] = {30, -12, 18};

static const char AS_SEEN[] = "{\"estimate\": false}";

typedef struct scene {
    fos_pixel type;
    bool stripped;
    double stretch; /* of the lesion, from front to back */
} scene;

static double tissue_at(double depth, bool stripped)
{
    return depth > 12 ? 100 : stripped || depth < 0 ? 0 : depth < 6 ? 160 : 10;
}

static test_case draw(scene plan)
{
    static const size_t size[] = {96, 100, 64};
    static const double steps[] = {2, 0, 0, 0, 2, 0, 0, 0, 3}, origin[] = {-95, -99, -94.5};
    test_case made = {0};
    fos_error error;
    assert_succeeds(fos_image_shape(&made.image, plan.type, size, 1, &error) ||
                        fos_image_shape(&made.mask, FOS_UINT8, size, 1, &error) ||
                        fos_image_place(&made.image, origin, steps, &error),
                    error);
    fos_image_copy_geometry(&made.mask, &made.image);
    for (size_t z = 0, i = 0; z < size[2]; z++)
        for (size_t y = 0; y < size[1]; y++)
            for (size_t x = 0; x < size[0]; x++, i++) {
                double p[3];
                fos_image_locate(&made.image, (double[]){(double)x, (double)y, (double)z}, p);
                double depth = HEAD_MM - sqrt(p[0] * p[0] + p[1] * p[1] + p[2] * p[2]);
                double a = p[0] - LESION_AT[0], b = (p[1] - LESION_AT[1]) / (1 + plan.stretch),
                       c = p[2] - LESION_AT[2];
                bool inside = a * a + b * b + c * c < LESION_MM * LESION_MM;
                double value = tissue_at(depth, plan.stripped);
                fos_image_put(&made.image, i, 1, &(double){inside ? 200 : value});
                ((uint8_t *)made.mask.pixels)[i] = inside;
            }
    return made;
}

typedef struct result {
    char names[MOST_FEATURES][48];
    double values[MOST_FEATURES];
    size_t count;
    uint8_t picture[32 * 32];
} result;

static result run(const char *name, const char *params, const fos_image *image,
                  const fos_image *mask)
{
    fos_component *component = test_component("extractor", name, "%s", params);
    const fos_extractor *api = component->plugin->api;
    fos_error error;
    fos_region region = {0};
    result got = {0};
    void *workspace = api->open(component->params, 3, &error);
    assert_non_null(workspace);
    assert_succeeds(fos_region_from_mask(&region, mask, image, &error), error);
    assert_succeeds(api->draw ? api->draw(workspace, image, &region, got.picture, &error)
                              : api->extract(workspace, image, &region, got.values, &error),
                    error);
    fos_names names = api->features ? api->features(workspace) : (fos_names){0};
    for (; got.count < names.count; got.count++)
        strncat(got.names[got.count], names.items[got.count], sizeof got.names[0] - 1);
    api->close(workspace);
    fos_region_free(&region);
    fos_component_free(component);
    return got;
}

static result context_of(const test_case *made)
{
    return run("context", "{}", &made->image, &made->mask);
}

static double value_of(const result *got, const char *name)
{
    for (size_t i = 0; i < got->count; i++)
        if (strcmp(got->names[i], name) == 0)
            return got->values[i];
    fail_msg("no feature %s", name);
    return NAN;
}

static size_t count_missing(const result *got)
{
    size_t missing = 0;
    for (size_t i = 0; i < got->count; i++)
        missing += isnan(got->values[i]) != 0;
    return missing;
}

static void a_ball_in_a_head_has_the_features_of_its_geometry(void **state)
{
    (void)state;
    test_case made = draw((scene){.type = FOS_INT16});
    result got = context_of(&made);
    double off = hypot(hypot(LESION_AT[0], LESION_AT[1]), LESION_AT[2]);
    assert_int_equal(count_missing(&got), 0);
    assert_close(value_of(&got, "depth_below_scalp"), HEAD_MM - off, 0, 2);
    assert_close(value_of(&got, "least_depth_below_scalp"), HEAD_MM - off - LESION_MM, 0, 2);
    assert_close(value_of(&got, "distance_from_head_centre"), off / HEAD_MM, 0.03, 0);
    assert_close(value_of(&got, "distance_from_midline"), LESION_AT[0], 0, 0.5);
    assert_close(value_of(&got, "height_in_head"), 0.5 + LESION_AT[2] / (2 * HEAD_MM), 0, 0.01);
    assert_close(value_of(&got, "share_of_head"), pow((double)LESION_MM / HEAD_MM, 3), 0.08, 0);
    assert_close(value_of(&got, "diameter"), 2 * LESION_MM, 0.02, 0);
    assert_close(value_of(&got, "compactness"), 1, 0.15, 0); /* the voxels' steps lower it */
    assert_close(value_of(&got, "elongation"), 1, 0.05, 0);
    assert_close(value_of(&got, "lesion_brightness"), 2, 1e-5, 0);
    assert_close(value_of(&got, "nearby_brightness"), 1, 1e-5, 0);
    assert_close(value_of(&got, "margin_sharpness"), 1.0 / 3, 0.15, 0);
    assert_close(value_of(&got, "brain_contact"), 1, 0.01, 0);
    case_free(&made);

    made = draw((scene){.type = FOS_INT16, .stretch = 0.6});
    got = context_of(&made);
    assert_close(value_of(&got, "elongation"), 1.6, 0.05, 0);
    case_free(&made);
}

static void neither_storage_order_nor_pixel_type_matters(void **state)
{
    (void)state;
    static const char shown[] = "{'size': 32, 'region': 'lesion', 'margin': 2}";
    test_case made = draw((scene){.type = FOS_INT16, .stretch = 0.3});
    result expected = context_of(&made), picture = run("picture", shown, &made.image, &made.mask);
    result outline = run("outline", "{}", &made.image, &made.mask);
    assert_int_equal(picture.picture[16 * 32 + 16], UINT8_MAX);
    assert_close(value_of(&outline, "head_width"), 2.0 * HEAD_MM / 192, 0.03, 0);
    static const struct {
        int turn;
        fos_pixel type;
    } attempts[] = {{7, FOS_FLOAT64}, {29, FOS_UINT16}, {42, FOS_FLOAT32}};
    for (size_t t = 0; t < FOS_COUNT(attempts); t++) {
        fos_error error;
        fos_image other = turned(&made.image, attempts[t].turn);
        assert_succeeds(fos_image_convert(&other, attempts[t].type, &error), error);
        result got = run("context", "{}", &other, &made.mask);
        for (size_t i = 0; i < got.count; i++)
            assert_agree(got.names[i], got.values[i], expected.values[i], 1e-4, 1e-3);
        got = run("picture", shown, &other, &made.mask);
        assert_memory_equal(got.picture, picture.picture, sizeof got.picture);
        got = run("outline", "{}", &other, &made.mask);
        assert_memory_equal(got.values, outline.values, sizeof got.values);
        fos_image_free(&other);
    }
    case_free(&made);
}

static void a_stripped_brain_lacks_only_the_scalp(void **state)
{
    (void)state;
    test_case made = draw((scene){.type = FOS_FLOAT32, .stripped = true});
    result got = context_of(&made);
    assert_int_equal(count_missing(&got), 0);
    double out = hypot(hypot(LESION_AT[0], LESION_AT[1]), LESION_AT[2]);
    assert_close(value_of(&got, "depth_below_scalp"), HEAD_MM - out, 0, 2.5);
    got = run("context", AS_SEEN, &made.image, &made.mask);
    assert_int_equal(count_missing(&got), 2);
    assert_true(isnan(value_of(&got, "depth_below_scalp")));
    assert_close(value_of(&got, "distance_from_midline"), LESION_AT[0], 0, 0.5);
    assert_close(value_of(&got, "share_of_head"), pow(LESION_MM / (HEAD_MM - 12.0), 3), 0.08, 0);
    case_free(&made);
}

static void what_is_not_seen_is_missing(void **state)
{
    (void)state;
    static const struct {
        size_t low[3], size[3], missing;
    } parts[] = {{{0, 0, 30}, {96, 100, 16}, 7}, /* a slab has no place */
                 {{45, 25, 28}, {34, 36, 20}, 42}};
    test_case made = draw((scene){.type = FOS_UINT8});
    for (size_t p = 0; p < FOS_COUNT(parts); p++) {
        fos_image part = turned_part(&made.image, parts[p].low, parts[p].size, 0);
        result got = run("context", AS_SEEN, &part, &made.mask);
        assert_int_equal(count_missing(&got), parts[p].missing);
        got = run("context", "{}", &part, &made.mask);
        assert_int_equal(count_missing(&got), 7);
        assert_close(value_of(&got, "lesion_brightness"), 2, 0, 0.01);
        assert_close(value_of(&got, "diameter"), 2 * LESION_MM, 0, 1);
        fos_image_free(&part);
    }
    fos_error error;
    fos_image bare = made.image;
    assert_succeeds(fos_image_shape(&bare, bare.type, bare.size, 1, &error), error);
    result got = run("context", "{}", &bare, &made.mask);
    assert_int_equal(count_missing(&got), 42);
    memset(made.image.pixels, 0, fos_image_bytes(&made.image));
    got = context_of(&made);
    assert_int_equal(count_missing(&got), 42);
    case_free(&made);
}

static void a_peeled_head_is_a_smaller_ball(void **state)
{
    (void)state;
    test_case made = draw((scene){.type = FOS_INT16});
    result got = run("head", "{'of': 'context', 'depth_mm': 50}", &made.image, &made.mask);
    assert_close(value_of(&got, "head_diameter"), 2 * (HEAD_MM - 50), 0, 4);
    assert_close(value_of(&got, "head_distance_from_head_centre"), 0, 0, 0.01);
    case_free(&made);
}

static void the_phantom_in_planes_has_every_feature(void **state)
{
    (void)state;
    fos_component *phantom = test_component("cohort", "phantom", "{'size': 96, 'planes': 48}");
    const fos_cohort *api = phantom->plugin->api;
    test_case made = {0};
    fos_error error;
    assert_succeeds(api->draw(phantom->params, 7, &made.image, &made.mask, &error), error);
    result got = context_of(&made);
    assert_int_equal(count_missing(&got), 0);
    assert_close(value_of(&got, "height_in_head"), 0.5, 0, 0.02);
    case_free(&made);
    fos_component_free(phantom);
}

TEST_MAIN(cmocka_unit_test(a_ball_in_a_head_has_the_features_of_its_geometry),
          cmocka_unit_test(neither_storage_order_nor_pixel_type_matters),
          cmocka_unit_test(a_stripped_brain_lacks_only_the_scalp),
          cmocka_unit_test(what_is_not_seen_is_missing),
          cmocka_unit_test(a_peeled_head_is_a_smaller_ball),
          cmocka_unit_test(the_phantom_in_planes_has_every_feature))
