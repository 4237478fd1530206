/* Each bundled layer against its twin, and against layer.h on examples of its own. */
#include "twins.h"

#include "conformance/layer_fixture.h"
#include "conformance/suite.h"
#include "layer/convolution/kernels.h"

#include <math.h>
#include <string.h>

typedef struct example {
    const char *plugin, *params;
    fos_shape shape;
    size_t batch;
} example;

static subject *subject_for(const example *from)
{
    static subject on;
    on = subject_open(test_registry(), test_component("layer", from->plugin, "%s", from->params),
                      fos_shape_count(from->shape));
    return &on;
}

static void finish(subject *on)
{
    subject_close(on);
    fos_component_free((fos_component *)on->component);
}

static void open_example(fixture *with, const example *from)
{
    subject *on = subject_for(from);
    assert_succeeds(fixture_open(with, on, (fixture_size){from->shape, from->batch}), on->error);
}

/* Each layer has awkward sizes, and one example that is large enough for several tiles. */
static const example examples[] = {
    {"add", "{}", {1, 1, 1, 1}, 1},
    {"add", "{}", {1, 47, 45, 17}, 2},
    {"average_pool", "{}", {1, 5, 3, 19}, 3},
    {"average_pool", "{'grid': 3}", {1, 7, 5, 2}, 2},
    {"average_pool", "{'grid': 7}", {1, 2, 3, 5}, 1},
    {"average_pool", "{'grid': 2}", {1, 41, 41, 21}, 3},
    {"batch_norm", "{}", {1, 1, 1, 5}, 4},
    {"batch_norm", "{'epsilon': 0.5}", {1, 3, 2, 33}, 1},
    {"batch_norm", "{}", {1, 37, 41, 19}, 5},
    {"concatenate", "{}", {1, 1, 1, 1}, 1},
    {"concatenate", "{}", {1, 33, 31, 37}, 2},
    {"convolution", "{'channels': 5, 'padding': 1}", {1, 6, 4, 3}, 2},
    {"convolution", "{'channels': 16, 'padding': 1}", {1, 6, 10, 16}, 2},
    {"convolution", "{'channels': 3, 'kernel': 7, 'stride': 2, 'padding': 3}", {1, 9, 12, 2}, 3},
    {"convolution", "{'channels': 17, 'kernel': 1, 'stride': 2, 'bias': false}", {1, 5, 4, 18}, 2},
    {"cross_entropy_dice", "{}", {1, 3, 5, 2}, 2},
    {"cross_entropy_dice", "{'cross_entropy': 0, 'smoothing': 0.01}", {1, 2, 3, 19}, 3},
    {"cross_entropy_dice", "{'cross_entropy': 0.3, 'dice': 2}", {1, 83, 80, 5}, 2},
    {"dense", "{'units': 1}", {1, 1, 1, 1}, 1},
    {"dense", "{'units': 7, 'bias': false}", {1, 3, 2, 5}, 4},
    {"dense", "{'units': 259}", {1, 3, 5, 35}, 2},
    {"dense", "{'units': 13}", {1, 7, 7, 43}, 9},
    {"dropout", "{'rate': 0}", {1, 2, 3, 4}, 2},
    {"dropout", "{'rate': 0.3}", {1, 47, 45, 17}, 2},
    {"fuzzy_rules", "{'units': 1, 'rules': 1}", {1, 1, 1, 1}, 1},
    {"fuzzy_rules", "{'units': 2, 'order': 0, 'length': 0}", {1, 1, 1, 4}, 17},
    {"fuzzy_rules", "{'units': 3, 'order': 0, 'footprint': 0.2}", {1, 1, 1, 2}, 5},
    {"fuzzy_rules", "{'units': 3, 'rules': 7, 'footprint': 0.3}", {1, 1, 1, 19}, 35},
    {"fuzzy_rules", "{'units': 2, 'rules': 18, 'length': 0}", {1, 1, 1, 33}, 16},
    {"group_norm", "{}", {1, 3, 2, 33}, 3},
    {"group_norm", "{'groups': 1, 'epsilon': 0.5}", {1, 1, 1, 5}, 2},
    {"group_norm", "{'groups': 4}", {1, 5, 3, 16}, 2},
    {"group_norm", "{'groups': 3}", {1, 59, 57, 21}, 2},
    {"leaky_relu", "{'slope': 0}", {1, 1, 1, 3}, 1},
    {"leaky_relu", "{'slope': 0.2}", {1, 47, 45, 17}, 2},
    {"max_pool", "{}", {1, 4, 6, 70}, 2},
    {"max_pool", "{'size': 3, 'padding': 1}", {1, 5, 4, 163}, 2},
    {"max_pool", "{}", {1, 5, 7, 3}, 3},
    {"max_pool", "{'size': 2, 'stride': 3, 'padding': 1}", {1, 7, 1, 2}, 1},
    {"max_pool", "{'size': 16, 'stride': 1, 'padding': 8}", {1, 3, 17, 1}, 1},
    {"max_pool", "{'size': 3, 'stride': 2, 'padding': 1}", {1, 83, 80, 21}, 2},
    {"relu", "{}", {1, 1, 1, 3}, 1},
    {"relu", "{}", {1, 47, 45, 17}, 2},
    {"softmax_cross_entropy", "{}", {1, 1, 1, 1}, 2},
    {"softmax_cross_entropy", "{}", {1, 1, 1, 19}, 5},
    {"squared_error", "{}", {1, 1, 1, 1}, 5},
    {"squared_error", "{}", {1, 3, 2, 4}, 2},
    {"upsample", "{'factor': 1}", {1, 2, 3, 1}, 2},
    {"upsample", "{'factor': 3}", {1, 1, 4, 35}, 3},
    {"upsample", "{}", {1, 23, 25, 17}, 2},
};

static void check_every_example(void (*check)(fixture *with, bool training))
{
    for (size_t p = 0; p < fos_registry_count(test_registry()); p++) {
        const fos_plugin *plugin = fos_registry_plugin(test_registry(), p);
        if (strcmp(plugin->kind, "layer") != 0)
            continue;
        size_t tried = 0;
        for (size_t e = 0; e < 2 * FOS_COUNT(examples); e++) {
            if (strcmp(examples[e / 2].plugin, plugin->name) != 0)
                continue;
            fixture with;
            open_example(&with, &examples[e / 2]);
            check(&with, e % 2);
            finish(with.on);
            tried++;
        }
        if (!tried)
            fail_msg("layer.%s has no example; add some to %s", plugin->name, __FILE__);
    }
}

#define FOR_EVERY_LAYER(name)                                                                      \
    static void name##_in(fixture *with, bool training);                                           \
    static void name(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        check_every_example(name##_in);                                                            \
    }                                                                                              \
    static void name##_in(fixture *with, bool training)

static void assert_agrees(const fixture *with, const char *what, double actual, double expected,
                          double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("layer.%s on %s: %s is %g, not %g", with->on->component->plugin->name,
                 fos_shape_text(with->plan.inputs[0]).text, what, actual, expected);
}

typedef struct twin {
    const fixture *of;
    twin_call call;
    double *arrays[ARRAYS], *output;
} twin;

static float *output_for_ones(fixture *with, run_options how)
{
    float *input = with->arrays[0];
    with->arrays[0] = fixture_draw(with, with->counts[0]);
    for (size_t i = 0; i < with->counts[0]; i++)
        with->arrays[0][i] = 1;
    float *output = fixture_run(with, how).output;
    with->arrays[0] = input;
    return output;
}

/* Where the layer keeps the value that PyTorch keeps at `index`. */
static size_t fixture_position(const fixture *with, size_t array, size_t index)
{
    if (array < FIRST_TENSOR || with->plan.tensors[array - FIRST_TENSOR].extents[0] == 0)
        return index;
    const fos_tensor_plan *tensor = &with->plan.tensors[array - FIRST_TENSOR];
    size_t position = 0;
    for (size_t axis = FOS_MAX_RANK; axis-- > 0;) {
        size_t extent = tensor->extents[axis] ? tensor->extents[axis] : 1;
        position += index % extent * tensor->strides[axis];
        index /= extent;
    }
    return position;
}

static twin twin_of(fixture *with, bool training)
{
    twin made = {.of = with, .output = FOS_TAKE(&with->on->arena, double, with->output_count)};
    made.call = (twin_call){
        .params = json_object_get(fos_component_spec(with->on->component), "params"),
        .in = with->plan.inputs[0],
        .out = with->plan.output,
        .second = with->plan.inputs[1],
        .batch = with->batch,
        .training = training,
        .gains =
            with->plan.is_random ? output_for_ones(with, (run_options){.training = true}) : NULL,
    };
    for (size_t a = 0; a < ARRAYS; a++) {
        made.arrays[a] =
            with->counts[a] ? FOS_TAKE(&with->on->arena, double, with->counts[a]) : NULL;
        for (size_t i = 0; i < with->counts[a]; i++)
            made.arrays[a][i] = with->arrays[a][fixture_position(with, a, i)];
        *(a < FIRST_TENSOR ? &made.call.inputs[a] : &made.call.tensors[a - FIRST_TENSOR]) =
            made.arrays[a];
    }
    return made;
}

/* The scalar whose gradient at the output is the fixture's. */
static double weighted_output(void *context)
{
    const twin *plain = context;
    twin_forward(plain->of->on->component->plugin->name, &plain->call, plain->output);
    double sum = 0;
    for (size_t i = 0; i < plain->of->output_count; i++)
        sum += plain->output[i] * plain->of->output_gradient[i];
    return sum;
}

FOR_EVERY_LAYER(forward_matches_the_twin)
{
    twin plain = twin_of(with, training);
    weighted_output(&plain);
    float *output = fixture_run(with, (run_options){.training = training}).output;
    double tolerance = tolerance_for(output, with->output_count) / 10;
    for (size_t i = 0; i < with->output_count; i++)
        assert_agrees(with, "an output", output[i], plain.output[i], tolerance);
}

/* Both ends of each array, and more between the smaller the example is. */
FOR_EVERY_LAYER(gradients_match_finite_differences)
{
    twin plain = twin_of(with, training);
    run_result got = fixture_run(with, (run_options){.training = training});
    size_t samples = with->counts[0] + with->counts[FIRST_TENSOR] < 1000 ? 40 : 6;
    for (size_t a = 0; a < ARRAYS; a++) {
        double tolerance = got.gradients[a] ? tolerance_for(got.gradients[a], with->counts[a]) : 0;
        for (size_t s = 0; got.gradients[a] && s < samples; s++) {
            size_t count = with->counts[a];
            size_t i = s < 2 ? s * (count - 1) : fos_random_below(&with->on->random, count);
            assert_agrees(with, "a gradient", got.gradients[a][fixture_position(with, a, i)],
                          twin_slope(weighted_output, &plain, &plain.arrays[a][i]), tolerance);
        }
    }
}

static void every_example_keeps_the_promises(void **state)
{
    (void)state;
    for (const example *from = examples; from < examples + FOS_COUNT(examples); from++) {
        subject *on = subject_for(from);
        on->example = &(fixture_size){from->shape, from->batch};
        for (size_t p = 0; p < layer_suite.count; p++)
            layer_suite.promises[p].hold(on);
        finish(on);
    }
}

static void dropout_drops_its_share_independently(void **state)
{
    (void)state;
    fixture with;
    open_example(&with, &(example){"dropout", "{'rate': 0.25}", {1, 64, 64, 16}, 2});
    const float *a = output_for_ones(&with, (run_options){.training = true, .seed = 1});
    const float *b = output_for_ones(&with, (run_options){.training = true, .seed = 2});
    size_t half = with.output_count / 2;
    double dropped = 0, with_neighbour = 0, with_next_image = 0, with_next_seed = 0;
    for (size_t i = 0; i < half; i++) {
        dropped += a[i] == 0;
        with_neighbour += a[i] == 0 && a[i + 1] == 0;
        with_next_image += a[i] == 0 && a[i + half] == 0;
        with_next_seed += a[i] == 0 && b[i] == 0;
    }
    /* Four standard errors. */
    assert_close(dropped / (double)half, 0.25, 0, 0.007);
    assert_close(with_neighbour / (double)half, 0.0625, 0, 0.0045);
    assert_close(with_next_image / (double)half, 0.0625, 0, 0.004);
    assert_close(with_next_seed / (double)half, 0.0625, 0, 0.004);
    finish(with.on);
}

static void batch_norm_moves_its_statistics_only_in_training(void **state)
{
    (void)state;
    fixture with;
    open_example(&with, &(example){"batch_norm", "{'momentum': 0.25}", {1, 1, 1, 1}, 4});
    memcpy(with.arrays[0], (float[]){1001, 1002, 1003, 1006}, 4 * sizeof(float));
    with.arrays[FIRST_TENSOR + 2][0] = 3;
    with.arrays[FIRST_TENSOR + 3][0] = 2;
    run_result trained = fixture_run(&with, (run_options){.training = true});
    assert_close(trained.tensors[2][0], 0.75 * 3 + 0.25 * 1003, 1e-6, 0);
    assert_close(trained.tensors[3][0], 0.75 * 2 + 0.25 * 14 / 3, 1e-6, 0);
    run_result frozen = fixture_run(&with, (run_options){0});
    assert_true(frozen.tensors[2][0] == 3 && frozen.tensors[3][0] == 2);
    with.batch = 1;
    assert_true(fixture_run(&with, (run_options){true, .forward_only = true}).tensors[3][0] == 2);
    finish(with.on);
}

static void group_norm_gives_the_answer_worked_by_hand(void **state)
{
    (void)state;
    fixture with;
    open_example(&with, &(example){"group_norm", "{'groups': 2, 'epsilon': 1}", {1, 1, 2, 4}, 1});
    /* The first group has a mean of 100001 and a variance of 3. The second is blank. */
    with.arrays[0] = (float[]){100000, 100000, 7, 7, 100000, 100004, 7, 7};
    with.arrays[FIRST_TENSOR] = (float[]){2, 4, 5, 5};
    with.arrays[FIRST_TENSOR + 1] = (float[]){0, 1, 2, 3};
    const float expected[] = {-1, -1, 2, 3, -1, 7, 2, 3};
    assert_memory_equal(fixture_run(&with, (run_options){0}).output, expected, sizeof expected);
    finish(with.on);
}

static void fuzzy_rules_give_the_answer_worked_by_hand(void **state)
{
    (void)state;
    fixture with;
    open_example(
        &with, &(example){"fuzzy_rules", "{'units': 1, 'rules': 2, 'order': 0}", {1, 1, 1, 1}, 4});
    with.arrays[0] = (float[]){0, 0.7f, -1000, 1000};
    with.arrays[FIRST_TENSOR] = (float[]){-1, 1};
    with.arrays[FIRST_TENSOR + 1] = (float[]){0, 0};
    with.arrays[FIRST_TENSOR + 2] = (float[]){0, 1};
    const float *output = fixture_run(&with, (run_options){0}).output;
    for (size_t i = 0; i < 4; i++)
        assert_close(output[i], 1 / (1 + exp(-2.0 * with.arrays[0][i])), 1e-6, 0);
    finish(with.on);
}

enum { RULE_FOOTPRINT = FIRST_TENSOR + 4, RULE_INPUT = FIRST_TENSOR + 5 };

/* The fixture draws each tensor near one value, so its rules would all test much the same input. */
static void open_type2_rules(fixture *with)
{
    open_example(with,
                 &(example){"fuzzy_rules", "{'units': 3, 'footprint': 0.3}", {1, 1, 1, 9}, 21});
    for (size_t i = 0; i < with->counts[RULE_INPUT]; i++)
        with->arrays[RULE_INPUT][i] = (float)fos_random_below(&with->on->random, 9);
}

static void fuzzy_rules_test_the_inputs_that_they_name(void **state)
{
    (void)state;
    fixture with;
    open_type2_rules(&with);
    forward_matches_the_twin_in(&with, true);
    gradients_match_finite_differences_in(&with, true);
    finish(with.on);
}

static void a_footprint_of_zero_gives_the_bits_of_type_1(void **state)
{
    (void)state;
    fixture type2;
    open_type2_rules(&type2);
    run_result blurred = fixture_run(&type2, (run_options){.training = true});
    for (size_t i = 0; i < type2.counts[RULE_FOOTPRINT]; i++)
        type2.arrays[RULE_FOOTPRINT][i] = -1000; /* a logarithm */
    run_result sharp = fixture_run(&type2, (run_options){.training = true});

    subject on =
        subject_open(test_registry(), test_component("layer", "fuzzy_rules", "{'units': 3}"), 1);
    fixture type1;
    assert_succeeds(fixture_open(&type1, &on, (fixture_size){{1, 1, 1, 9}, 21}), on.error);
    memcpy(type1.arrays, type2.arrays, RULE_FOOTPRINT * sizeof *type1.arrays);
    type1.arrays[RULE_FOOTPRINT] = type2.arrays[RULE_INPUT];
    type1.output_gradient = type2.output_gradient;
    run_result plain = fixture_run(&type1, (run_options){.training = true});

    assert_memory_not_equal(blurred.output, plain.output, type1.output_count * sizeof(float));
    assert_memory_equal(sharp.output, plain.output, type1.output_count * sizeof(float));
    for (size_t a = 0; a < RULE_FOOTPRINT; a++)
        if (type1.counts[a])
            assert_memory_equal(sharp.gradients[a], plain.gradients[a],
                                type1.counts[a] * sizeof(float));
    finish(&on);
    finish(type2.on);
}

static void a_tie_in_a_pool_goes_to_the_first(void **state)
{
    (void)state;
    fixture with;
    open_example(&with, &(example){"max_pool", "{}", {1, 2, 2, 1}, 1});
    memcpy(with.arrays[0], (float[]){-3, -1, -1, -1}, 4 * sizeof(float));
    const float expected[] = {0, with.output_gradient[0], 0, 0};
    assert_memory_equal(fixture_run(&with, (run_options){0}).gradients[0], expected,
                        sizeof expected);
    finish(with.on);
}

static void a_pool_keeps_nan_in_every_channel(void **state)
{
    (void)state;
    enum { CHANNELS = 83 };
    fixture with;
    open_example(&with, &(example){"max_pool", "{}", {1, 2, 2, CHANNELS}, 1});
    for (size_t c = 0; c < CHANNELS; c++)
        with.arrays[0][c % 4 * CHANNELS + c] = NAN;
    run_result got = fixture_run(&with, (run_options){0});
    for (size_t c = 0; c < CHANNELS; c++) {
        assert_true(isnan(got.output[c]));
        assert_true(got.gradients[0][c % 4 * CHANNELS + c] == with.output_gradient[c]);
    }
    finish(with.on);
}

/* Small whole numbers, so that any order of adding gives the exact answer. */
static void dense_sums_are_exact_on_every_instruction_set(void **state)
{
    (void)state;
    enum { IMAGES = 7, UNITS = 8, LONGEST = 2053, Y_STEP = UNITS + 1 };
    static float x[IMAGES * LONGEST], w[UNITS * LONGEST];
    fos_random random = fos_random_start(3);
    for (size_t i = 0; i < FOS_COUNT(w); i++) {
        x[i % FOS_COUNT(x)] = (float)fos_random_below(&random, 19) - 9;
        w[i] = (float)fos_random_below(&random, 19) - 9;
    }
    static const size_t lengths[] = {1, 16, 37, 1024, 1025, LONGEST};
    for (size_t set = 0; usable_kernels(set); set++)
        for (const size_t *length = lengths; length < lengths + FOS_COUNT(lengths); length++) {
            float y[IMAGES * Y_STEP];
            memset(y, 0xff, sizeof y);
            usable_kernels(set)->weigh(&(dots){IMAGES, UNITS, *length, x, w, y, Y_STEP});
            for (size_t i = 0; i < FOS_COUNT(y); i++) {
                size_t image = i / Y_STEP, unit = i % Y_STEP;
                float sum = 0;
                for (size_t k = 0; unit < UNITS && k < *length; k++)
                    sum += x[image * *length + k] * w[unit * *length + k];
                assert_true(unit < UNITS ? y[i] == sum : isnan(y[i]));
            }
        }
}

static void a_dense_output_does_not_depend_on_its_batch(void **state)
{
    (void)state;
    fixture with;
    open_example(&with, &(example){"dense", "{'units': 13}", {1, 7, 7, 43}, 9});
    const float *together = fixture_run(&with, (run_options){.forward_only = true}).output;
    with.batch = 1;
    const float *alone = fixture_run(&with, (run_options){.forward_only = true}).output;
    assert_memory_equal(alone, together, 13 * sizeof(float));
    finish(with.on);
}

static void the_loss_weighs_classes_and_survives_huge_scores(void **state)
{
    (void)state;
    fixture with;
    open_example(&with, &(example){"softmax_cross_entropy", "{}", {1, 1, 1, 2}, 2});
    float gradient[4];
    with.arrays[0] = (float[]){1e30f, 1e30f, 500, -500};
    with.targets.labels = (int[]){0, 1};
    with.targets.class_weights = (double[]){3, 1};
    assert_close(fixture_loss(&with, (float *[]){gradient}), (3 * log(2) + 1000) / 4, 1e-12, 0);
    assert_memory_equal(gradient, ((float[]){-0.375f, 0.375f, 0.25f, -0.25f}), sizeof gradient);
    with.targets.class_weights = NULL;
    assert_close(fixture_loss(&with, (float *[]){gradient}), (log(2) + 1000) / 2, 1e-12, 0);
    finish(with.on);
}

static void the_squared_error_gives_the_answer_worked_by_hand(void **state)
{
    (void)state;
    fixture with;
    open_example(&with, &(example){"squared_error", "{}", {1, 1, 1, 1}, 2});
    float gradient[2];
    with.arrays[0] = (float[]){1, 5};
    with.targets.numbers = (float[]){0, 2};
    assert_close(fixture_loss(&with, (float *[]){gradient}), 5, 0, 0);
    assert_memory_equal(gradient, ((float[]){1, 3}), sizeof gradient);
    finish(with.on);
}

static double plain_pixel_loss(void *context)
{
    const twin *plain = context;
    twin_forward("cross_entropy_dice", &plain->call, plain->output);
    return twin_cross_entropy_dice(&plain->call, &plain->of->targets, plain->output);
}

static void the_pixel_loss_matches_the_twin_and_its_finite_differences(void **state)
{
    (void)state;
    for (const example *from = examples; from < examples + FOS_COUNT(examples); from++) {
        if (strcmp(from->plugin, "cross_entropy_dice") != 0)
            continue;
        fixture with;
        open_example(&with, from);
        twin plain = twin_of(&with, true);
        size_t count = with.counts[0];
        float *gradient = fixture_draw(&with, count);
        assert_close(fixture_loss(&with, (float *[]){gradient}), plain_pixel_loss(&plain), 1e-6, 0);
        /* The slopes of a mean over many pixels are small, and need a long step. */
        const double step = 1e-3;
        for (size_t s = 0; s < 24; s++) {
            size_t i = s < 2 ? s * (count - 1) : fos_random_below(&with.on->random, count);
            plain.arrays[0][i] += step;
            double above = plain_pixel_loss(&plain);
            plain.arrays[0][i] -= 2 * step;
            double below = plain_pixel_loss(&plain);
            plain.arrays[0][i] += step;
            assert_close(gradient[i], (above - below) / (2 * step), 1e-4, 1e-10);
        }
        finish(with.on);
    }
}

static void the_pixel_loss_gives_the_answers_worked_by_hand(void **state)
{
    (void)state;
    fixture with;
    open_example(
        &with,
        &(example){"cross_entropy_dice", "{'cross_entropy': 2, 'dice': 13}", {1, 1, 3, 2}, 1});
    float dx[6];
    /* The lesion has p = 3/4 in its one pixel and 1/2 outside, so D = 2.5 / 3.25. */
    with.arrays[0] = (float[]){0, logf(3), 1e30f, 1e30f, -4, 9};
    with.targets.labels = (int[]){1, 0, FOS_UNLABELLED};
    with.targets.class_weights = NULL;
    assert_close(fixture_loss(&with, (float *[]){dx}), log(8.0 / 3) + 3, 1e-6, 0);
    const double lesion[] = {-0.25 - 12.0 / 13, 0.5 + 10.0 / 13, 0};
    for (size_t i = 0; i < FOS_COUNT(lesion); i++) {
        assert_close(dx[2 * i + 1], lesion[i], 1e-6, 0);
        assert_close(dx[2 * i], -lesion[i], 1e-6, 0);
    }

    with.targets.class_weights = (double[]){1, 3};
    assert_close(fixture_loss(&with, (float *[]){dx}), (3 * log(4.0 / 3) + log(2)) / 2 + 3, 1e-6,
                 0);

    /* With no lesion, one pixel that is sure of one gives D = 1 / 2. */
    with.arrays[0] = (float[]){-500, 500, 500, -500, 500, -500};
    with.targets.labels = (int[]){0, 0, 0};
    assert_close(fixture_loss(&with, (float *[]){dx}), 2 * 1000.0 / 3 + 6.5, 1e-12, 0);

    with.targets.labels = (int[]){FOS_UNLABELLED, FOS_UNLABELLED, FOS_UNLABELLED};
    assert_close(fixture_loss(&with, (float *[]){dx}), 0, 0, 0);
    assert_memory_equal(dx, ((float[6]){0}), sizeof dx);
    finish(with.on);
}

static void the_pixel_loss_shows_divergence(void **state)
{
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        fixture with;
        open_example(&with, &(example){"cross_entropy_dice", "{'dice': 0}", {1, 1, 3, 2}, 1});
        with.arrays[0][i % 2] = i < 2 ? NAN : INFINITY;
        assert_false(isfinite(fixture_loss(&with, (float *[]){NULL})));
        finish(with.on);
    }
}

TEST_MAIN(cmocka_unit_test(forward_matches_the_twin),
          cmocka_unit_test(gradients_match_finite_differences),
          cmocka_unit_test(every_example_keeps_the_promises),
          cmocka_unit_test(dropout_drops_its_share_independently),
          cmocka_unit_test(batch_norm_moves_its_statistics_only_in_training),
          cmocka_unit_test(group_norm_gives_the_answer_worked_by_hand),
          cmocka_unit_test(fuzzy_rules_give_the_answer_worked_by_hand),
          cmocka_unit_test(fuzzy_rules_test_the_inputs_that_they_name),
          cmocka_unit_test(a_footprint_of_zero_gives_the_bits_of_type_1),
          cmocka_unit_test(a_tie_in_a_pool_goes_to_the_first),
          cmocka_unit_test(a_pool_keeps_nan_in_every_channel),
          cmocka_unit_test(dense_sums_are_exact_on_every_instruction_set),
          cmocka_unit_test(a_dense_output_does_not_depend_on_its_batch),
          cmocka_unit_test(the_loss_weighs_classes_and_survives_huge_scores),
          cmocka_unit_test(the_squared_error_gives_the_answer_worked_by_hand),
          cmocka_unit_test(the_pixel_loss_matches_the_twin_and_its_finite_differences),
          cmocka_unit_test(the_pixel_loss_gives_the_answers_worked_by_hand),
          cmocka_unit_test(the_pixel_loss_shows_divergence))
