/* Encoders and decoders, through the engine. */
#include "graphs.h"

#include <foschia/optimiser.h>
#include <foschia/tasks.h>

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

enum { SIDE = 24, PIXELS = SIDE * SIDE, BATCH = 8, STEPS = 120, TEST_BATCHES = 4 };

static const line outlining[] = {{"convolution", "'channels': 16, 'padding': 1", NULL},
                                 {"group_norm", "'groups': 2", NULL},
                                 {.plugin = "leaky_relu"},
                                 {.plugin = "max_pool"},
                                 {"convolution", "'channels': 16, 'padding': 1", NULL},
                                 {"group_norm", "'groups': 2", NULL},
                                 {.plugin = "leaky_relu"},
                                 {.plugin = "upsample"},
                                 {"concatenate", NULL, "'l7', 'l2'"},
                                 {"convolution", "'channels': 16, 'padding': 1", NULL},
                                 {.plugin = "leaky_relu"},
                                 {"convolution", "'channels': 2, 'kernel': 1", NULL},
                                 {.plugin = "cross_entropy_dice"},
                                 {0}};

typedef struct blobs {
    float images[BATCH * PIXELS];
    int labels[BATCH * PIXELS];
} blobs;

/* An ellipse of 1 on 0 in each image but the last, under noise that defeats any threshold. */
static void draw_blobs(fos_random *random, blobs *made)
{
    for (size_t image = 0; image < BATCH; image++) {
        double x = 5 + 14 * fos_random_unit(random), y = 5 + 14 * fos_random_unit(random);
        double wide = 3 + 3 * fos_random_unit(random), tall = 3 + 3 * fos_random_unit(random);
        for (size_t i = 0; i < PIXELS; i++) {
            size_t row = i / SIDE, column = i % SIDE, at = image * PIXELS + i;
            double reach = hypot(((double)column - x) / wide, ((double)row - y) / tall);
            made->labels[at] = image + 1 < BATCH && reach < 1;
            made->images[at] = (float)(made->labels[at] + 0.5 * fos_random_normal(random));
        }
    }
}

static const float *run_on_blobs(fos_network *network, fos_mode mode, const blobs *batch)
{
    fos_network_pass pass = {
        mode, .input = {batch->images, BATCH, {1, SIDE, SIDE, 1}, FOS_ELEMENT_FLOAT32}};
    const float *p = fos_network_forward(network, &pass, &error);
    assert_succeeds(!p, error);
    return p;
}

static fos_network *open_outliner(void)
{
    json_t *data = graph_data(outlining, SIDE, 1);
    fos_network_size size = {{1, SIDE, SIDE, 1}, .batch = BATCH};
    fos_network *network =
        fos_network_new(&(fos_architecture){test_registry(), data}, size, fos_cpu(), &error);
    json_decref(data);
    assert_succeeds(!network, error);
    for (size_t layer = 0; layer < fos_network_layer_count(network); layer++)
        assert_succeeds(fos_network_initialise(network, layer, 1, &error), error);
    return network;
}

/* Returns the last loss. */
static double train_on_blobs(fos_network *network, uint64_t steps)
{
    fos_arena arena = {0};
    fos_random random = fos_random_start(1);
    blobs *batch = FOS_TAKE(&arena, blobs, 1);
    size_t tensors = fos_network_tensor_count(network);
    float **moments = FOS_TAKE(&arena, float *, tensors);
    for (size_t t = 0; t < tensors; t++)
        moments[t] = FOS_TAKE(&arena, float, 2 * fos_network_tensor_at(network, t)->count);
    fos_targets targets = {FOS_TARGET_PIXEL_CLASSES, {1, SIDE, SIDE, 1}, .labels = batch->labels};
    double loss = NAN;
    for (fos_optimiser adam = {FOS_ADAM, 0.005, 0.9, 0, 1}; adam.step <= steps; adam.step++) {
        draw_blobs(&random, batch);
        run_on_blobs(network, FOS_TRAIN, batch);
        assert_succeeds(fos_network_loss(network, &targets, 1, &loss, &error), error);
        assert_succeeds(fos_network_backward(network, NULL, &error), error);
        for (size_t t = 0; t < tensors; t++) {
            const fos_tensor *tensor = fos_network_tensor_at(network, t);
            assert_succeeds(fos_optimiser_update(&adam, fos_cpu(), tensor->values, tensor->gradient,
                                                 moments[t], tensor->count, &error),
                            error);
        }
        fos_network_updated(network);
    }
    fos_arena_free(&arena);
    return loss;
}

/* On unseen images: of the network's outlines or, given NULL, of a threshold on the pixels. */
static double dice_on_blobs(fos_network *network)
{
    static blobs batch;
    fos_random random = fos_random_start(2);
    double shared = 0, sizes = 0;
    for (size_t b = 0; b < TEST_BATCHES; b++) {
        draw_blobs(&random, &batch);
        const float *p = network ? run_on_blobs(network, FOS_INFER, &batch) : NULL;
        for (size_t i = 0; i < FOS_COUNT(batch.labels); i++) {
            bool is_found = p ? p[2 * i + 1] > 0.5f : batch.images[i] > 0.85f;
            shared += is_found && batch.labels[i];
            sizes += is_found + batch.labels[i];
        }
    }
    return 2 * shared / sizes;
}

static void a_tiny_network_learns_to_outline_blobs(void **state)
{
    (void)state;
    fos_network *network = open_outliner();
    double before = dice_on_blobs(network);
    train_on_blobs(network, STEPS);
    double after = dice_on_blobs(network), threshold = dice_on_blobs(NULL);
    print_message("# Dice: %.3f before, %.3f after, %.3f by threshold\n", before, after, threshold);
    assert_true(before < 0.5 && threshold < 0.7 && after > 0.88);
    fos_network_free(network);
}

static void it_learns_alike_on_any_threads(void **state)
{
    (void)state;
    double losses[2];
    for (size_t i = 0; i < 2; i++) {
        assert_succeeds(fos_tiles_grant(i ? 1 : 3, &error), error);
        fos_network *network = open_outliner();
        losses[i] = train_on_blobs(network, 4);
        fos_network_free(network);
    }
    assert_close(losses[0], losses[1], 0, 0);
}

TEST_MAIN(cmocka_unit_test(skip_connections_carry_the_twins_gradients),
          cmocka_unit_test(a_tiny_network_learns_to_outline_blobs),
          cmocka_unit_test(it_learns_alike_on_any_threads))
