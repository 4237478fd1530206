/* Each bundled set against its formula. */
#include "sets.h"

#include "conformance/terms.h"

#include <float.h>
#include <math.h>

enum { ROWS = TERM_ROWS, DRAWS = 3000 };

static void zero_width_has_the_bits_of_type_1(void **state)
{
    (void)state;
    fos_random random = fos_random_start(3);
    for (const fos_component *const *set = every_set(); *set; set++) {
        fos_component *base, *flat;
        if (!flatten(*set, &base, &flat))
            continue;
        for (size_t draw = 0; draw < DRAWS; draw++) {
            term_sample plain = draw_term(&random), blurred = plain;
            measure_term(base, &plain, ROWS);
            measure_term(flat, &blurred, ROWS);
            fos_input input = fos_input_of(draw_unit(&random));
            if (draw % 2) {
                fos_set_measure(*base, plain.points, input, plain.values, ROWS, plain.planes);
                fos_set_measure(*flat, blurred.points, input, blurred.values, ROWS, blurred.planes);
            }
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
        term_sample at = draw_term(&random);
        measure_term(set, &at, ROWS);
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
static term_sample worked(const char *name, const char *params, float value)
{
    fos_component *set = test_component("set", name, "%s", params);
    term_sample at = {.span = {0, 4, 12}, .values = {value}};
    memcpy(at.genes, layout_of(set).first_genes, sizeof at.genes);
    measure_term(set, &at, ROWS);
    fos_component_free(set);
    return at;
}

#define assert_points(at, ...)                                                                     \
    assert_memory_equal((at).points, ((const float[]){__VA_ARGS__}),                               \
                        sizeof((const float[]){__VA_ARGS__}))

static float plane(const term_sample *at, size_t index)
{
    return at->planes[index * ROWS];
}

static void trapezoids_run_from_a_triangle_to_a_box(void **state)
{
    (void)state;
    term_sample at = worked("trapezoid", "{}", 9);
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
        term_sample at = {.genes = {(float)tenths / 10}};
        double totals[ROWS] = {0};
        for (size_t i = 0; i < ROWS; i++)
            at.values[i] = (float)i / 19 - 1.5F;
        for (size_t t = 1; t + 1 < FOS_COUNT(cores); t++) {
            at.span = (fos_span){cores[t - 1], cores[t], cores[t + 1]};
            measure_term(set, &at, ROWS);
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
        term_sample at = worked("gaussian", "{}", known[i][0]);
        assert_points(at, 2, 4, 8);
        assert_true(plane(&at, 0) == known[i][1]);
    }
}

static void a_footprint_scales_both_sides(void **state)
{
    (void)state;
    term_sample at = worked("interval", "{'footprint': 0.5}", 7);
    assert_points(at, 2, 4, 8, -2, 4, 16);
    assert_true(plane(&at, 0) == 0.25F);
    assert_close(plane(&at, 1), 0.75, 0, 1e-7);
}

static void an_uncertain_mean_slides_each_side(void **state)
{
    (void)state;
    const char *params = "{'uncertain': 'mean', 'footprint': 0.5}";
    const float known[][3] = {
        {0, 0, 0.25F}, {3, 0.5F, 1}, {4, 0.75F, 1}, {8, 0.25F, 0.75F}, {13, 0, 0.125F}};
    for (size_t i = 0; i < FOS_COUNT(known); i++) {
        term_sample at = worked("interval", params, known[i][0]);
        assert_points(at, 1, 5, 2, 10, -1, 3, 6, 14);
        assert_true(plane(&at, 0) == known[i][1] && plane(&at, 1) == known[i][2]);
    }
}

/* By brute force: the least and the greatest membership in any copy of the term whose core lies
 * in the range. More rows than a tile's, which is 512. */
static void an_uncertain_mean_encloses_every_shifted_copy(void **state)
{
    (void)state;
    enum { MANY = 37 * FOS_LANES, STEPS = 200 };
    static const struct {
        const char *name;
        double (*plain)(const float *, double);
    } shapes[] = {
        {"triangle", plain_triangle}, {"trapezoid", plain_trapezoid}, {"gaussian", plain_gaussian}};
    fos_random random = fos_random_start(5);
    for (size_t draw = 0; draw < 30; draw++) {
        float height = draw_unit(&random), footprint = draw_unit(&random);
        float genes[FOS_MAX_GENES] = {0.3F}, term[FOS_MAX_POINTS], points[FOS_MAX_POINTS];
        fos_component *base = test_component("set", shapes[draw % 3].name, "{}");
        fos_component *set = test_component(
            "set", "interval", "{'over': '%s', 'uncertain': 'mean', 'lower_height': %.9g}",
            shapes[draw % 3].name, height);
        genes[layout_of(base).genes] = footprint;
        fos_span span = {draw % 5 == 0 ? -INFINITY : -1, 1, draw % 5 == 1 ? INFINITY : 3};
        set_api(base)->define(base->params, span, genes, term);
        set_api(set)->define(set->params, span, genes, points);
        float values[MANY], planes[2 * MANY];
        for (size_t i = 0; i < MANY; i++)
            values[i] = (float)(1 + 2 * fos_random_normal(&random));
        set_api(set)->membership(set->params, points, values, MANY, planes);
        for (size_t i = 0; i < MANY; i++) {
            double least = 1, greatest = fabs(values[i] - 1.0) <= footprint;
            for (int step = -STEPS; step <= STEPS; step++) {
                double copy =
                    shapes[draw % 3].plain(term, values[i] + 1.0 * footprint * step / STEPS);
                least = fmin(least, copy);
                greatest = fmax(greatest, copy);
            }
            assert_close(planes[i], height * least, 0, 1e-6);
            assert_close(planes[MANY + i], greatest, 0, 1e-6);
        }
        fos_component_free(set);
        fos_component_free(base);
    }
}

static void a_height_scales_the_lower_bound_alone(void **state)
{
    (void)state;
    term_sample at = worked("interval", "{'footprint': 0.5, 'lower_height': 0.5}", 7);
    assert_true(plane(&at, 0) == 0.125F);
    assert_close(plane(&at, 1), 0.75, 0, 1e-7);
    at = worked("general", "{'planes': 2, 'lower_height': 0.5}", 4);
    assert_true(plane(&at, 0) == 0.625F && plane(&at, 1) == 0.875F && plane(&at, 2) == 0.75F);
}

static void alpha_planes_cut_a_triangle_between_the_bounds(void **state)
{
    (void)state;
    const char *params = "{'footprint': 0.5, 'planes': 4}";
    term_sample at = worked("general", params, 7);
    fos_component *set = test_component("set", "general", "%s", params);
    for (size_t k = 1; k <= 4; k++) {
        assert_close(plane(&at, 2 * k - 2), 0.25 + (double)k / 16, 0, 1e-7);
        assert_close(plane(&at, 2 * k - 1), 0.75 - (double)k / 16, 0, 1e-7);
        assert_close(layout_of(set).plane_weight[2 * k - 1], (double)k / 20, 1e-7, 0);
    }
    fos_component_free(set);
}

static float overlap_of(const char *name, const float *points, float width, float value)
{
    fos_component *set = test_component("set", name, "{}");
    float values[FOS_LANES] = {value}, planes[FOS_LANES];
    fos_set_measure(*set, points, fos_input_of(width), values, FOS_LANES, planes);
    fos_component_free(set);
    return planes[0];
}

static void non_singleton_inputs_on_paper(void **state)
{
    (void)state;
    /* Standard deviations of 3 and 4 make one of 5. */
    const float half = 4 * sqrtf(2 * logf(2));
    assert_close(overlap_of("gaussian", (float[]){-half, 0, half}, 3, -5), exp(-0.5), 0, 3e-7);
    /* At 3 inside the foot, t (3 + t) = 4 gives t = 1. At 3 outside, it gives 4. */
    const float triangle[] = {0, 8, 16};
    assert_close(overlap_of("triangle", triangle, 2, 3), 0.5 * exp(-1 / 8.0), 0, 3e-7);
    assert_close(overlap_of("triangle", triangle, 2, 19), 0.125 * exp(-2), 0, 3e-7);
    /* A step is met at its edge, and a top or a shoulder in full. */
    assert_close(overlap_of("gaussian", (float[]){0.1F, 0.1F, 1}, 2, -1.9F), exp(-0.5), 0, 3e-7);
    assert_close(overlap_of("trapezoid", (float[]){1, 1, 2, 2}, 2, 4), exp(-0.5), 0, 3e-7);
    assert_true(overlap_of("trapezoid", (float[]){0, 1, 2, 3}, 2, 1.5F) == 1);
    assert_true(overlap_of("gaussian", (float[]){0, 1, INFINITY}, 2, 1e9F) == 1);
}

/* The greatest product of one plane and an input, on ever finer grids about the best place. */
static double search_product(const fos_component *set, const float *points, size_t index,
                             double width, double value)
{
    enum { STEPS = 64 * FOS_LANES };
    static float places[STEPS], planes[2 * STEPS];
    double centre = 0, greatest = 0;
    for (int round = 0; round < 3; round++) {
        double step = ldexp(1, -6 - 8 * round);
        for (size_t g = 0; g < STEPS; g++)
            places[g] = (float)(centre + step * ((double)g - STEPS / 2.0));
        set_api(set)->membership(set->params, points, places, STEPS, planes);
        for (size_t g = 0; g < STEPS; g++) {
            double z = (places[g] - value) / width, height = planes[index * STEPS + g];
            if (height > greatest && height * exp(-z * z / 2) > greatest) {
                greatest = height * exp(-z * z / 2);
                centre = places[g];
            }
        }
    }
    return greatest;
}

static void non_singleton_inputs_match_a_search(void **state)
{
    (void)state;
    fos_random random = fos_random_start(6);
    for (const fos_component *const *set = every_set(); *set; set++) {
        size_t planes = layout_of(*set).planes;
        bool is_footprint = ((const fos_set *)(*set)->plugin->api)->width_is_footprint;
        bool is_searched = planes <= 2 && !is_footprint && fos_set_overlaps(**set);
        for (size_t draw = 0; is_searched && draw < 24; draw++) {
            term_sample at = {.span = {draw % 6 == 0 ? -INFINITY : -0.5F - draw_unit(&random), 0,
                                       draw % 6 == 1 ? INFINITY : 0.5F + draw_unit(&random)}};
            for (size_t g = 0; g < FOS_MAX_GENES; g++)
                at.genes[g] = 0.9F * draw_unit(&random);
            for (size_t i = 0; i < FOS_LANES; i++)
                at.values[i] = (float)fos_random_normal(&random);
            float width = 0.05F + draw_unit(&random);
            measure_term(*set, &at, FOS_LANES);
            fos_set_measure(**set, at.points, fos_input_of(width), at.values, FOS_LANES, at.planes);
            for (size_t i = 0; i < planes * FOS_LANES; i += 2)
                assert_close(
                    at.planes[i],
                    search_product(*set, at.points, i / FOS_LANES, width, at.values[i % FOS_LANES]),
                    0, 2e-6);
        }
    }
}

static void a_vertical_side_adds_nothing_where_the_tops_cross(void **state)
{
    (void)state;
    /* The lower bound steps up to 0.5 at 2, and falls from there to 0 at 4. */
    fos_component *set = test_component("set", "interval", "{'over': 'trapezoid'}");
    const float points[] = {2, 2, 0, 4, -1, 0, 4, 5}, values[FOS_LANES] = {1};
    float planes[2 * FOS_LANES];
    fos_set_measure(*set, points, fos_input_of(1), values, FOS_LANES, planes);
    assert_close(planes[0], 0.5 * exp(-0.5), 0, 3e-7);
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

TEST_MAIN(cmocka_unit_test(zero_width_has_the_bits_of_type_1),
          cmocka_unit_test(fast_shapes_match_their_formulas),
          cmocka_unit_test(trapezoids_run_from_a_triangle_to_a_box),
          cmocka_unit_test(equal_tops_make_a_strong_partition),
          cmocka_unit_test(trapezoids_have_the_free_numbers_of_interval_triangles),
          cmocka_unit_test(gaussians_halve_midway_and_end_before_denormals),
          cmocka_unit_test(a_footprint_scales_both_sides),
          cmocka_unit_test(an_uncertain_mean_slides_each_side),
          cmocka_unit_test(an_uncertain_mean_encloses_every_shifted_copy),
          cmocka_unit_test(a_height_scales_the_lower_bound_alone),
          cmocka_unit_test(alpha_planes_cut_a_triangle_between_the_bounds),
          cmocka_unit_test(non_singleton_inputs_on_paper),
          cmocka_unit_test(non_singleton_inputs_match_a_search),
          cmocka_unit_test(a_vertical_side_adds_nothing_where_the_tops_cross),
          cmocka_unit_test(type_2_over_type_2_is_refused))
