/* Encoders and decoders, through the engine. */
#include "graphs.h"

#include <math.h>
#include <string.h>

static fos_error error;

/* Concatenates unequal widths, of which one, the images, has no gradient. */
static const line skipping[] = {{"convolution", "'channels': 3, 'padding': 1", NULL},
                                {.plugin = "group_norm"},
                                {"leaky_relu", "'slope': 0.1", NULL},
                                {.plugin = "max_pool"},
                                {"convolution", "'channels': 18, 'padding': 1", NULL},
                                {"group_norm", "'groups': 3", NULL},
                                {.plugin = "relu"},
                                {.plugin = "upsample"},
                                {"concatenate", NULL, "'l7', 'l2'"},
                                {"concatenate", NULL, "'input', 'l8'"},
                                {"concatenate", NULL, "'l9', 'input'"},
                                {"dense", "'units': 3", NULL},
                                {.plugin = "softmax_cross_entropy"},
                                {0}};

static void assert_gradient_is_the_twins(graph *made, size_t t)
{
    const fos_tensor *tensor = fos_network_tensor_at(made->network, t);
    float *gradient = FOS_TAKE(&made->arena, float, tensor->count);
    assert_succeeds(fos_network_export(made->network, t, tensor->gradient, gradient, &error),
                    error);
    double tolerance = tolerance_for(gradient, tensor->count);
    for (size_t i = 0; i < tensor->count; i += tensor->count / 20 + 1)
        assert_close(gradient[i], twin_slope(graph_loss, made, &made->tensors[t][i]), 0, tolerance);
}

static void skip_connections_carry_the_twins_gradients(void **state)
{
    (void)state;
    fos_random random = fos_random_start(1);
    graph made;
    graph_open(&made, graph_data(skipping, 4, 2), 3, &random);
    made.training = true;
    fos_network_pass pass = {FOS_TRAIN, .input = graph_batch(&made, 0, made.images)};
    double loss;
    assert_succeeds(!fos_network_forward(made.network, &pass, &error), error);
    assert_succeeds(fos_network_loss(made.network, &made.targets, 1, &loss, &error), error);
    assert_succeeds(fos_network_backward(made.network, NULL, &error), error);
    assert_close(loss, graph_loss(&made), 1e-5, 0);
    for (size_t t = 0; t < fos_network_tensor_count(made.network); t++)
        assert_gradient_is_the_twins(&made, t);
    graph_close(&made);
}

TEST_MAIN(cmocka_unit_test(skip_connections_carry_the_twins_gradients))
