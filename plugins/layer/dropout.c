/* While training, each value is 0 with probability p, and otherwise x / (1 - p). Whether a value
 * stays is a hash of the seed and its position, so backward draws the mask again and keeps none. */
#include "spans.h"

#include <foschia/random.h>

#include <string.h>

typedef struct settings {
    double rate;
} settings;

static int plan_dropout(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)error;
    plan->output = plan->inputs[0];
    plan->in_place = true;
    plan->is_random = ((const settings *)params)->rate > 0;
    return 0;
}

/* MurmurHash3's finaliser, with half of the key mixed in before each multiplication. */
FOS_INLINE uint32_t draw(uint64_t key, uint32_t position)
{
    uint32_t bits = position * 0x9e3779b9U + (uint32_t)key;
    bits = (bits ^ bits >> 16) * 0x85ebca6bU ^ (uint32_t)(key >> 32);
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return bits ^ bits >> 16;
}

FOS_VECTORISED static void thin(const span *part, const float *from, float *to)
{
    size_t count = part->end - part->first;
    from += part->first;
    to += part->first;
    if (!part->pass->training) {
        if (from != to)
            memcpy(to, from, count * sizeof *to);
        return;
    }
    double rate = ((const settings *)part->params)->rate;
    uint32_t threshold = (uint32_t)(rate * 0x1p32);
    float gain = (float)(1 / (1 - rate));
    uint64_t key = fos_seed_derive(part->pass->seed, "span", part->number);
    INDEPENDENT
    for (size_t i = 0; i < count; i++)
        to[i] = from[i] * (draw(key, (uint32_t)i) < threshold ? 0 : gain);
}

static void thin_values(const span *part)
{
    thin(part, part->pass->inputs[0], part->pass->output);
}

static void thin_gradients(const span *part)
{
    thin(part, part->pass->output_gradient, part->pass->input_gradients[0]);
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_values(params, pass, thin_values);
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_values(params, pass, thin_gradients);
    return 0;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, rate, 0.5, 0, 0.99, "the share of values that training drops"),
};

static const fos_layer api = {.inputs = 1,
                              .takes = FOS_TAKES_DEPTH,
                              .plan = plan_dropout,
                              .forward = forward,
                              .backward = backward};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "dropout",
    .summary = "Drops values at random while training",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
