/* Each pixel becomes a square of `factor` x `factor` copies, as in PyTorch's nearest upsampling.
 * Its gradient is the sum of theirs, row by row. */
#include "spans.h"

#include <string.h>

typedef struct settings {
    int factor;
} settings;

static size_t factor_of(const void *params)
{
    return (size_t)((const settings *)params)->factor;
}

static int plan_upsample(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)error;
    plan->output = plan->inputs[0];
    plan->output.height *= factor_of(params);
    plan->output.width *= factor_of(params);
    return 0;
}

FOS_VECTORISED static void repeat_rows(const span *part)
{
    fos_shape in = part->pass->plan->inputs[0];
    size_t factor = factor_of(part->params), line = factor * in.width * in.channels;
    for (size_t row = part->first; row < part->end; row++) {
        const float *x = (const float *)part->pass->inputs[0] + row * in.width * in.channels;
        float *top = (float *)part->pass->output + row * factor * line, *y = top;
        for (size_t column = 0; column < in.width; column++, x += in.channels)
            for (size_t copy = 0; copy < factor; copy++, y += in.channels)
                copy_channels(y, x, in.channels);
        for (size_t copy = 1; copy < factor; copy++)
            memcpy(top + copy * line, top, line * sizeof *top);
    }
}

FOS_INLINE void add_channels(float *restrict to, const float *restrict from, size_t count)
{
    for (size_t c = 0; c < count; c++)
        to[c] += from[c];
}

FOS_VECTORISED static void gather_rows(const span *part)
{
    fos_shape in = part->pass->plan->inputs[0];
    size_t factor = factor_of(part->params), line = in.width * in.channels;
    for (size_t row = part->first; row < part->end; row++) {
        const float *dy = (const float *)part->pass->output_gradient + row * factor * factor * line;
        float *dx = (float *)part->pass->input_gradients[0] + row * line;
        memset(dx, 0, line * sizeof *dx);
        for (size_t down = 0; down < factor; down++)
            for (size_t at = 0; at < line; at += in.channels)
                for (size_t across = 0; across < factor; across++, dy += in.channels)
                    add_channels(dx + at, dy, in.channels);
    }
}

/* Over the input's rows, of all images. */
static void run_on_rows(const void *params, const fos_layer_pass *pass,
                        void (*run)(const span *part))
{
    size_t height = pass->plan->inputs[0].height;
    run_spans(params, pass, pass->batch * height,
              span_length(fos_shape_count(pass->plan->output) / height), run);
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_rows(params, pass, repeat_rows);
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_rows(params, pass, gather_rows);
    return 0;
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, factor, 2, 1, 64, "what the height and the width are multiplied by"),
};

static const fos_layer api = {
    .inputs = 1, .plan = plan_upsample, .forward = forward, .backward = backward};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "upsample",
    .summary = "Enlarges an image by repeating each pixel",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
