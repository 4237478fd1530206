/* Each pixel has the first input's channels and then the second's, where a decoder meets a skip
 * connection. */
#include "spans.h"

static int plan_concatenate(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)params;
    fos_shape a = plan->inputs[0], b = plan->inputs[1];
    if (a.depth != b.depth || a.height != b.height || a.width != b.width)
        return fos_fail(error,
                        "cannot concatenate %s and %s, which may differ only in their channels; "
                        "upsample the smaller, or choose an input size that every stride divides",
                        fos_shape_text(a).text, fos_shape_text(b).text);
    plan->output = a;
    plan->output.channels += b.channels;
    return 0;
}

FOS_VECTORISED static void join_pixels(const span *part)
{
    const fos_layer_pass *pass = part->pass;
    size_t first = pass->plan->inputs[0].channels, second = pass->plan->inputs[1].channels;
    const float *a = pass->inputs[0], *b = pass->inputs[1];
    for (size_t pixel = part->first; pixel < part->end; pixel++) {
        float *y = (float *)pass->output + pixel * (first + second);
        copy_channels(y, a + pixel * first, first);
        copy_channels(y + first, b + pixel * second, second);
    }
}

FOS_VECTORISED static void split_pixels(const span *part)
{
    const fos_layer_pass *pass = part->pass;
    size_t first = pass->plan->inputs[0].channels, second = pass->plan->inputs[1].channels;
    float *da = pass->input_gradients[0], *db = pass->input_gradients[1];
    for (size_t pixel = part->first; pixel < part->end; pixel++) {
        const float *dy = (const float *)pass->output_gradient + pixel * (first + second);
        if (da)
            copy_channels(da + pixel * first, dy, first);
        if (db)
            copy_channels(db + pixel * second, dy + first, second);
    }
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_pixels(params, pass, join_pixels);
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_pixels(params, pass, split_pixels);
    return 0;
}

static const fos_layer api = {.inputs = 2,
                              .takes = FOS_TAKES_DEPTH,
                              .plan = plan_concatenate,
                              .forward = forward,
                              .backward = backward};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "concatenate",
    .summary = "The channels of the two layers that `from` names, side by side",
    .state_version = 1,
};

FOS_MODULE(&plugin);
