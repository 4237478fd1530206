/* layer.convolution against its definition, summed directly in double precision. Buffers have
 * exactly the planned sizes and start as NaN, so a stray read or write shows. */
#include "../support.h"
#include "layer/convolution/kernels.h"

#include <foschia/random.h>
#include <foschia/tasks.h>

#include <math.h>
#include <string.h>

typedef struct problem {
    size_t batch;
    fos_shape input;
    size_t channels, kernel, stride, padding;
    bool no_bias, training;
    unsigned effects;
    size_t spare_batch; /* planned for, and not used */
    fos_element precision;
    double tolerance; /* over the largest value; 0 for the usual */
} problem;

/* Weights and their gradient are in PyTorch's order. */
typedef struct data {
    fos_shape output;
    size_t inputs, outputs, weights; /* how many */
    float *x, *w, *bias, *scale, *shift, *addend, *dy;
} data;

enum { OUTPUT, INPUT_GRADIENT, WEIGHT_GRADIENT, BIAS_GRADIENT, RESULTS };

typedef struct results {
    double *values[RESULTS];
    size_t counts[RESULTS];
} results;

static fos_arena arena;

static float *drawn(fos_random *random, size_t count, double mean)
{
    float *values = FOS_TAKE(&arena, float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(mean + 2 * fos_random_unit(random) - 1);
    return values;
}

static void *poisoned(size_t bytes)
{
    return memset(fos_arena_take(&arena, bytes, 1), 0xff, bytes);
}

static data draw(problem p)
{
    fos_random random = fos_random_start(7);
    data d = {.output = {1, (p.input.height + 2 * p.padding - p.kernel) / p.stride + 1,
                         (p.input.width + 2 * p.padding - p.kernel) / p.stride + 1, p.channels}};
    d.inputs = p.batch * fos_shape_count(p.input);
    d.outputs = p.batch * fos_shape_count(d.output);
    d.weights = p.channels * p.input.channels * p.kernel * p.kernel;
    d.x = drawn(&random, d.inputs, 0.5);
    d.w = drawn(&random, d.weights, 0);
    d.bias = drawn(&random, p.channels, 0);
    d.scale = drawn(&random, p.channels, 0);
    d.shift = drawn(&random, p.channels, 0);
    d.addend = drawn(&random, d.outputs, 0);
    d.dy = drawn(&random, d.outputs, 0.1);
    return d;
}

static results empty_results(problem p, const data *d)
{
    results r = {.counts = {d->outputs, d->inputs, d->weights, p.no_bias ? 0 : p.channels}};
    for (size_t i = 0; i < RESULTS; i++)
        r.values[i] = FOS_TAKE(&arena, double, r.counts[i]);
    if (p.effects & FOS_EFFECT_HALVE)
        r.counts[OUTPUT] /= 4;
    return r;
}

/* One output's sum, and its share of the gradients. */
static double direct_sum(problem p, const data *d, size_t index, const results *r)
{
    size_t k = index % p.channels, pixel = index / p.channels, taps = p.kernel * p.kernel;
    size_t j = pixel % d->output.width, i = pixel / d->output.width % d->output.height;
    size_t image = pixel / d->output.width / d->output.height;
    double sum = 0, dy = d->dy[index];
    for (size_t tap = 0; tap < taps; tap++) {
        size_t y = i * p.stride + tap / p.kernel - p.padding;
        size_t x = j * p.stride + tap % p.kernel - p.padding;
        if (y >= p.input.height || x >= p.input.width)
            continue;
        size_t in = ((image * p.input.height + y) * p.input.width + x) * p.input.channels;
        size_t weight = k * p.input.channels * taps + tap;
        for (size_t c = 0; c < p.input.channels; c++, in++, weight += taps) {
            sum += (double)d->x[in] * d->w[weight];
            r->values[INPUT_GRADIENT][in] += dy * d->w[weight];
            r->values[WEIGHT_GRADIENT][weight] += dy * d->x[in];
        }
    }
    if (p.no_bias)
        return sum;
    r->values[BIAS_GRADIENT][k] += dy;
    return sum + d->bias[k];
}

static results by_definition(problem p, const data *d)
{
    results r = empty_results(p, d);
    double *y = r.values[OUTPUT];
    for (size_t i = 0; i < d->outputs; i++) {
        y[i] = direct_sum(p, d, i, &r);
        if (p.effects & FOS_EFFECT_SCALE)
            y[i] = y[i] * d->scale[i % p.channels] + d->shift[i % p.channels];
        if (p.effects & FOS_EFFECT_ADD)
            y[i] += d->addend[i];
        if (p.effects & FOS_EFFECT_RECTIFY)
            y[i] = fmax(y[i], 0);
    }
    size_t line = d->output.width * p.channels;
    for (size_t i = 0; p.effects & FOS_EFFECT_HALVE && i < r.counts[OUTPUT]; i++) {
        size_t row = i / (line / 2), column = i % (line / 2) / p.channels;
        const double *block = y + 2 * row * line + 2 * column * p.channels + i % p.channels;
        y[i] = fmax(fmax(block[0], block[p.channels]), fmax(block[line], block[line + p.channels]));
    }
    return r;
}

static size_t own_place(const fos_tensor_plan *tensor, size_t index)
{
    size_t offset = 0;
    for (size_t axis = tensor->rank; axis-- > 0; index /= tensor->extents[axis])
        offset += index % tensor->extents[axis] * tensor->strides[axis];
    return offset;
}

static fos_component *configure(problem p)
{
    return test_component("layer", "convolution",
                          "{'channels': %zu, 'kernel': %zu, 'stride': %zu, 'padding': %zu, "
                          "'bias': %s}",
                          p.channels, p.kernel, p.stride, p.padding, p.no_bias ? "false" : "true");
}

static void make_ready(const fos_component *layer, fos_layer_pass *pass, fos_direction direction)
{
    const fos_layer_plan *plan = pass->plan;
    void *prepared = poisoned(plan->prepared[direction]);
    pass->scratch = poisoned(plan->scratch[direction]);
    pass->thread_stride = plan->thread_scratch[direction];
    pass->thread_scratch = poisoned(fos_tiles_threads() * pass->thread_stride);
    const fos_layer *api = layer->plugin->api;
    fos_error error;
    if (plan->prepared[direction])
        assert_succeeds(api->prepare(layer->params, pass, direction, prepared, &error), error);
    pass->prepared = prepared;
}

static results by_layer(problem p, const data *d, const kernels *built, size_t threads)
{
    fos_error error;
    assert_succeeds(fos_tiles_grant(threads, &error), error);
    fos_component *layer = configure(p);
    const fos_layer *api = layer->plugin->api;
    fos_layer_plan plan = {.inputs = {p.input},
                           .batch = p.batch + p.spare_batch,
                           .arena = &arena,
                           .precision = p.precision};
    plan.state = built;
    assert_succeeds(api->plan(layer->params, &plan, &error), error);
    assert_memory_equal(&plan.output, &d->output, sizeof plan.output);
    assert_int_equal(plan.absorbs & p.effects, p.effects);
    assert_int_equal(plan.tensor_count, p.no_bias ? 1 : 2);

    results r = empty_results(p, d);
    float *found[RESULTS], *weights = FOS_TAKE(&arena, float, d->weights);
    for (size_t i = 0; i < RESULTS; i++)
        found[i] = poisoned(r.counts[i] * sizeof(float));
    for (size_t i = 0; i < d->weights; i++)
        weights[own_place(&plan.tensors[0], i)] = d->w[i];
    fos_layer_pass pass = {.plan = &plan,
                           .batch = p.batch,
                           .training = p.training,
                           .tensors = {weights, p.no_bias ? NULL : d->bias},
                           .inputs = {d->x},
                           .output = found[OUTPUT],
                           .epilogue = {p.effects, d->scale, d->shift, d->addend},
                           .output_gradient = d->dy,
                           .input_gradients = {found[INPUT_GRADIENT]},
                           .tensor_gradients = {found[WEIGHT_GRADIENT], found[BIAS_GRADIENT]}};
    make_ready(layer, &pass, FOS_FORWARD);
    assert_succeeds(api->forward(layer->params, &pass, &error), error);
    make_ready(layer, &pass, FOS_BACKWARD);
    assert_succeeds(api->backward(layer->params, &pass, &error), error);

    for (size_t i = 0; i < RESULTS; i++)
        for (size_t j = 0; j < r.counts[i]; j++)
            r.values[i][j] = found[i][i == WEIGHT_GRADIENT ? own_place(&plan.tensors[0], j) : j];
    fos_component_free(layer);
    assert_succeeds(fos_tiles_grant(1, &error), error);
    return r;
}

static void assert_agree(problem p, const results *found, const results *expected, double tolerance)
{
    static const char *const names[] = {"output", "input's gradient", "weights' gradient",
                                        "bias's gradient"};
    for (size_t i = 0; i < RESULTS; i++) {
        double largest = 0;
        for (size_t j = 0; j < found->counts[i]; j++)
            largest = fmax(largest, fabs(expected->values[i][j]));
        for (size_t j = 0; j < found->counts[i]; j++)
            if (!(fabs(found->values[i][j] - expected->values[i][j]) <= tolerance * largest))
                fail_msg("%zu x %zu x %zu x %zu to %zu, kernel %zu, stride %zu, padding %zu: "
                         "the %s has %.9g at %zu, not %.9g",
                         p.batch, p.input.height, p.input.width, p.input.channels, p.channels,
                         p.kernel, p.stride, p.padding, names[i], found->values[i][j], j,
                         expected->values[i][j]);
    }
}

/* Every instruction set agrees with the definition, and threads change no bit. */
static void check(problem p)
{
    data d = draw(p);
    results expected = by_definition(p, &d);
    for (size_t i = 0; usable_kernels(i); i++) {
        if (i > 0 && usable_kernels(i)->single == usable_kernels(i - 1)->single)
            continue;
        results alone = by_layer(p, &d, usable_kernels(i), 1);
        assert_agree(p, &alone, &expected, p.tolerance > 0 ? p.tolerance : 1e-5);
        for (size_t threads = 2; i == 0 && threads <= 5; threads += 3) {
            results shared = by_layer(p, &d, usable_kernels(i), threads);
            assert_agree(p, &shared, &alone, 0);
        }
    }
    fos_arena_free(&arena);
}

static problem shaped(size_t batch, fos_shape input, size_t channels, size_t kernel, size_t stride,
                      size_t padding)
{
    return (problem){.batch = batch,
                     .input = input,
                     .channels = channels,
                     .kernel = kernel,
                     .stride = stride,
                     .padding = padding};
}

static void matches_a_sum_by_hand(void **state)
{
    (void)state;
    problem p = shaped(1, (fos_shape){1, 2, 3, 1}, 1, 2, 1, 0);
    data d = draw(p);
    d.x = (float[]){1, 2, 3, 4, 5, 6};
    d.w = (float[]){1, 10, 100, 1000};
    d.bias = (float[]){0.5f};
    d.dy = (float[]){1, 2};
    results r = by_layer(p, &d, usable_kernels(0), 1);
    const double expected[RESULTS][6] = {
        {5421.5, 6532.5}, {1, 12, 20, 100, 1200, 2000}, {5, 8, 14, 17}, {3}};
    for (size_t i = 0; i < RESULTS; i++)
        assert_memory_equal(r.values[i], expected[i], r.counts[i] * sizeof(double));
    fos_arena_free(&arena);
}

static void winograd_takes_partial_tiles_and_any_padding(void **state)
{
    (void)state;
    for (size_t padding = 0; padding <= 7; padding++)
        for (size_t height = padding ? 1 : 3; height <= 6; height++)
            check(shaped(2, (fos_shape){1, height, 13 - height, 16}, 16, 3, 1, padding));
}

static void winograd_spans_blocks_slabs_and_panels(void **state)
{
    (void)state;
    check(shaped(3, (fos_shape){1, 37, 34, 16}, 32, 3, 1, 1)); /* by rows; a gradient in parts */
    check(
        shaped(2, (fos_shape){1, 8, 7, 80}, 112, 3, 1, 1)); /* by panels, the last of them narrow */
    check(shaped(2, (fos_shape){1, 6, 5, 128}, 128, 3, 1, 1));  /* weights that need no packing */
    check(shaped(1, (fos_shape){1, 83, 76, 48}, 32, 3, 1, 1));  /* two slabs of gradient */
    check(shaped(1, (fos_shape){1, 3, 3, 528}, 16, 3, 1, 1));   /* several stretches of depth */
    check(shaped(450, (fos_shape){1, 1, 1, 16}, 464, 3, 1, 2)); /* by panels, in slabs */
}

static void large_tiles_match_the_definition(void **state)
{
    (void)state;
    problem cases[] = {
        shaped(1, (fos_shape){1, 14, 13, 64}, 64, 3, 1, 1), /* few tiles; weights mirrored */
        shaped(1, (fos_shape){1, 23, 15, 80}, 80, 3, 1, 0), /* narrow panels; weights packed */
        shaped(4, (fos_shape){1, 7, 5, 80}, 128, 3, 1, 1),  /* only backward */
        shaped(1, (fos_shape){1, 14, 21, 64}, 64, 3, 1, 1), /* by rows */
    };
    cases[1].effects = FOS_EFFECT_SCALE | FOS_EFFECT_ADD | FOS_EFFECT_RECTIFY;
    cases[3].spare_batch = 10;
    for (size_t i = 0; i < FOS_COUNT(cases); i++) {
        cases[i].tolerance = 1e-4;
        check(cases[i]);
    }
}

static void training_rounds_its_output_less(void **state)
{
    (void)state;
    problem p = shaped(1, (fos_shape){1, 14, 14, 64}, 64, 3, 1, 1);
    p.training = true;
    data d = draw(p);
    results exact = by_definition(p, &d), found = by_layer(p, &d, usable_kernels(0), 1);
    assert_agree(p, &found, &exact, 1e-4);
    found.counts[INPUT_GRADIENT] = found.counts[WEIGHT_GRADIENT] = 0;
    assert_agree(p, &found, &exact, 3e-6);
    fos_arena_free(&arena);
}

/* Numbers of 8 bits are their own rounding, so patches of them lose nothing. */
static void bfloat16_rounds_the_factors_and_nothing_else(void **state)
{
    (void)state;
    problem cases[] = {shaped(1, (fos_shape){1, 9, 9, 80}, 112, 1, 1, 0),
                       shaped(1, (fos_shape){1, 6, 18, 64}, 64, 2, 1, 0),
                       shaped(1, (fos_shape){1, 17, 17, 64}, 80, 1, 2, 0)};
    for (size_t i = 0; i < FOS_COUNT(cases); i++) {
        problem p = cases[i];
        p.precision = FOS_ELEMENT_BFLOAT16;
        data d = draw(p);
        results exact = by_definition(p, &d), found = by_layer(p, &d, usable_kernels(0), 1);
        double error = fabs(found.values[OUTPUT][0] - exact.values[OUTPUT][0]);
        assert_int_equal(error > 1e-4, usable_kernels(0)->narrow != NULL);

        float *factors[] = {d.x, d.w, d.dy};
        const size_t counts[] = {d.inputs, d.weights, d.outputs};
        for (size_t f = 0; f < FOS_COUNT(factors); f++)
            for (size_t j = 0; j < counts[f]; j++)
                factors[f][j] = roundf(factors[f][j] * 128) / 128;
        exact = by_definition(p, &d);
        found = by_layer(p, &d, usable_kernels(0), 1);
        assert_agree(p, &found, &exact, 1e-6);
        fos_arena_free(&arena);
    }
}

static void tiles_take_bfloat16(void **state)
{
    (void)state;
    for (size_t stride = 1; stride <= 2; stride++) {
        problem p = shaped(1, (fos_shape){1, 11 * stride, 12 * stride, 64}, 64, 3, stride, 1);
        p.precision = FOS_ELEMENT_BFLOAT16;
        p.tolerance = 0.05;
        check(p);
    }
}

static void wide_kernels_fold_at_a_stride_of_2(void **state)
{
    (void)state;
    for (size_t padding = 0; padding <= 8; padding++)
        for (size_t kernel = 7; kernel <= 8; kernel++) {
            problem p = shaped(2, (fos_shape){1, 8 + padding % 3, 13 + padding, 3 + padding % 4},
                               16 + padding % 2 * 64, kernel, 2, padding);
            p.spare_batch = padding % 2;
            check(p);
        }
    check(shaped(2, (fos_shape){1, 90, 61, 3}, 64, 7, 2, 3));  /* by rows; a gradient in parts */
    check(shaped(1, (fos_shape){1, 12, 9, 21}, 128, 7, 2, 3)); /* by panels and by blocks */
}

static void tiles_take_a_stride_of_2(void **state)
{
    (void)state;
    static const size_t sizes[][2] = {{8, 8},   {7, 7},   {5, 8},   {8, 6},
                                      {13, 14}, {16, 11}, {23, 41}, {7, 35}};
    for (size_t i = 0; i < FOS_COUNT(sizes); i++) {
        problem p = shaped(2, (fos_shape){1, sizes[i][0], sizes[i][1], 16 + i % 2 * 16},
                           16 + i % 3 * 32, 3, 2, 1);
        p.no_bias = i % 4 == 0;
        check(p);
    }
    check(shaped(3, (fos_shape){1, 16, 14, 80}, 144, 3, 2, 1)); /* by panels and by blocks */
    problem p = shaped(2, (fos_shape){1, 16, 12, 16}, 32, 3, 2, 1);
    p.effects = FOS_EFFECT_SCALE | FOS_EFFECT_ADD | FOS_EFFECT_RECTIFY | FOS_EFFECT_HALVE;
    check(p);
}

static void takes_the_layers_of_resnet(void **state)
{
    (void)state;
    check(shaped(2, (fos_shape){1, 41, 38, 3}, 64, 7, 2, 3));
    check(shaped(2, (fos_shape){1, 41, 38, 1}, 64, 7, 2, 3)); /* too few channels to fold */
    check(shaped(3, (fos_shape){1, 7, 8, 64}, 128, 3, 2, 1));
    check(shaped(3, (fos_shape){1, 9, 4, 64}, 128, 3, 2, 1)); /* too few pixels for tiles */
    check(shaped(3, (fos_shape){1, 7, 8, 64}, 128, 1, 2, 0));
    check(shaped(2, (fos_shape){1, 2, 2, 128}, 80, 3, 1, 1));
}

static void patches_span_blocks_slabs_and_panels(void **state)
{
    (void)state;
    check(shaped(1, (fos_shape){1, 23, 21, 3}, 500, 1, 1, 0)); /* by panels, in three slabs */
    check(shaped(3, (fos_shape){1, 61, 50, 1}, 5, 3, 1, 1));   /* a gradient in parts */
    check(shaped(1, (fos_shape){1, 9, 9, 21}, 70, 7, 1, 2));   /* several stretches of depth */
}

static void pointwise_layers_multiply_their_values_where_they_lie(void **state)
{
    (void)state;
    static const size_t channels[][2] = {{64, 16}, {16, 2}, {80, 144}, {7, 32}, {208, 208}};
    for (size_t i = 0; i < 2 * FOS_COUNT(channels); i++) {
        problem p =
            shaped(3, (fos_shape){1, 19, 11, channels[i / 2][0]}, channels[i / 2][1], 1, 1, 0);
        p.no_bias = i % 2;
        check(p);
    }
}

static void few_weights_learn_in_parts_of_several_slabs(void **state)
{
    (void)state;
    check(shaped(4, (fos_shape){1, 50, 70, 16}, 16, 3, 1, 1)); /* and lines of several bands */
    for (size_t channels = 2; channels <= 3; channels++) {     /* as patches, and folded */
        problem p = shaped(3, (fos_shape){1, 98, 90, channels}, 16, 7, 2, 3);
        p.no_bias = true;
        check(p);
    }
    check(shaped(9, (fos_shape){1, 60, 64, 16}, 16, 3, 2, 1));
}

static void wide_outputs_multiply_the_input_where_it_lies(void **state)
{
    (void)state;
    check(shaped(2, (fos_shape){1, 5, 101, 3}, 70, 3, 1, 1)); /* lines longer than a block */
    check(shaped(2, (fos_shape){1, 3, 35, 5}, 9, 5, 2, 7));   /* patches of padding alone */
    check(shaped(3, (fos_shape){1, 9, 64, 16}, 16, 4, 3, 0)); /* backward, in uneven phases */
}

static void any_shape_matches_the_definition(void **state)
{
    (void)state;
    fos_random random = fos_random_start(1);
    for (int round = 0; round < 150; round++) {
        size_t drawn_sizes[8];
        static const size_t bounds[] = {3, 10, 10, 20, 70, 5, 4, 5};
        for (size_t i = 0; i < FOS_COUNT(bounds); i++)
            drawn_sizes[i] = 1 + fos_random_below(&random, bounds[i]);
        const size_t *n = drawn_sizes;
        problem p = shaped(n[0], (fos_shape){1, n[1], n[2], n[3]}, n[4], n[5], n[6], n[7] - 1);
        p.no_bias = round % 3 == 0;
        p.spare_batch = round % 4 == 0 ? 20 : 0;
        if (smaller(n[1], n[2]) + 2 * p.padding >= p.kernel)
            check(p);
    }
}

static void applies_every_epilogue(void **state)
{
    (void)state;
    for (unsigned effects = 1; effects < 2 * FOS_EFFECT_HALVE; effects++) {
        problem p = shaped(2, (fos_shape){1, 6, 10, 16}, effects % 3 ? 80 : 16, 3, 1, 1);
        p.effects = effects;
        p.no_bias = effects % 5 == 0;
        check(p);
        p.channels = 69;
        if (!(effects & FOS_EFFECT_HALVE))
            check(p);
    }
}

/* A run that diverges must be seen to, so neither rectifying nor halving may hide a NaN. */
static void keeps_nan(void **state)
{
    (void)state;
    problem p = shaped(1, (fos_shape){1, 4, 4, 16}, 16, 3, 1, 1);
    p.effects = FOS_EFFECT_ADD | FOS_EFFECT_RECTIFY | FOS_EFFECT_HALVE;
    for (size_t pixel = 0; pixel < 16; pixel++) {
        data d = draw(p);
        d.addend[pixel * p.channels] = NAN;
        results r = by_layer(p, &d, usable_kernels(0), 1);
        size_t block = pixel / 8 * 2 + pixel % 4 / 2;
        for (size_t i = 0; i < r.counts[OUTPUT]; i++)
            assert_int_equal(isnan(r.values[OUTPUT][i]) != 0, i == block * p.channels);
    }
    fos_arena_free(&arena);
}

static void an_image_does_not_depend_on_its_batch(void **state)
{
    (void)state;
    problem cases[] = {shaped(24, (fos_shape){1, 7, 7, 80}, 48, 3, 1, 1),
                       shaped(24, (fos_shape){1, 7, 7, 80}, 48, 3, 2, 1),
                       shaped(2, (fos_shape){1, 14, 14, 64}, 64, 3, 1, 1),
                       shaped(2, (fos_shape){1, 14, 14, 64}, 64, 3, 1, 1),
                       shaped(2, (fos_shape){1, 9, 9, 64}, 64, 3, 1, 1)};
    cases[3].spare_batch = cases[4].spare_batch = 14; /* by rows */
    cases[4].precision = FOS_ELEMENT_BFLOAT16;
    for (size_t i = 0; i < FOS_COUNT(cases); i++) {
        problem many = cases[i], one = many;
        one.spare_batch = 0;
        one.batch = 1;
        data d = draw(many), first = d;
        first.inputs /= many.batch;
        first.outputs /= many.batch;
        results together = by_layer(many, &d, usable_kernels(0), 1);
        results alone = by_layer(one, &first, usable_kernels(0), 1);
        assert_memory_equal(alone.values[OUTPUT], together.values[OUTPUT],
                            first.outputs * sizeof(double));
    }
    fos_arena_free(&arena);
}

static void refuses_a_kernel_that_does_not_fit(void **state)
{
    (void)state;
    problem p = shaped(1, (fos_shape){1, 9, 4, 3}, 8, 7, 1, 1);
    fos_component *layer = configure(p);
    fos_layer_plan plan = {.inputs = {p.input}, .batch = 1, .arena = &arena};
    fos_error error;
    assert_int_equal(((const fos_layer *)layer->plugin->api)->plan(layer->params, &plan, &error),
                     -1);
    assert_contains(error.message, "a kernel of 7 does not fit an input of 9 x 4");
    fos_component_free(layer);
}

TEST_MAIN(cmocka_unit_test(matches_a_sum_by_hand),
          cmocka_unit_test(winograd_takes_partial_tiles_and_any_padding),
          cmocka_unit_test(winograd_spans_blocks_slabs_and_panels),
          cmocka_unit_test(large_tiles_match_the_definition),
          cmocka_unit_test(bfloat16_rounds_the_factors_and_nothing_else),
          cmocka_unit_test(training_rounds_its_output_less), cmocka_unit_test(tiles_take_bfloat16),
          cmocka_unit_test(wide_kernels_fold_at_a_stride_of_2),
          cmocka_unit_test(tiles_take_a_stride_of_2), cmocka_unit_test(takes_the_layers_of_resnet),
          cmocka_unit_test(patches_span_blocks_slabs_and_panels),
          cmocka_unit_test(pointwise_layers_multiply_their_values_where_they_lie),
          cmocka_unit_test(few_weights_learn_in_parts_of_several_slabs),
          cmocka_unit_test(wide_outputs_multiply_the_input_where_it_lies),
          cmocka_unit_test(any_shape_matches_the_definition),
          cmocka_unit_test(applies_every_epilogue), cmocka_unit_test(keeps_nan),
          cmocka_unit_test(an_image_does_not_depend_on_its_batch),
          cmocka_unit_test(refuses_a_kernel_that_does_not_fit))
