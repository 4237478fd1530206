/* A layer that learns a slope for the negative values of each channel, as PyTorch's PReLU does:
 *
 *     y = x if x > 0, and slope[channel] x otherwise.
 *
 * Values are float32 and channels last. The contract is in foschia/layer.h; to use several threads,
 * see fos_tiles_run in foschia/tasks.h. */
#include <foschia/layer.h>

typedef struct settings {
    double slope;
} settings;

/* A layer owns no memory. It says what it needs, and the network provides it. */
static int plan_layer(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)error;
    const settings *with = params;
    plan->output = plan->inputs[0];
    plan->tensors[plan->tensor_count++] = (fos_tensor_plan){.name = "weight",
                                                            .rank = 1,
                                                            .shape = {plan->output.channels},
                                                            .centre = (float)with->slope};
    plan->needs = FOS_NEEDS_INPUT; /* without this, `backward` may not read the input */
    return 0;
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)params, (void)error;
    size_t channels = pass->plan->output.channels;
    size_t count = pass->batch * fos_shape_count(pass->plan->output);
    const float *x = pass->inputs[0], *slope = pass->tensors[0];
    float *y = pass->output;
    for (size_t i = 0; i < count; i++)
        y[i] = x[i] > 0 ? x[i] : slope[i % channels] * x[i];
    return 0;
}

/* Gradients are overwritten, and one that is not wanted is NULL. */
static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)params, (void)error;
    size_t channels = pass->plan->output.channels;
    size_t count = pass->batch * fos_shape_count(pass->plan->output);
    const float *x = pass->inputs[0], *slope = pass->tensors[0], *dy = pass->output_gradient;
    float *dx = pass->input_gradients[0], *dslope = pass->tensor_gradients[0];
    for (size_t i = 0; dx && i < count; i++)
        dx[i] = x[i] > 0 ? dy[i] : slope[i % channels] * dy[i];
    for (size_t c = 0; dslope && c < channels; c++) {
        double sum = 0;
        for (size_t i = c; i < count; i += channels)
            sum += x[i] > 0 ? 0 : x[i] * dy[i];
        dslope[c] = (float)sum;
    }
    return 0;
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_NUMBER(settings, slope, 0.25, -1, 1, "where each channel's slope starts"),
};

/* It treats each pixel alone, so a volume is as good as a slice. */
static const fos_layer api = {.inputs = 1,
                              .takes = FOS_TAKES_DEPTH,
                              .plan = plan_layer,
                              .forward = forward,
                              .backward = backward};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "PLUGIN_NAME",
    .summary = "A ReLU whose negative slope is learnt for each channel",
    FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
