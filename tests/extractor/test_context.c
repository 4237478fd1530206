/* The context and outline extractors, on drawn heads whose features follow from their geometry. */
#include "heads.h"

#include <foschia/cohort.h>
#include <foschia/random.h>

#include <math.h>
#include <string.h>

static extraction open_extractor(const char *name, const char *params)
{
    extraction run = {.component = test_component("extractor", name, "%s", params)};
    run.api = run.component->plugin->api;
    run.workspace = run.api->open(run.component->params, 2, &run.error);
    assert_succeeds(!run.workspace, run.error);
    run.names = run.api->features(run.workspace);
    assert_in_range(run.names.count, 1, FOS_COUNT(run.values));
    return run;
}

/* Whatever the case, there is no error and no infinity. Frees the case. */
static void measure_case(extraction *run, test_case sample)
{
    assert_succeeds(extraction_run(run, &sample), run->error);
    for (size_t i = 0; i < run->names.count; i++)
        assert_false(isinf(run->values[i]));
    case_free(&sample);
}

static extraction context, outline;

static void measure(scene plan)
{
    measure_case(&context, draw(plan));
}

static double value_in(const extraction *run, const char *name)
{
    for (size_t i = 0; i < run->names.count; i++)
        if (strcmp(run->names.items[i], name) == 0)
            return run->values[i];
    fail_msg("there is no feature %s", name);
    return NAN;
}

#define expect(name, expected, within) assert_close(value_in(&context, name), expected, 0, within)
#define expect_outline(name, expected, within)                                                     \
    assert_close(value_in(&outline, name), expected, 0, within)
#define expect_missing(name) assert_true(isnan(value_in(&context, name)))

static size_t count_missing(const extraction *run)
{
    size_t missing = 0;
    for (size_t i = 0; i < run->names.count; i++)
        missing += isnan(run->values[i]) != 0;
    return missing;
}

static void assert_same(const extraction *actual, const extraction *expected, double relative,
                        double absolute)
{
    for (size_t i = 0; i < actual->names.count; i++)
        assert_agree(actual->names.items[i], actual->values[i], expected->values[i], relative,
                     absolute);
}

static void place_and_shape_follow_from_the_geometry(void **state)
{
    (void)state;
    measure(typical); /* 30 mm from the centre */
    assert_int_equal(count_missing(&context), 0);
    expect("depth_below_scalp", 50, 1);
    expect("least_depth_below_scalp", 35, 1.5);
    expect("relative_depth", 35.0 / 80, 0.02);
    expect("distance_from_head_centre", 30.0 / 80, 0.01);
    expect("distance_from_midline", 24, 0.5);
    expect("height_in_head", 98.0 / 160, 0.01);
    expect("share_of_head", 15.0 * 15 / (80 * 80), 0.002);
    expect("diameter", 30, 0.6);
    expect("compactness", 1, 0.06); /* a stepped margin is nearer than a smooth one */
    expect("elongation", 1, 0.01);

    scene oval = typical;
    oval.radius = 10;
    oval.stretch = 2;
    measure(oval);
    expect("elongation", 2, 0.05);
    expect("compactness", 0.85, 0.06); /* by numerical integration */
}

static void a_solid_lesion_in_brain_has_no_cleft(void **state)
{
    (void)state;
    measure(typical);
    const char *const twice[] = {"lesion_brightness",       "enhancement",
                                 "rim_brightness",          "lesion_to_cleft_brightness",
                                 "rim_to_cleft_brightness", "rim_to_surroundings_brightness"};
    const char *const one[] = {
        "enhancing_share",    "core_to_rim_brightness", "cleft_brightness",
        "sharp_margin_share", "brain_contact",          "adjacent_brightness",
        "nearby_brightness",  "distant_brightness",     "share_brighter_than_surroundings"};
    const char *const none[] = {
        "necrotic_share",        "lesion_roughness", "bone_or_fluid_contact",
        "vessel_or_fat_contact", "nearby_variation", "nearby_roughness",
        "distant_roughness",     "oedema_share",     "enhancement_beyond_margin",
        "bone_or_air_nearby"};
    for (size_t i = 0; i < FOS_COUNT(twice); i++)
        expect(twice[i], 2, 0.01);
    for (size_t i = 0; i < FOS_COUNT(one); i++)
        expect(one[i], 1, 0.01);
    for (size_t i = 0; i < FOS_COUNT(none); i++)
        expect(none[i], 0, 1e-4);
    expect("margin_sharpness", (2.0 - 1) / (2 + 1), 0.01);
}

static void a_cleft_is_found_where_a_ring_misses_it(void **state)
{
    (void)state;
    scene plan = typical;
    plan.cleft_mm = 3;
    measure(plan);
    expect("cleft_brightness", CLEFT, 0.02);
    expect("lesion_to_cleft_brightness", 2 / CLEFT, 0.2);
    expect("rim_to_cleft_brightness", 2 / CLEFT, 0.2);
    expect("bone_or_fluid_contact", 1, 0);
    expect("brain_contact", 0, 0);
    expect("nearby_brightness", 1, 1e-4);
    expect("bone_or_air_nearby", (18.0 * 18 - 15 * 15) / (31 * 31 - 15 * 15), 0.04);
}

static void a_dark_core_lowers_enhancement(void **state)
{
    (void)state;
    scene plan = typical;
    plan.core_radius = 9;
    measure(plan);
    double dark = 9.0 * 9 / (15 * 15), deviation = (2 - CORE) * sqrt(dark * (1 - dark));
    expect("lesion_brightness", 2, 0.2);
    expect("enhancement", CORE, 1e-4);
    expect("necrotic_share", dark, 0.03);
    expect("enhancing_share", 1 - dark, 0.03);
    expect("lesion_variation", deviation / (dark * CORE + (1 - dark) * 2), 0.04);
    expect("solid_enhancement", 1 / deviation, 0.25);
    plan.core_radius = 11;
    measure(plan);
    expect("core_to_rim_brightness", CORE / 2, 0.01);
}

/* Scales the brightness right of the lesion's centre, outside the lesion. */
static test_case with_right_side(double factor)
{
    scene plan = typical;
    plan.x = plan.y = 0;
    test_case sample = draw(plan);
    for (size_t y = 256 - 50; y < 256 + 50; y++)
        for (size_t x = 256; x < 256 + 50; x++)
            if (!case_marks(&sample, x, y))
                case_set(&sample, x, y, factor * case_value(&sample, x, y), false);
    return sample;
}

static void contacts_are_shares_of_the_margin(void **state)
{
    (void)state;
    measure_case(&context, with_right_side(0.2));
    expect("bone_or_fluid_contact", 0.5, 0.04);
    expect("brain_contact", 0.5, 0.04);
    expect("adjacent_variation", 0.8, 0.02);
    measure_case(&context, with_right_side(2));
    expect("vessel_or_fat_contact", 0.5, 0.04);
    expect("enhancement_beyond_margin", 0.5, 0.02);
    expect("sharp_margin_share", 0.5, 0.04);
    measure_case(&context, with_right_side(0.8));
    expect("oedema_share", 0.5, 0.07);
}

static void roughness_is_a_slope_per_millimetre(void **state)
{
    (void)state;
    scene plan = typical;
    plan.type = FOS_FLOAT32;
    plan.x = plan.y = 0;
    test_case sample = draw(plan);
    for (size_t y = 256 - 70; y < 256 + 70; y++)
        for (size_t x = 256 - 70; x < 256 + 70; x++)
            case_set(&sample, x, y, 100 + ((double)x - 255.5) / 2, case_marks(&sample, x, y));
    measure_case(&context, sample);
    expect("lesion_roughness", 0.01, 3e-4);
    expect("adjacent_roughness", 0.01, 3e-4);
    expect("distant_roughness", 0.01, 3e-4);
}

static scene textured(void)
{
    scene plan = typical;
    plan.half_height = 96;
    plan.texture = 0.2;
    plan.core_radius = 6;
    plan.cleft_mm = 4;
    plan.type = FOS_FLOAT32;
    return plan;
}

static void assert_unchanged_by(scene plan, double relative, double absolute)
{
    measure(textured());
    extraction before = context;
    assert_int_equal(count_missing(&before), 0);
    measure(plan);
    assert_same(&context, &before, relative, absolute);
}

static void mirroring_changes_nothing(void **state)
{
    (void)state;
    scene plan = textured();
    plan.x = -plan.x;
    assert_unchanged_by(plan, 1e-4, 1e-5);
}

static void gain_and_bit_depth_change_little(void **state)
{
    (void)state;
    scene plan = textured();
    plan.gain = 3e-7;
    assert_unchanged_by(plan, 1e-4, 1e-5);
    plan.gain = 3;
    plan.offset = -1; /* as in a z-scored image */
    assert_unchanged_by(plan, 1e-4, 1e-5);
    plan = textured();
    plan.type = FOS_UINT16;
    plan.gain = 20000;
    assert_unchanged_by(plan, 1e-3, 1e-3);
    plan.type = FOS_UINT8;
    plan.gain = 100;
    assert_unchanged_by(plan, 0.01, 0.01);
}

static void an_offset_changes_nothing(void **state)
{
    (void)state;
    const double offsets[] = {30, 300, 1024, 32768};
    for (int stripped = 0; stripped < 2; stripped++) {
        scene plan = textured();
        plan.width = plan.height = 300; /* so that resampling rounds */
        plan.type = FOS_UINT16;
        plan.gain = 1000;
        plan.stripped = stripped;
        plan.x = 45; /* its rings reach what stripping erased */
        measure(plan);
        extraction before = context;
        assert_int_equal(count_missing(&before), 0);
        for (size_t i = 0; i < FOS_COUNT(offsets); i++) {
            plan.offset = offsets[i];
            measure(plan);
            assert_same(&context, &before, 2e-3, 2e-3);
        }
    }
}

static void black_is_read_from_noisy_air(void **state)
{
    (void)state;
    scene plan = typical;
    plan.type = FOS_UINT16;
    plan.gain = 1000;
    plan.offset = 1024;
    test_case sample = draw(plan);
    fos_random random = fos_random_start(6);
    for (size_t y = 0; y < plan.height; y++)
        for (size_t x = 0; x < plan.width; x++)
            if (case_value(&sample, x, y) == plan.offset) {
                double real = fos_random_normal(&random), imaginary = fos_random_normal(&random);
                case_set(&sample, x, y, round(plan.offset + 20 * hypot(real, imaginary)), false);
            }
    for (size_t x = 0; x < 40; x++)
        case_set(&sample, x, 0, 0, false); /* stray pixels, below the air */
    measure_case(&context, sample);
    assert_int_equal(count_missing(&context), 0);
    expect("lesion_brightness", 2, 0.03);
    expect("depth_below_scalp", 50, 1);
}

static void resolution_changes_little(void **state)
{
    (void)state;
    scene plan = textured();
    plan.width = plan.height = 256;
    assert_unchanged_by(plan, 0.06, 0.06);
    plan.width = plan.height = 777;
    assert_unchanged_by(plan, 0.06, 0.06);
    plan.height = 400;
    plan.has_spacing = true;
    assert_unchanged_by(plan, 0.06, 0.06);
}

static void spacing_is_used_where_there_is_some(void **state)
{
    (void)state;
    scene child = typical;
    child.half_width = child.half_height = 64;
    measure(child);
    expect("diameter", 30 * 160.0 / 128, 1);
    expect("depth_below_scalp", 34 * 160.0 / 128, 1);
    child.has_spacing = true;
    measure(child);
    expect("diameter", 30, 0.3);
    expect("depth_below_scalp", 34, 1);
}

static void the_frame_is_not_skin(void **state)
{
    (void)state;
    scene plan = typical;
    plan.head_y = plan.y = 68; /* 60 mm above the frame, which hides 20 mm, as at a neck */
    plan.x = 0;
    measure(plan);
    expect("depth_below_scalp", 80, 1);
}

static void a_tight_frame_loses_nothing(void **state)
{
    (void)state;
    scene plan = typical;
    plan.head_x = plan.head_y = -51; /* 3 mm of scalp are lost on two sides */
    plan.x += plan.head_x;
    plan.y = plan.head_y + 18;
    measure(plan);
    assert_int_equal(count_missing(&context), 0);
    expect("diameter", 30, 1);
    expect("depth_below_scalp", 50, 2);
}

static void expect_all_but_place(void)
{
    expect("diameter", 30, 0.6);
    expect("lesion_brightness", 2, 1e-4);
    expect_missing("depth_below_scalp");
    expect_missing("distance_from_midline");
    assert_int_equal(count_missing(&context), 7);
}

/* The frame hides `hidden_mm` of the head towards (dx, dy), and none of the lesion. */
static scene cut_towards(int dx, int dy, double hidden_mm)
{
    scene plan = typical;
    double shift = FIELD / 2 - plan.half_width + hidden_mm;
    plan.head_x = dx * shift;
    plan.head_y = dy * shift;
    plan.x = dx * (shift - 30);
    plan.y = dy * (shift - 30);
    return plan;
}

static void half_a_head_gives_no_place_and_no_scale(void **state)
{
    (void)state;
    const int towards[][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    for (size_t i = 0; i < FOS_COUNT(towards); i++) {
        scene plan = cut_towards(towards[i][0], towards[i][1], 80);
        measure(plan);
        assert_int_equal(count_missing(&context), context.names.count);
        plan.has_spacing = true;
        measure(plan);
        expect_all_but_place();
        measure_case(&outline, draw(plan));
        assert_int_equal(count_missing(&outline), 0);
    }
}

static void the_width_survives_a_cut_at_the_top_alone(void **state)
{
    (void)state;
    measure(cut_towards(0, -1, 28));
    expect_all_but_place();
    measure(cut_towards(-1, 0, 28));
    assert_int_equal(count_missing(&context), context.names.count);
}

/* The lesion and `margin_mm` around it, which must lie within the field. */
static test_case cropped(scene plan, double margin_mm)
{
    test_case whole = draw(plan);
    double pixels_per_mm = (double)plan.width / FIELD, reach = plan.radius + margin_mm;
    size_t left = (size_t)((FIELD / 2 + plan.x - reach) * pixels_per_mm);
    size_t top = (size_t)((FIELD / 2 + plan.y - reach) * pixels_per_mm);
    size_t side = (size_t)(2 * reach * pixels_per_mm);
    test_case crop = case_new(plan.type, side, side);
    memcpy(crop.image.spacing, whole.image.spacing, sizeof crop.image.spacing);
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side; x++)
            case_set(&crop, x, y, case_value(&whole, left + x, top + y),
                     case_marks(&whole, left + x, top + y));
    case_free(&whole);
    return crop;
}

static void a_crop_around_the_lesion_is_no_head(void **state)
{
    (void)state;
    fos_random random = fos_random_start(5);
    for (int attempt = 0; attempt < 60; attempt++) {
        scene plan = textured();
        plan.width = plan.height = 256;
        plan.has_spacing = attempt % 2;
        plan.brightness = 1.5 + 3 * fos_random_unit(&random);
        double angle = 2 * M_PI * fos_random_unit(&random), out = 54 * fos_random_unit(&random);
        plan.x = out * cos(angle);
        plan.y = out * sin(angle);
        measure_case(&context, cropped(plan, 5 + 20 * fos_random_unit(&random)));
        assert_int_equal(count_missing(&context), context.names.count);
    }
}

static void a_label_beside_the_head_is_ignored(void **state)
{
    (void)state;
    measure(typical);
    extraction before = context;
    test_case sample = draw(typical);
    for (size_t y = 10; y < 30; y++)
        for (size_t x = 10; x < 90; x++)
            case_set(&sample, x, y, 255, false);
    measure_case(&context, sample);
    assert_same(&context, &before, 0.02, 0.02);
}

static test_case headless(size_t side, double level, double noise)
{
    fos_random random = fos_random_start(1);
    test_case sample = case_new(FOS_FLOAT32, side, side);
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side; x++)
            case_set(&sample, x, y, level + noise * fos_random_unit(&random),
                     hypot((double)x - (double)side / 2, (double)y - (double)side / 2) <
                         (double)side / 5);
    return sample;
}

static void without_a_head_everything_is_missing(void **state)
{
    (void)state;
    const struct {
        size_t side;
        double level, noise;
    } images[] = {{256, 0, 0},   {256, 7, 0},        {256, 0, 9}, {256, -3, 0},
                  {256, NAN, 0}, {256, INFINITY, 0}, {6, 0, 9}};
    for (size_t i = 0; i < FOS_COUNT(images); i++) {
        measure_case(&context, headless(images[i].side, images[i].level, images[i].noise));
        assert_int_equal(count_missing(&context), context.names.count);
        measure_case(&outline, headless(images[i].side, images[i].level, images[i].noise));
        assert_int_equal(count_missing(&outline), outline.names.count - 2);
        expect_outline("image_width", (double)images[i].side, 0);
    }
}

static void a_lesion_at_the_edge_has_only_its_brightness(void **state)
{
    (void)state;
    scene plan = typical;
    plan.head_y = 68;
    plan.y = 115;
    measure(plan);
    expect("lesion_brightness", 2, 1e-4);
    expect_missing("diameter");
    expect_missing("depth_below_scalp");
    expect_missing("cleft_brightness");
    assert_int_equal(context.names.count - count_missing(&context), 7);
}

static void a_lesion_outside_the_head_has_only_its_shape(void **state)
{
    (void)state;
    scene plan = typical;
    plan.x = plan.y = -100;
    measure(plan);
    expect("diameter", 30, 0.6);
    assert_int_equal(context.names.count - count_missing(&context), 3);
}

static void a_stripped_brain_has_no_scalp_and_no_bone(void **state)
{
    (void)state;
    scene plan = typical;
    plan.stripped = true;
    measure(plan);
    expect_missing("depth_below_scalp");
    expect_missing("diameter");
    expect("lesion_to_cleft_brightness", 2, 1e-4);
    assert_int_equal(count_missing(&context), 8);

    plan.x = 50;
    plan.has_spacing = true;
    measure(plan);
    expect("diameter", 30, 0.3);
    expect("enhancement", 2, 1e-4);
    expect_missing("bone_or_fluid_contact");
    expect_missing("distant_brightness");
}

static void a_cut_head_is_completed(void **state)
{
    (void)state;
    const int towards[][2] = {{-1, 0}, {1, 0}, {0, -1}, {1, -1}};
    for (size_t i = 0; i < 2 * FOS_COUNT(towards); i++) {
        const int *to = towards[i / 2];
        scene plan = cut_towards(to[0], to[1], 35);
        plan.has_spacing = i % 2;
        measure(plan);
        assert_int_equal(count_missing(&context), 0);
        double from_centre = 30 * hypot(to[0], to[1]);
        expect("diameter", 30, 1);
        expect("depth_below_scalp", 80 - from_centre, 2);
        expect("distance_from_head_centre", from_centre / 80, 0.03);
        expect("share_of_head", 15.0 * 15 / (80 * 80), 0.003);
    }
}

/* The drawn scalp and skull are 2 mm thinner than those that are assumed. */
static void a_stripped_brain_gets_a_scalp(void **state)
{
    (void)state;
    for (int has_spacing = 0; has_spacing < 2; has_spacing++) {
        scene plan = typical;
        plan.stripped = true;
        plan.has_spacing = has_spacing;
        plan.x = 50;
        plan.y = 0;
        measure(plan);
        assert_int_equal(count_missing(&context), 0);
        expect("diameter", 30, 1.5);
        expect("depth_below_scalp", 32, 1.5);
        expect("distance_from_midline", 50, 2);
        expect("distant_brightness", 1, 1e-4);
        expect("bone_or_air_nearby", 0, 0.02);
    }
}

static void a_crop_lacks_only_its_place(void **state)
{
    (void)state;
    fos_random random = fos_random_start(5);
    for (int attempt = 0; attempt < 20; attempt++) {
        scene plan = typical;
        plan.width = plan.height = 256;
        plan.has_spacing = attempt % 2;
        plan.brightness = 1.5 + fos_random_unit(&random);
        plan.x = 30 * fos_random_unit(&random);
        test_case crop = cropped(plan, 5 + 12 * fos_random_unit(&random));
        crop.image.has_spacing = plan.has_spacing;
        measure_case(&context, crop);
        expect("lesion_brightness", plan.brightness, 0.02);
        expect("nearby_brightness", 1, 0.02);
        expect("elongation", 1, 0.05);
        expect_missing("depth_below_scalp");
        if (plan.has_spacing)
            expect("diameter", 30, 1);
        else
            expect_missing("diameter");
    }
}

static void a_speck_is_no_ruler(void **state)
{
    (void)state;
    scene plan = typical;
    plan.width = plan.height = 1024;
    plan.radius = 0.2;
    measure(plan);
    assert_int_equal(count_missing(&context), context.names.count);
}

static void a_border_is_no_head(void **state)
{
    (void)state;
    measure(typical);
    extraction before = context;
    test_case sample = draw(typical);
    for (size_t i = 0; i < typical.width; i++) {
        case_set(&sample, i, 0, 255, false);
        case_set(&sample, 0, i, 255, false);
        case_set(&sample, 1, i, 255, false);
        case_set(&sample, i, 1, 255, false);
    }
    measure_case(&context, sample);
    assert_same(&context, &before, 0.02, 0.02);
}

static void an_empty_zone_is_missing(void **state)
{
    (void)state;
    scene plan = typical;
    plan.radius = 1.6;
    measure(plan);
    expect_missing("core_to_rim_brightness");
    expect_missing("lesion_roughness");
    expect("nearby_brightness", 1, 1e-4);

    plan.width = plan.height = 1024;
    plan.radius = 0.2; /* four pixels, which fill no cell */
    measure(plan);
    assert_int_equal(count_missing(&context), context.names.count);

    plan = typical;
    plan.x = plan.y = 0;
    plan.radius = 75; /* leaves no brain */
    measure(plan);
    assert_int_equal(count_missing(&context), context.names.count);
}

static void pixels_that_are_not_finite_are_left_out(void **state)
{
    (void)state;
    scene plan = typical;
    plan.type = FOS_FLOAT32;
    test_case sample = draw(plan);
    case_set(&sample, 304, 220, NAN, true);
    case_set(&sample, 310, 225, INFINITY, true);
    case_set(&sample, 340, 220, -INFINITY, false);
    case_set(&sample, 3, 3, NAN, false);
    measure_case(&context, sample);
    assert_int_equal(count_missing(&context), 0);
    expect("lesion_brightness", 2, 1e-4);
}

static void an_absurd_spacing_gives_missing_values(void **state)
{
    (void)state;
    const double spacings[] = {0, -1, NAN, INFINITY, 1e-300, 5e-4, 500, 1e300};
    for (size_t i = 0; i < FOS_COUNT(spacings); i++) {
        test_case sample = draw(typical);
        sample.image.spacing[0] = sample.image.spacing[1] = spacings[i];
        measure_case(&context, sample);
        assert_int_equal(count_missing(&context), context.names.count);
    }
}

/* Random sizes, heads and lesions, each also measured on a fresh workspace. */
static void no_case_depends_on_the_one_before(void **state)
{
    (void)state;
    fos_random random = fos_random_start(2);
    for (int attempt = 0; attempt < 60; attempt++) {
        scene plan = textured();
        plan.width = 16 + fos_random_below(&random, 200);
        plan.height = 16 + fos_random_below(&random, 200);
        plan.has_spacing = fos_random_chance(&random, 0.5);
        plan.stripped = fos_random_chance(&random, 0.2);
        plan.head_x = 40 * fos_random_normal(&random);
        plan.half_width = 20 + 120 * fos_random_unit(&random);
        plan.x = 240 * fos_random_unit(&random) - 120;
        plan.radius = 12 + 50 * fos_random_unit(&random);
        extraction fresh = open_extractor("context", "{}");
        measure_case(&fresh, draw(plan));
        measure(plan);
        assert_same(&context, &fresh, 0, 0);
        extraction_close(&fresh);
    }
}

static void the_phantom_has_every_feature(void **state)
{
    (void)state;
    fos_component *phantom = test_component("cohort", "phantom", "{'patients': 30, 'slices': 1}");
    const fos_cohort *cohort = phantom->plugin->api;
    double solid = 0, ring = 0;
    for (size_t i = 0; i < cohort->count(phantom->params); i++) {
        test_case sample = {0};
        fos_error error;
        assert_succeeds(cohort->draw(phantom->params, i, &sample.image, &sample.mask, &error),
                        error);
        measure_case(&context, sample);
        assert_int_equal(count_missing(&context), 0);
        expect("depth_below_scalp", 57, 13);
        const char *name = cohort->describe(phantom->params, i).class_name;
        solid += strcmp(name, "solid") == 0 ? value_in(&context, "necrotic_share") : 0;
        ring += strcmp(name, "ring") == 0 ? value_in(&context, "necrotic_share") : 0;
    }
    assert_true(ring > 3 * solid);
    fos_component_free(phantom);
}

static void the_outline_follows_from_the_geometry(void **state)
{
    (void)state;
    scene plan = typical;
    plan.half_height = 100;
    plan.head_x = 16;
    plan.head_y = -8;
    measure_case(&outline, draw(plan));
    expect_outline("image_height", 512, 0);
    expect_outline("head_area", M_PI * 80 * 100 / (FIELD * FIELD), 0.01);
    expect_outline("head_width", 160 / FIELD, 0.01);
    expect_outline("head_height", 200 / FIELD, 0.01);
    expect_outline("head_height_to_width", 1.25, 0.01);
    expect_outline("head_eccentricity", 0.6, 0.01);
    expect_outline("head_box_fill", M_PI / 4, 0.01);
    expect_outline("head_centre_x", 144 / FIELD, 0.002);
    expect_outline("head_centre_y", 120 / FIELD, 0.002);
    expect_outline("margin_left", 64 / FIELD, 0.005);
    expect_outline("margin_right", 32 / FIELD, 0.005);
    expect_outline("margin_top", 20 / FIELD, 0.005);
    expect_outline("margin_bottom", 36 / FIELD, 0.005);
    expect_outline("outline_cut_by_frame", 0, 0);

    plan = typical;
    plan.head_y = 88; /* the frame hides an arc of 120 degrees */
    measure_case(&outline, draw(plan));
    expect_outline("outline_cut_by_frame", 1.0 / 3, 0.04);
    expect_outline("margin_bottom", 0, 1e-9);
}

static void the_outline_ignores_the_mask(void **state)
{
    (void)state;
    measure_case(&outline, draw(typical));
    extraction before = outline;
    test_case sample = draw(typical);
    memset(sample.mask.pixels, 0, fos_image_bytes(&sample.mask));
    case_set(&sample, 200, 300, case_value(&sample, 200, 300), true);
    measure_case(&outline, sample);
    assert_same(&outline, &before, 0, 0);
}

static int open_both(void **state)
{
    context = open_extractor("context", *state ? *state : "{}");
    outline = open_extractor("outline", "{}");
    return 0;
}

static int close_both(void **state)
{
    (void)state;
    extraction_close(&context);
    extraction_close(&outline);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_both, close_both)
#define AS_SEEN(name)                                                                              \
    cmocka_unit_test_prestate_setup_teardown(name, open_both, close_both, "{\"estimate\": false}")

TEST_MAIN(TEST(a_cut_head_is_completed), TEST(a_stripped_brain_gets_a_scalp),
          TEST(a_crop_lacks_only_its_place), TEST(a_speck_is_no_ruler), TEST(a_border_is_no_head),
          TEST(place_and_shape_follow_from_the_geometry),
          TEST(a_solid_lesion_in_brain_has_no_cleft), TEST(a_cleft_is_found_where_a_ring_misses_it),
          TEST(a_dark_core_lowers_enhancement), TEST(contacts_are_shares_of_the_margin),
          TEST(roughness_is_a_slope_per_millimetre), TEST(mirroring_changes_nothing),
          TEST(gain_and_bit_depth_change_little), TEST(resolution_changes_little),
          TEST(spacing_is_used_where_there_is_some), TEST(the_frame_is_not_skin),
          TEST(a_tight_frame_loses_nothing), AS_SEEN(half_a_head_gives_no_place_and_no_scale),
          AS_SEEN(the_width_survives_a_cut_at_the_top_alone),
          AS_SEEN(a_crop_around_the_lesion_is_no_head), TEST(an_offset_changes_nothing),
          TEST(black_is_read_from_noisy_air), TEST(a_label_beside_the_head_is_ignored),
          AS_SEEN(without_a_head_everything_is_missing),
          TEST(a_lesion_at_the_edge_has_only_its_brightness),
          TEST(a_lesion_outside_the_head_has_only_its_shape),
          AS_SEEN(a_stripped_brain_has_no_scalp_and_no_bone), AS_SEEN(an_empty_zone_is_missing),
          TEST(pixels_that_are_not_finite_are_left_out),
          TEST(an_absurd_spacing_gives_missing_values), TEST(no_case_depends_on_the_one_before),
          TEST(the_phantom_has_every_feature), TEST(the_outline_follows_from_the_geometry),
          TEST(the_outline_ignores_the_mask))
