/* The engine against its twin, mostly on random residual graphs with random layers frozen. */
#include "graphs.h"

#include <foschia/tasks.h>

#include <math.h>
#include <string.h>

enum { GRAPHS = 100 };

static fos_error error;

static const line small[] = {{"convolution", "'channels': 16, 'padding': 1", NULL},
                             {"relu", NULL, NULL},
                             {"convolution", "'channels': 16, 'padding': 1", NULL},
                             {"batch_norm", NULL, NULL},
                             {"add", NULL, "'l3', 'l1'"},
                             {"relu", NULL, NULL},
                             {"max_pool", NULL, NULL},
                             {"dense", "'units': 3", NULL},
                             {"softmax_cross_entropy", NULL, NULL},
                             {0}};

static void open_lines(graph *made, const line *lines, size_t side, size_t batch)
{
    fos_random random = fos_random_start(1);
    graph_open(made, graph_data(lines, side, 2), batch, &random);
}

static const float *forward(graph *net, fos_network_pass pass)
{
    if (!pass.input.values)
        pass.input = graph_batch(net, 0, net->images);
    const float *output = fos_network_forward(net->network, &pass, &error);
    assert_succeeds(!output, error);
    return output;
}

static double forward_and_backward(graph *net, fos_network_pass pass)
{
    double loss;
    forward(net, pass);
    assert_succeeds(fos_network_loss(net->network, &net->targets, 1, &loss, &error), error);
    assert_succeeds(fos_network_backward(net->network, NULL, &error), error);
    return loss;
}

static float *saved(graph *net, const float *values, size_t count)
{
    return memcpy(FOS_TAKE(&net->arena, float, count), values, count * sizeof *values);
}

static void assert_is_value(const graph *net, const float *actual, size_t value)
{
    double tolerance = tolerance_for(actual, graph_count(net, value));
    for (size_t i = 0; i < graph_count(net, value); i++)
        assert_close(actual[i], net->values[value][i], 0, tolerance);
}

/* Rectified values tie in pools and sit on later kinks, where there is no one slope. */
static bool is_at_a_kink(graph *net, double *at)
{
    const double step = 1e-6, centre = *at;
    double bend = -2 * graph_loss(net);
    for (int side = -1; side <= 1; side += 2) {
        *at = centre + side * step;
        bend += graph_loss(net);
    }
    *at = centre;
    return fabs(bend) / step > 1e-5;
}

static void assert_is_gradient(graph *net, const float *actual, double *at, size_t count,
                               fos_random *random)
{
    assert_non_null(actual);
    double tolerance = 10 * tolerance_for(actual, count);
    for (size_t s = 0; s < 3; s++) {
        size_t i = fos_random_below(random, count);
        double slope = twin_slope(graph_loss, net, &at[i]);
        if (fabs(actual[i] - slope) > tolerance && !is_at_a_kink(net, &at[i]))
            fail_msg("a gradient is %g, not %g", actual[i], slope);
    }
}

static void check_tensor_gradients(graph *net, fos_random *random)
{
    for (size_t t = 0; t < fos_network_tensor_count(net->network); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(net->network, t);
        if (tensor->is_statistic || fos_network_layer_at(net->network, tensor->layer)->frozen) {
            assert_null(tensor->gradient);
            continue;
        }
        assert_non_null(tensor->gradient);
        float *gradient = FOS_TAKE(&net->arena, float, tensor->count);
        assert_succeeds(fos_network_export(net->network, t, tensor->gradient, gradient, &error),
                        error);
        assert_is_gradient(net, gradient, net->tensors[t], tensor->count, random);
    }
}

static void descend(graph *net, float rate)
{
    for (size_t t = 0; t < fos_network_tensor_count(net->network); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(net->network, t);
        for (size_t i = 0; tensor->gradient && i < tensor->count; i++)
            tensor->values[i] -= rate * tensor->gradient[i];
    }
    fos_network_updated(net->network);
}

#define FOR_RANDOM_GRAPHS(name)                                                                    \
    static void name##_in(graph *net, fos_random *random);                                         \
    static void name(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        for (uint64_t seed = 0; seed < GRAPHS; seed++) {                                           \
            fos_random random = fos_random_start(seed);                                            \
            graph net;                                                                             \
            graph_open(&net, graph_draw(&random), 3, &random);                                     \
            name##_in(&net, &random);                                                              \
            graph_close(&net);                                                                     \
        }                                                                                          \
    }                                                                                              \
    static void name##_in(graph *net, fos_random *random)

/* Each round starts from updated weights: the second in reused memory, and the third with one layer
 * frozen or thawed. */
FOR_RANDOM_GRAPHS(training_and_inference_match_the_twin)
{
    const float *images = saved(net, net->images, graph_count(net, 0));
    for (size_t round = 0; round < 3; round++) {
        net->training = true;
        fos_network_pass pass = {.mode = FOS_TRAIN, .to_input = fos_random_chance(random, 0.2)};
        assert_close(forward_and_backward(net, pass), graph_loss(net), 1e-4, 1e-6);
        check_tensor_gradients(net, random);
        const float *input_gradient = fos_network_input_gradient(net->network);
        if (pass.to_input)
            assert_is_gradient(net, input_gradient, net->values[0], graph_count(net, 0), random);
        else
            assert_null(input_gradient);

        descend(net, 0.05f);
        graph_copy_tensors(net);
        net->training = false;
        graph_loss(net);
        assert_is_value(net, forward(net, (fos_network_pass){.mode = FOS_INFER}), net->layer_count);
        size_t layer = fos_random_below(random, net->layer_count);
        if (round == 1)
            graph_freeze(net, layer, !fos_network_layer_at(net->network, layer)->frozen);
    }
    assert_memory_equal(net->images, images, graph_count(net, 0) * sizeof *images);
}

FOR_RANDOM_GRAPHS(any_layer_can_be_watched)
{
    for (size_t layer = 0; layer + 1 < net->layer_count; layer++) {
        net->first = 0;
        graph_loss(net);
        fos_network_pass pass = {.mode = FOS_EXPLAIN, .watched = layer};
        pass.to_input = fos_random_chance(random, 0.3);
        forward_and_backward(net, pass);
        assert_is_value(net, fos_network_output(net->network, layer), layer + 1);
        net->first = layer + 1;
        assert_is_gradient(net, fos_network_watched_gradient(net->network), net->values[layer + 1],
                           graph_count(net, layer + 1), random);
    }
}

FOR_RANDOM_GRAPHS(two_ranges_equal_the_whole)
{
    (void)random;
    graph_loss(net);
    for (size_t cut = 1; cut < net->layer_count; cut++) {
        fos_network_pass pass = {.end = cut, .input = graph_batch(net, 0, net->images)};
        if (!fos_network_layer_at(net->network, cut)->is_cut) {
            assert_null(fos_network_forward(net->network, &pass, &error));
            assert_contains(error.message, "a branch passes");
            continue;
        }
        const float *middle = saved(net, forward(net, pass), graph_count(net, cut));
        assert_is_value(net, middle, cut);
        assert_is_value(
            net,
            forward(net, (fos_network_pass){.first = cut, .input = graph_batch(net, cut, middle)}),
            net->layer_count);
    }
}

FOR_RANDOM_GRAPHS(training_from_the_fixed_layers_output_equals_training_from_images)
{
    size_t cut = fos_network_fixed_layers(net->network);
    fos_network_pass pass = {.mode = FOS_TRAIN, .first = cut};
    if (cut)
        pass.input = graph_batch(
            net, cut,
            saved(net, forward(net, (fos_network_pass){.end = cut}), graph_count(net, cut)));
    net->training = true;
    assert_close(forward_and_backward(net, pass), graph_loss(net), 1e-4, 1e-6);
    check_tensor_gradients(net, random);
}

static void the_fixed_layers_end_at_a_cut_before_any_learning_or_chance(void **state)
{
    (void)state;
    graph net;
    open_lines(&net, small, 4, 1);
    static const size_t after_freezing[] = {2, 2, 2, 7, 7, 7, 7, 8, 8};
    assert_int_equal(fos_network_fixed_layers(net.network), 0);
    for (size_t layer = 0; layer < net.layer_count; layer++) {
        graph_freeze(&net, layer, true);
        assert_int_equal(fos_network_fixed_layers(net.network), after_freezing[layer]);
    }
    graph_close(&net);

    open_lines(&net, (line[]){{.plugin = "relu"}, {.plugin = "dropout"}, small[7], {0}}, 4, 2);
    assert_int_equal(fos_network_fixed_layers(net.network), 1);
    size_t size = graph_count(&net, 3) * sizeof(float);
    const float *first =
        saved(&net, forward(&net, (fos_network_pass){.mode = FOS_TRAIN, .seed = 1}), 6);
    assert_memory_not_equal(forward(&net, (fos_network_pass){.mode = FOS_TRAIN, .seed = 2}), first,
                            size);
    assert_memory_equal(forward(&net, (fos_network_pass){.mode = FOS_TRAIN, .seed = 1}), first,
                        size);
    graph_freeze(&net, 1, true);
    assert_int_equal(fos_network_fixed_layers(net.network), 2);
    first = saved(&net, forward(&net, (fos_network_pass){.mode = FOS_INFER}), 6);
    assert_memory_equal(forward(&net, (fos_network_pass){.mode = FOS_TRAIN, .seed = 1}), first,
                        size);
    graph_close(&net);
}

/* The second layer's output is 17 MB an image, and the fifth's 7.5 MB, so the batch is run in
 * parts and parts of parts. */
static void a_wide_front_runs_in_parts_with_the_same_bits(void **state)
{
    (void)state;
    static const line wide[] = {{"relu", NULL, NULL},
                                {"convolution", "'channels': 64, 'kernel': 1", NULL},
                                {"batch_norm", NULL, NULL},
                                {"add", NULL, "'l1', 'l2'"},
                                {"average_pool", "'grid': 171", NULL},
                                {"average_pool", "'grid': 2", NULL},
                                {0}};
    graph net;
    open_lines(&net, wide, 257, 5);
    size_t in = graph_count(&net, 0) / 5, out = graph_count(&net, 6) / 5;
    const float *whole = saved(&net, forward(&net, (fos_network_pass){.mode = FOS_INFER}), 5 * out);
    for (size_t i = 0; i < 5; i++) {
        fos_network_pass pass = {.input = graph_batch(&net, 0, net.images + i * in)};
        pass.input.count = 1;
        assert_memory_equal(forward(&net, pass), whole + i * out, out * sizeof *whole);
    }
    graph_close(&net);
}

static double loss_after_training(size_t threads)
{
    assert_succeeds(fos_tiles_grant(threads, &error), error);
    graph net;
    open_lines(&net, small, 30, 6);
    for (size_t layer = 0; layer < net.layer_count; layer++)
        assert_succeeds(fos_network_initialise(net.network, layer, 7, &error), error);
    double loss = 0;
    for (size_t step = 0; step < 12; step++) {
        loss = forward_and_backward(&net, (fos_network_pass){.mode = FOS_TRAIN, .seed = step});
        descend(&net, 0.002f);
    }
    graph_close(&net);
    return loss;
}

static void a_network_learns_a_batch_alike_on_any_threads(void **state)
{
    (void)state;
    double on_three = loss_after_training(3), on_one = loss_after_training(1);
    assert_true(on_one == on_three);
    assert_true(on_one < 0.1);
}

static void a_given_gradient_starts_the_backward_pass(void **state)
{
    (void)state;
    graph net;
    open_lines(&net, small, 4, 2);
    const float given[] = {1, 2, 3, 10, 20, 30};
    forward(&net, (fos_network_pass){.mode = FOS_TRAIN, .end = 8});
    assert_succeeds(fos_network_backward(net.network, given, &error), error);
    const fos_tensor *bias =
        fos_network_tensor_at(net.network, fos_network_tensor_count(net.network) - 1);
    assert_string_equal(bias->name, "l7.bias");
    assert_memory_equal(bias->gradient, ((float[]){11, 22, 33}), 3 * sizeof(float));
    graph_close(&net);
}

static void tensors_cross_in_pytorchs_order_or_are_refused_by_name(void **state)
{
    (void)state;
    graph net;
    open_lines(&net, (line[]){{"dense", "'units': 1, 'bias': false", NULL}, {0}}, 2, 1);
    float weights[] = {0, 0, 0, 0, 0, 1, 0, 0}, back[8]; /* channel 1, row 0, column 1 */
    for (size_t rank = 2; rank <= 4; rank += 2) {
        const size_t *shape = rank == 2 ? (size_t[]){1, 8} : (size_t[]){1, 2, 2, 2};
        assert_succeeds(fos_network_import(net.network, 0, rank, shape, weights, &error), error);
        assert_true(*forward(&net, (fos_network_pass){.mode = FOS_INFER}) == net.images[3]);
    }
    assert_int_equal(fos_network_import(net.network, 0, 2, (size_t[]){8, 1}, weights, &error), -1);
    assert_contains(error.message, "'l0.weight' has shape [8, 1], and the network needs [1, 8]");
    weights[7] = INFINITY;
    assert_int_equal(fos_network_import(net.network, 0, 2, (size_t[]){1, 8}, weights, &error), -1);
    assert_contains(error.message, "'l0.weight' has a value that is not finite");
    weights[7] = 0;
    assert_succeeds(fos_network_export(net.network, 0,
                                       fos_network_tensor_at(net.network, 0)->values, back, &error),
                    error);
    assert_memory_equal(back, weights, sizeof back);
    graph_close(&net);
}

static void initialisation_depends_on_the_seed_and_the_layer(void **state)
{
    (void)state;
    graph net;
    open_lines(&net, (line[]){{"dense", "'units': 2", NULL}, {"dense", "'units': 2", NULL}, {0}}, 1,
               1);
    const float *first = fos_network_tensor_at(net.network, 0)->values;
    const float *second = fos_network_tensor_at(net.network, 2)->values;
    assert_succeeds(fos_network_initialise(net.network, 0, 5, &error), error);
    assert_succeeds(fos_network_initialise(net.network, 1, 5, &error), error);
    const float *before = saved(&net, first, 4);
    assert_memory_not_equal(first, second, 4 * sizeof *first);
    assert_succeeds(fos_network_initialise(net.network, 0, 6, &error), error);
    assert_memory_not_equal(first, before, 4 * sizeof *first);
    assert_succeeds(fos_network_initialise(net.network, 0, 5, &error), error);
    assert_memory_equal(first, before, 4 * sizeof *first);
    graph_close(&net);
}

static void mistakes_in_the_data_name_the_layer(void **state)
{
    (void)state;
    static const struct {
        line lines[4];
        const char *message;
    } mistakes[] = {
        {{{.plugin = "max_pool"}, {"add", NULL, "'l0', 'input'"}},
         "layer 'l1': cannot add 2 x 2 x 2 to 4 x 4 x 2"},
        {{{"max_pool", "'size': 5", NULL}}, "layer 'l0': its window of 5 does not fit"},
        {{{"max_pool", "'padding': 2", NULL}}, "layer 'l0': layer.max_pool: padding must be"},
        {{{.plugin = "add"}}, "layer 'l0': it takes 2 inputs, not 1"},
        {{{"relu", NULL, "'l1'"}, {.plugin = "relu"}}, "layer 'l0': `from` has 'l1'"},
        {{{.plugin = "relu"}, {"relu", NULL, "'input'"}}, "no layer reads 'l0'"},
        {{{.plugin = "rleu"}}, "layer 'l0': there is no layer plugin 'rleu'"},
        {{{.plugin = "softmax_cross_entropy"}}, "layer 'l0': it takes a score for each class"},
        {{{.plugin = "dense"}, {.plugin = "softmax_cross_entropy"}, {.plugin = "relu"}},
         "layer 'l1': a loss must be the last"},
        {{{"dense", "'units': 4", NULL}, {.plugin = "softmax_cross_entropy"}},
         "layer 'l1': it is given 4 scores, and the data has 3 classes"},
        {{{"average_pool", "'grid': 256", NULL}, {"dense", "'units': 65536", NULL}},
         "layer 'l1': its weight would have 8589934592 values"},
        {{{0}}, "a network needs a list"},
    };
    for (size_t i = 0; i < FOS_COUNT(mistakes); i++) {
        json_t *data = graph_data(mistakes[i].lines, 4, 2);
        assert_null(fos_network_new(&(fos_architecture){test_registry(), data},
                                    (fos_network_size){{1, 4, 4, 2}, 1, .classes = CLASSES},
                                    fos_cpu(), &error));
        assert_contains(error.message, mistakes[i].message);
        json_decref(data);
    }
}

static void calls_out_of_order_are_refused(void **state)
{
    (void)state;
    graph net;
    double loss;
    size_t layer;
    open_lines(&net, small, 4, 2);
    assert_int_equal(fos_network_loss(net.network, &net.targets, 1, &loss, &error), -1);
    assert_null(fos_network_forward(net.network, &(fos_network_pass){.input.count = 3}, &error));
    assert_contains(error.message, "batches of 1 to 2, not 3");
    forward(&net, (fos_network_pass){.mode = FOS_INFER});
    assert_succeeds(fos_network_loss(net.network, &net.targets, 1, &loss, &error), error);
    assert_int_equal(fos_network_backward(net.network, NULL, &error), -1);
    forward(&net, (fos_network_pass){.mode = FOS_TRAIN});
    assert_int_equal(fos_network_backward(net.network, NULL, &error), -1);
    fos_targets unknown = {FOS_TARGET_CLASS, .labels = (int[]){0, CLASSES}};
    assert_int_equal(fos_network_loss(net.network, &unknown, 1, &loss, &error), -1);
    assert_contains(error.message, "image 2 has class 3");
    forward_and_backward(&net, (fos_network_pass){.mode = FOS_TRAIN});
    assert_int_equal(fos_network_backward(net.network, NULL, &error), -1);
    assert_int_equal(fos_network_find_layer(net.network, "L7", &layer, &error), -1);
    assert_contains(error.message, "did you mean 'l7'?");
    graph_close(&net);
}

TEST_MAIN(cmocka_unit_test(training_and_inference_match_the_twin),
          cmocka_unit_test(any_layer_can_be_watched), cmocka_unit_test(two_ranges_equal_the_whole),
          cmocka_unit_test(training_from_the_fixed_layers_output_equals_training_from_images),
          cmocka_unit_test(the_fixed_layers_end_at_a_cut_before_any_learning_or_chance),
          cmocka_unit_test(a_wide_front_runs_in_parts_with_the_same_bits),
          cmocka_unit_test(a_network_learns_a_batch_alike_on_any_threads),
          cmocka_unit_test(a_given_gradient_starts_the_backward_pass),
          cmocka_unit_test(tensors_cross_in_pytorchs_order_or_are_refused_by_name),
          cmocka_unit_test(initialisation_depends_on_the_seed_and_the_layer),
          cmocka_unit_test(mistakes_in_the_data_name_the_layer),
          cmocka_unit_test(calls_out_of_order_are_refused))
