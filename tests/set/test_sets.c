/* What set.h promises, on every registered set; then each bundled set against its formula. */
#include "sets.h"

#include <float.h>
#include <math.h>

enum { ROWS = 5 * FOS_LANES, DRAWS = 3000 };

typedef struct sample {
    fos_span span;
    float genes[FOS_MAX_GENES], values[ROWS];
    float points[FOS_MAX_POINTS], planes[FOS_MAX_PLANES * ROWS];
} sample;

static float draw_neighbour(fos_random *random, float core, float direction)
{
    switch (fos_random_below(random, 8)) {
    case 0:
        return core;
    case 1:
        return nextafterf(core, direction * INFINITY);
    case 2:
        return direction * INFINITY;
    case 3:
        return core + direction * powf(10, (float)(12 * fos_random_unit(random) - 6));
    default:
        return core + direction * (float)fos_random_unit(random);
    }
}

/* Ties, shoulders and every scale, with values on and just beside the cores. */
static sample draw_sample(fos_random *random)
{
    float core = fos_random_chance(random, 0.2) ? 0 : (float)fos_random_normal(random);
    sample drawn = {
        .span = {draw_neighbour(random, core, -1), core, draw_neighbour(random, core, 1)}};
    for (size_t g = 0; g < FOS_MAX_GENES; g++)
        drawn.genes[g] = draw_unit(random) * (fos_random_chance(random, 0.1) ? 1e-6F : 1);
    const float marks[] = {core, fmaxf(drawn.span.left, -1e6F), fminf(drawn.span.right, 1e6F)};
    for (size_t i = 0; i < ROWS; i++) {
        float mark = marks[i % 3];
        drawn.values[i] = i < 3   ? mark
                          : i < 9 ? nextafterf(mark, i < 6 ? -INFINITY : INFINITY)
                                  : core + (mark - core) * (float)(3 * fos_random_unit(random)) +
                                        (i % 3 ? 0 : (float)fos_random_normal(random));
    }
    return drawn;
}

static void measure(const fos_component *set, sample *at, size_t rows)
{
    set_api(set)->define(set->params, at->span, at->genes, at->points);
    set_api(set)->membership(set->params, at->points, at->values, rows, at->planes);
}

static void for_each_draw(void (*check)(const fos_set_layout *, const sample *))
{
    for (const fos_component *const *set = every_set(); *set; set++) {
        fos_set_layout layout = layout_of(*set);
        fos_random random = fos_random_start(1);
        for (size_t draw = 0; draw < DRAWS; draw++) {
            sample drawn = draw_sample(&random);
            measure(*set, &drawn, ROWS);
            check(&layout, &drawn);
        }
    }
}

static void layouts_are_within_the_limits(void **state)
{
    (void)state;
    for (const fos_component *const *set = every_set(); *set; set++) {
        fos_set_layout layout = layout_of(*set);
        assert_in_range(layout.terms, 2, FOS_MAX_TERMS);
        assert_in_range(layout.points, 1, FOS_MAX_POINTS);
        assert_in_range(layout.parameters, 1, layout.points);
        assert_in_range(layout.genes, 0, FOS_MAX_GENES);
        assert_in_range(layout.planes, 1, FOS_MAX_PLANES);
        assert_true(layout.planes == 1 || layout.planes % 2 == 0);
        double total = 0;
        for (size_t p = 0; p < layout.planes; p++) {
            total += layout.plane_weight[p];
            assert_true(layout.plane_weight[p] == layout.plane_weight[p - p % 2]);
        }
        assert_close(total, 1, 0, 1e-6);
        for (size_t g = 0; g < layout.genes; g++)
            assert_true(layout.first_genes[g] >= 0 && layout.first_genes[g] <= 1);
    }
}

static void check_points(const fos_set_layout *layout, const sample *at)
{
    for (size_t p = 1; p < layout->points; p++)
        if (layout->planes == 1 || p != layout->points / 2)
            assert_true(at->points[p - 1] <= at->points[p]);
}

static void points_ascend(void **state)
{
    (void)state;
    for_each_draw(check_points);
}

static void check_bounds(const fos_set_layout *layout, const sample *at)
{
    for (size_t p = 0; p < layout->planes; p++) {
        const float *plane = at->planes + p * ROWS;
        for (size_t i = 0; i < ROWS; i++) {
            assert_true(plane[i] >= 0 && plane[i] <= 1);
            assert_true(p % 2 == 0 || (plane - ROWS)[i] <= plane[i]);
        }
    }
}

static void memberships_are_ordered_within_0_and_1(void **state)
{
    (void)state;
    for_each_draw(check_bounds);
}

static void check_full(const fos_set_layout *layout, const sample *at)
{
    for (size_t i = 0; i < ROWS; i++) {
        float x = at->values[i], core = at->span.core;
        if (x == core || isinf(x < core ? at->span.left : at->span.right))
            for (size_t p = 0; p < layout->planes; p++)
                assert_true(at->planes[p * ROWS + i] == 1);
    }
}

static void cores_and_shoulders_have_full_membership(void **state)
{
    (void)state;
    for_each_draw(check_full);
}

static void any_length_gives_the_same_bits_and_writes_no_further(void **state)
{
    (void)state;
    fos_random random = fos_random_start(2);
    for (const fos_component *const *set = every_set(); *set; set++) {
        size_t planes = layout_of(*set).planes;
        for (size_t rows = 0; rows < ROWS; rows += FOS_LANES) {
            sample whole = draw_sample(&random), part = whole;
            part.planes[planes * rows] = -1;
            measure(*set, &whole, ROWS);
            measure(*set, &part, rows);
            for (size_t p = 0; p < planes; p++)
                assert_memory_equal(part.planes + p * rows, whole.planes + p * ROWS,
                                    rows * sizeof(float));
            assert_true(part.planes[planes * rows] == -1);
        }
    }
}

static void zero_width_has_the_bits_of_type_1(void **state)
{
    (void)state;
    fos_random random = fos_random_start(3);
    for (const fos_component *const *set = every_set(); *set; set++) {
        fos_component *base, *flat;
        if (!flatten(*set, &base, &flat))
            continue;
        for (size_t draw = 0; draw < DRAWS; draw++) {
            sample plain = draw_sample(&random), blurred = plain;
            measure(base, &plain, ROWS);
            measure(flat, &blurred, ROWS);
            for (size_t p = 0; p < layout_of(flat).planes; p++)
                assert_memory_equal(blurred.planes + p * ROWS, plain.planes, ROWS * sizeof(float));
        }
        fos_component_free(flat);
        fos_component_free(base);
    }
}

static double plain_trapezoid(const float *points, double x)
{
    double a = points[0], b = points[1], c = points[2], d = points[3];
    if (x < b)
        return isinf(a) ? 1 : x <= a ? 0 : (x - a) / (b - a);
    if (x > c)
        return isinf(d) ? 1 : x >= d ? 0 : (d - x) / (d - c);
    return 1;
}

static double plain_triangle(const float *points, double x)
{
    return plain_trapezoid((const float[]){points[0], points[1], points[1], points[2]}, x);
}

static double plain_gaussian(const float *points, double x)
{
    double core = points[1], half = points[x < core ? 0 : 2];
    return x == core ? 1 : exp2(-pow((x - core) / (half - core), 2));
}

/* A step is given a width of a few units in the last place, within which the two may differ. */
static bool is_on_a_step(const float *points, size_t count, float x)
{
    for (size_t p = 1; p < count; p++) {
        float blur = 4 * fmaxf(fabsf(x) * FLT_EPSILON, 1e-30F);
        if (fabsf(x - points[p - 1]) <= blur && fabsf(x - points[p]) <= blur)
            return true;
    }
    return false;
}

static void compare_with(const char *name, double (*plain)(const float *, double), double tolerance)
{
    fos_component *set = test_component("set", name, "{}");
    fos_random random = fos_random_start(4);
    for (size_t draw = 0; draw < DRAWS; draw++) {
        sample at = draw_sample(&random);
        measure(set, &at, ROWS);
        for (size_t i = 0; i < ROWS; i++)
            if (!is_on_a_step(at.points, layout_of(set).points, at.values[i]))
                assert_close(at.planes[i], plain(at.points, at.values[i]), 0, tolerance);
    }
    fos_component_free(set);
}

static void fast_shapes_match_their_formulas(void **state)
{
    (void)state;
    compare_with("triangle", plain_triangle, 3e-7);
    compare_with("trapezoid", plain_trapezoid, 3e-7);
    compare_with("gaussian", plain_gaussian, 3e-7);
}

/* The term between cores 0 and 12 whose own is 4, with its untuned genes. */
static sample worked(const char *name, const char *params, float value)
{
    fos_component *set = test_component("set", name, "%s", params);
    sample at = {.span = {0, 4, 12}, .values = {value}};
    memcpy(at.genes, layout_of(set).first_genes, sizeof at.genes);
    measure(set, &at, ROWS);
    fos_component_free(set);
    return at;
}

#define assert_points(at, ...)                                                                     \
    assert_memory_equal((at).points, ((const float[]){__VA_ARGS__}),                               \
                        sizeof((const float[]){__VA_ARGS__}))

static float plane(const sample *at, size_t index)
{
    return at->planes[index * ROWS];
}

static void trapezoids_run_from_a_triangle_to_a_box(void **state)
{
    (void)state;
    sample at = worked("trapezoid", "{}", 9);
    assert_points(at, 1, 3, 6, 10);
    assert_true(plane(&at, 0) == 0.25F);
    at = worked("trapezoid", "{'top': 0, 'tune': false}", 9);
    assert_points(at, 0, 4, 4, 12);
    assert_true(plane(&at, 0) == 0.375F);
    at = worked("trapezoid", "{'top': 1}", 7.99F);
    assert_points(at, 2, 2, 8, 8);
    assert_true(plane(&at, 0) == 1);
}

static void equal_tops_make_a_strong_partition(void **state)
{
    (void)state;
    const float cores[] = {-INFINITY, -1, -0.25F, 0.5F, 2, INFINITY};
    fos_component *set = test_component("set", "trapezoid", "{}");
    for (size_t tenths = 0; tenths < 10; tenths++) {
        sample at = {.genes = {(float)tenths / 10}};
        double totals[ROWS] = {0};
        for (size_t i = 0; i < ROWS; i++)
            at.values[i] = (float)i / 19 - 1.5F;
        for (size_t t = 1; t + 1 < FOS_COUNT(cores); t++) {
            at.span = (fos_span){cores[t - 1], cores[t], cores[t + 1]};
            measure(set, &at, ROWS);
            for (size_t i = 0; i < ROWS; i++)
                totals[i] += at.planes[i];
        }
        for (size_t i = 0; i < ROWS; i++)
            assert_close(totals[i], 1, 0, 1e-6);
    }
    fos_component_free(set);
}

static void trapezoids_have_the_free_numbers_of_interval_triangles(void **state)
{
    (void)state;
    fos_component *control = test_component("set", "trapezoid", "{}");
    fos_component *interval = test_component("set", "interval", "{}");
    assert_int_equal(layout_of(control).parameters, 4);
    assert_int_equal(layout_of(interval).parameters, 4);
    assert_int_equal(layout_of(control).genes, layout_of(interval).genes);
    fos_component_free(interval);
    fos_component_free(control);
}

static void gaussians_halve_midway_and_end_before_denormals(void **state)
{
    (void)state;
    const float known[][2] = {{2, 0.5F},      {8, 0.5F},      {0, 0.0625F}, {12, 0.0625F},
                              {-4, 0x1p-16F}, {20, 0x1p-16F}, {23.6F, 0},   {49, 0}};
    for (size_t i = 0; i < FOS_COUNT(known); i++) {
        sample at = worked("gaussian", "{}", known[i][0]);
        assert_points(at, 2, 4, 8);
        assert_true(plane(&at, 0) == known[i][1]);
    }
}

static void a_footprint_scales_both_sides(void **state)
{
    (void)state;
    sample at = worked("interval", "{'footprint': 0.5}", 7);
    assert_points(at, 2, 4, 8, -2, 4, 16);
    assert_true(plane(&at, 0) == 0.25F);
    assert_close(plane(&at, 1), 0.75, 0, 1e-7);
}

static void alpha_planes_cut_a_triangle_between_the_bounds(void **state)
{
    (void)state;
    const char *params = "{'footprint': 0.5, 'planes': 4}";
    sample at = worked("general", params, 7);
    fos_component *set = test_component("set", "general", "%s", params);
    for (size_t k = 1; k <= 4; k++) {
        assert_close(plane(&at, 2 * k - 2), 0.25 + (double)k / 16, 0, 1e-7);
        assert_close(plane(&at, 2 * k - 1), 0.75 - (double)k / 16, 0, 1e-7);
        assert_close(layout_of(set).plane_weight[2 * k - 1], (double)k / 20, 1e-7, 0);
    }
    fos_component_free(set);
}

static void type_2_over_type_2_is_refused(void **state)
{
    (void)state;
    json_t *spec = json_pack("{ss s{ss}}", "plugin", "general", "params", "over", "interval");
    fos_error error;
    assert_null(fos_component_new(test_registry(), "set", spec, &error));
    assert_contains(error.message, "over must be a type-1 set");
    json_decref(spec);
}

TEST_MAIN(cmocka_unit_test(layouts_are_within_the_limits), cmocka_unit_test(points_ascend),
          cmocka_unit_test(memberships_are_ordered_within_0_and_1),
          cmocka_unit_test(cores_and_shoulders_have_full_membership),
          cmocka_unit_test(any_length_gives_the_same_bits_and_writes_no_further),
          cmocka_unit_test(zero_width_has_the_bits_of_type_1),
          cmocka_unit_test(fast_shapes_match_their_formulas),
          cmocka_unit_test(trapezoids_run_from_a_triangle_to_a_box),
          cmocka_unit_test(equal_tops_make_a_strong_partition),
          cmocka_unit_test(trapezoids_have_the_free_numbers_of_interval_triangles),
          cmocka_unit_test(gaussians_halve_midway_and_end_before_denormals),
          cmocka_unit_test(a_footprint_scales_both_sides),
          cmocka_unit_test(alpha_planes_cut_a_triangle_between_the_bounds),
          cmocka_unit_test(type_2_over_type_2_is_refused))
