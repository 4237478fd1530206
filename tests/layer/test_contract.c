/* Targets of each kind, several losses, depth, bfloat16 and failing layers, through the engine. */
#include "graphs.h"

#include "conformance/suite.h"

#include <math.h>
#include <string.h>

enum { BATCH = 2 };

static fos_error error;

static const fos_registry *registry(void)
{
    static fos_registry *opened;
    if (!opened) {
        opened = fos_registry_open(BUILT_PLUGINS, &error);
        assert_succeeds(!opened || fos_registry_add(opened, EXTRA_LAYERS, &error), error);
    }
    return opened;
}

static fos_network *try_network(const line *lines, fos_shape input, fos_element element)
{
    json_t *data = graph_data(lines, 1, 1);
    fos_network *network =
        fos_network_new(&(fos_architecture){registry(), data},
                        (fos_network_size){input, BATCH, 0, element}, fos_cpu(), &error);
    json_decref(data);
    return network;
}

static fos_network *open_network(const line *lines, fos_shape input)
{
    fos_network *network = try_network(lines, input, FOS_ELEMENT_FLOAT32);
    assert_succeeds(!network, error);
    for (size_t layer = 0; layer < fos_network_layer_count(network); layer++)
        assert_succeeds(fos_network_initialise(network, layer, 1, &error), error);
    return network;
}

static const void *forward(fos_network *network, const float *values, fos_shape shape)
{
    fos_network_pass pass = {FOS_TRAIN, .input = {values, BATCH, shape, FOS_ELEMENT_FLOAT32},
                             .to_input = true};
    return fos_network_forward(network, &pass, &error);
}

static void a_loss_on_pixels_and_a_side_task_add_their_gradients(void **state)
{
    (void)state;
    static const line lines[] = {{.plugin = "average_pool"},
                                 {.plugin = "softmax_cross_entropy"},
                                 {"relu", NULL, "'input'"},
                                 {"squares", "'pixels': true", NULL},
                                 {0}};
    const fos_shape shape = {1, 1, 2, 2};
    const float x[] = {1, 3, 3, 1, 2, 2, 5, 5}; /* each image's channels have equal means */
    fos_targets targets[] = {
        {FOS_TARGET_CLASS, .labels = (int[]){0, 1}},
        {FOS_TARGET_PIXEL_CLASSES, {1, 1, 2, 1}, .labels = (int[]){0, 0, 1, FOS_UNLABELLED}}};
    fos_network *network = open_network(lines, shape);
    assert_succeeds(!forward(network, x, shape), error);
    double losses[2];
    for (size_t repeat = 0; repeat < 2; repeat++) /* the second replaces the first */
        assert_succeeds(fos_network_loss(network, targets, 2, losses, &error), error);
    assert_close(losses[0], log(2), 1e-12, 0);
    assert_close(losses[1], 9 + 4 + 1 + 4 + 1, 0, 0);
    assert_succeeds(fos_network_backward(network, NULL, &error), error);
    /* The class gives (0.5 - truth) over two images and two pixels. */
    const float both[] = {-0.125f, 6.125f, 3.875f, 2.125f, 4.125f, 1.875f, 0.125f, -0.125f};
    assert_memory_equal(fos_network_input_gradient(network), both, sizeof both);
    assert_memory_equal(fos_network_output(network, 1), ((float[]){0.5f, 0.5f, 0.5f, 0.5f}),
                        4 * sizeof(float));
    assert_null(fos_network_output(network, 2));
    assert_false(fos_network_layer_at(network, 3)->is_cut);

    assert_succeeds(!forward(network, x, shape), error);
    assert_int_equal(fos_network_loss(network, targets, 1, losses, &error), -1);
    assert_contains(error.message, "has 2 losses, and is given targets for 1");
    assert_succeeds(fos_network_loss(network, targets, 2, losses, &error), error);
    assert_succeeds(fos_network_backward(network, x, &error), error); /* in the losses' place */
    assert_memory_equal(fos_network_input_gradient(network), x, sizeof x);
    fos_network_free(network);
}

static void a_line_is_fitted_to_numbers(void **state)
{
    (void)state;
    const fos_shape one = {1, 1, 1, 1};
    fos_network *network =
        open_network((line[]){{"dense", "'units': 1", NULL}, {.plugin = "squares"}, {0}}, one);
    fos_targets targets = {FOS_TARGET_NUMBERS, one, .numbers = (float[]){1, 5}};
    const float x[] = {-1, 1};
    for (size_t step = 0; step < 40; step++) {
        double loss;
        assert_succeeds(!forward(network, x, one) ||
                            fos_network_loss(network, &targets, 1, &loss, &error) ||
                            fos_network_backward(network, NULL, &error),
                        error);
        for (size_t t = 0; t < 2; t++)
            *fos_network_tensor_at(network, t)->values -=
                0.1f * *fos_network_tensor_at(network, t)->gradient;
        fos_network_updated(network);
    }
    assert_close(*fos_network_tensor_at(network, 0)->values, 2, 1e-5, 0);
    assert_close(*fos_network_tensor_at(network, 1)->values, 3, 1e-5, 0);
    fos_network_free(network);
}

static void targets_and_inputs_that_do_not_suit_are_refused(void **state)
{
    (void)state;
    const fos_shape shape = {1, 1, 2, 2};
    const float x[8] = {0};
    const struct {
        fos_targets targets;
        const char *message;
    } mistakes[] = {
        {{FOS_TARGET_CLASS, .labels = (int[]){0, 1}},
         "layer 'l0': it needs a class for each pixel, and is given a class for each image"},
        {{FOS_TARGET_NUMBERS, shape, .numbers = x}, "and is given numbers"},
        {{FOS_TARGET_PIXEL_CLASSES, {1, 2, 1, 1}, .labels = (int[4]){0}},
         "targets of 1 x 2 x 1, not 2 x 1 x 1"},
        {{FOS_TARGET_PIXEL_CLASSES, {1, 1, 2, 1}, .labels = (int[]){0, 1, 0, 2}},
         "image 2 has class 2"},
        {{FOS_TARGET_PIXEL_CLASSES, {1, 1, 2, 1}, .labels = (int[]){0, -2, 0, 0}},
         "image 1 has class -2"},
    };
    fos_network *network = open_network((line[]){{"squares", "'pixels': true", NULL}, {0}}, shape);
    assert_null(forward(network, x, (fos_shape){2, 1, 1, 2}));
    assert_contains(error.message, "takes 1 x 2 x 2 in float32, not 2 x 1 x 1 x 2 in float32");
    assert_succeeds(!forward(network, x, shape), error);
    for (size_t i = 0; i < FOS_COUNT(mistakes); i++) {
        double loss;
        assert_int_equal(fos_network_loss(network, &mistakes[i].targets, 1, &loss, &error), -1);
        assert_contains(error.message, mistakes[i].message);
    }
    fos_network_free(network);
}

static void losses_on_pixels_and_on_numbers_conform(void **state)
{
    (void)state;
    for (int pixels = 0; pixels < 2; pixels++) {
        json_t *spec = json_pack("{ss s{sb}}", "plugin", "squares", "params", "pixels", pixels);
        fos_component *component = fos_component_new(registry(), "layer", spec, &error);
        assert_succeeds(!component, error);
        subject on = subject_open(registry(), component, 1);
        for (size_t p = 0; p < layer_suite.count; p++)
            layer_suite.promises[p].hold(&on);
        subject_close(&on);
        fos_component_free(component);
        json_decref(spec);
    }
}

/* None of these layers looks at neighbours, so planes may as well be stacked in one tall slice. */
static void a_volume_gives_the_bits_of_its_planes_stacked(void **state)
{
    (void)state;
    static const line lines[] = {{.plugin = "batch_norm"},
                                 {.plugin = "relu"},
                                 {.plugin = "dropout"},
                                 {"add", NULL, "'l2', 'input'"},
                                 {.plugin = "group_norm"},
                                 {.plugin = "leaky_relu"},
                                 {"concatenate", NULL, "'l5', 'l3'"},
                                 {"dense", "'units': 2", NULL},
                                 {0}};
    enum { VALUES = 3 * 4 * 5 * 2 };
    const fos_shape shapes[] = {{3, 4, 5, 2}, {1, 12, 5, 2}};
    const size_t dense_weight = 6;
    float x[BATCH * VALUES];
    struct {
        float output[BATCH * 2], dx[BATCH * VALUES], dw[2 * 2 * VALUES];
    } got[2];
    fos_random random = fos_random_start(1);
    draw_tensor(&random, "images", FOS_COUNT(x), x);
    for (size_t s = 0; s < 2; s++) {
        fos_network *network = open_network(lines, shapes[s]);
        const float *output = forward(network, x, shapes[s]);
        assert_succeeds(!output, error);
        memcpy(got[s].output, output, sizeof got[s].output);
        assert_succeeds(fos_network_backward(network, x, &error), error);
        memcpy(got[s].dx, fos_network_input_gradient(network), sizeof got[s].dx);
        const float *dw = fos_network_tensor_at(network, dense_weight)->gradient;
        assert_succeeds(fos_network_export(network, dense_weight, dw, got[s].dw, &error), error);
        fos_network_free(network);
    }
    assert_memory_equal(&got[0], &got[1], sizeof got[0]);
}

static void layers_for_slices_refuse_a_volume(void **state)
{
    (void)state;
    static const char *const plugins[] = {"convolution", "max_pool", "average_pool", "upsample",
                                          "softmax_cross_entropy"};
    for (size_t i = 0; i < FOS_COUNT(plugins); i++) {
        assert_null(try_network((line[]){{.plugin = plugins[i]}, {0}}, (fos_shape){3, 4, 4, 1},
                                FOS_ELEMENT_FLOAT32));
        assert_contains(error.message,
                        "layer 'l0': it takes slices, and its input has a depth of 3");
    }
}

static void a_networks_precision_reaches_its_plans(void **state)
{
    (void)state;
    static const char *const given[] = {"float32", "bfloat16", "half"};
    for (size_t i = 0; i < FOS_COUNT(given); i++) {
        json_t *data = graph_data((line[]){{.plugin = "relu"}, {0}}, 1, 1);
        json_object_set_new(data, "precision", json_string(given[i]));
        fos_network_size size = {.input = {1, 1, 1, 1}, .batch = 1};
        fos_network *network =
            fos_network_new(&(fos_architecture){registry(), data}, size, fos_cpu(), &error);
        json_decref(data);
        assert_int_equal(network != NULL, i < 2);
        if (network)
            assert_string_equal(fos_element_name(fos_network_layer_at(network, 0)->plan->precision),
                                given[i]);
        fos_network_free(network);
    }
    assert_contains(error.message, "precision must be");
}

static void bfloat16_reaches_only_the_layers_that_take_it(void **state)
{
    (void)state;
    const fos_shape one = {1, 1, 1, 1};
    fos_network *network = try_network((line[]){{.plugin = "convert"}, {.plugin = "relu"}, {0}},
                                       one, FOS_ELEMENT_BFLOAT16);
    assert_succeeds(!network, error);
    const uint16_t x[] = {0x3fc0, 0xc000}; /* 1.5 and -2 */
    fos_network_pass pass = {FOS_TRAIN, .input = {x, BATCH, one, FOS_ELEMENT_BFLOAT16},
                             .to_input = true};
    const float *output = fos_network_forward(network, &pass, &error);
    assert_succeeds(!output, error);
    assert_true(output[0] == 1.5f && output[1] == 0);
    assert_succeeds(fos_network_backward(network, (float[]){1, 1}, &error), error);
    assert_memory_equal(fos_network_input_gradient(network), ((uint16_t[]){0x3f80, 0}), sizeof x);
    assert_null(forward(network, (float[]){1, 2}, one));
    assert_contains(error.message, "in bfloat16, not 1 x 1 x 1 in float32");
    fos_network_free(network);

    assert_null(try_network((line[]){{.plugin = "convert"}, {.plugin = "relu"}, {0}}, one,
                            FOS_ELEMENT_FLOAT32));
    assert_contains(error.message, "layer 'l1': it cannot take bfloat16");
}

static void a_failing_call_ends_the_pass_and_names_its_layer(void **state)
{
    (void)state;
    static const struct {
        const char *params;
        int calls_that_succeed;
    } failures[] = {{"'fails': 'prepare'", 0},
                    {"'fails': 'forward'", 0},
                    {"'fails': 'loss'", 1},
                    {"'fails': 'backward'", 2}};
    const fos_shape one = {1, 1, 1, 1};
    const float x[] = {1, 2};
    fos_targets targets = {FOS_TARGET_NUMBERS, one, .numbers = x};
    for (size_t i = 0; i < FOS_COUNT(failures); i++) {
        fos_network *network = open_network(
            (line[]){{.plugin = "relu"}, {"squares", failures[i].params, NULL}, {0}}, one);
        for (size_t repeat = 0; repeat < 2; repeat++) {
            double loss;
            int calls = forward(network, x, one) != NULL;
            calls += calls == 1 && !fos_network_loss(network, &targets, 1, &loss, &error);
            calls += calls == 2 && !fos_network_backward(network, x, &error);
            assert_int_equal(calls, failures[i].calls_that_succeed);
            assert_string_equal(error.message, "layer 'l1': it was told to fail");
            assert_null(fos_network_input_gradient(network));
            assert_int_equal(fos_network_backward(network, NULL, &error), -1);
        }
        fos_network_free(network);
    }
}

TEST_MAIN(cmocka_unit_test(a_loss_on_pixels_and_a_side_task_add_their_gradients),
          cmocka_unit_test(a_line_is_fitted_to_numbers),
          cmocka_unit_test(targets_and_inputs_that_do_not_suit_are_refused),
          cmocka_unit_test(losses_on_pixels_and_on_numbers_conform),
          cmocka_unit_test(a_volume_gives_the_bits_of_its_planes_stacked),
          cmocka_unit_test(layers_for_slices_refuse_a_volume),
          cmocka_unit_test(a_networks_precision_reaches_its_plans),
          cmocka_unit_test(bfloat16_reaches_only_the_layers_that_take_it),
          cmocka_unit_test(a_failing_call_ends_the_pass_and_names_its_layer))
