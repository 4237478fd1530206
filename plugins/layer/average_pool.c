/* Each channel's mean over each cell of a grid; by default one cell, which is global average
 * pooling. Of n pixels, cell i of g covers floor(i n / g) to before ceil((i + 1) n / g), as in
 * PyTorch's adaptive pooling. */
#include "spans.h"

#include <string.h>

typedef struct settings {
    int grid;
} settings;

typedef struct cell {
    size_t top, bottom, left, right;
    float share; /* of each pixel */
} cell;

static int plan_pool(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)error;
    size_t grid = (size_t)((const settings *)params)->grid;
    plan->output = (fos_shape){1, grid, grid, plan->inputs[0].channels};
    return 0;
}

FOS_INLINE cell cell_at(fos_shape in, size_t grid, size_t index)
{
    size_t row = index / grid, column = index % grid;
    cell made = {.top = row * in.height / grid,
                 .bottom = ((row + 1) * in.height + grid - 1) / grid,
                 .left = column * in.width / grid,
                 .right = ((column + 1) * in.width + grid - 1) / grid};
    made.share = 1 / (float)((made.bottom - made.top) * (made.right - made.left));
    return made;
}

FOS_INLINE void add_share(float *restrict to, const float *restrict from, float share, size_t count)
{
    for (size_t c = 0; c < count; c++)
        to[c] += share * from[c];
}

FOS_VECTORISED static void average_images(const span *part)
{
    const fos_layer_pass *pass = part->pass;
    fos_shape in = pass->plan->inputs[0], out = pass->plan->output;
    for (size_t image = part->first; image < part->end; image++) {
        const float *x = (const float *)pass->inputs[0] + image * fos_shape_count(in);
        float *y = (float *)pass->output + image * fos_shape_count(out);
        memset(y, 0, fos_shape_count(out) * sizeof *y);
        for (size_t index = 0; index < out.height * out.width; index++, y += in.channels) {
            cell area = cell_at(in, out.width, index);
            for (size_t r = area.top; r < area.bottom; r++)
                for (size_t q = area.left; q < area.right; q++)
                    add_share(y, x + (r * in.width + q) * in.channels, area.share, in.channels);
        }
    }
}

FOS_VECTORISED static void spread_images(const span *part)
{
    const fos_layer_pass *pass = part->pass;
    fos_shape in = pass->plan->inputs[0], out = pass->plan->output;
    for (size_t image = part->first; image < part->end; image++) {
        float *dx = (float *)pass->input_gradients[0] + image * fos_shape_count(in);
        const float *dy = (const float *)pass->output_gradient + image * fos_shape_count(out);
        memset(dx, 0, fos_shape_count(in) * sizeof *dx);
        for (size_t index = 0; index < out.height * out.width; index++, dy += in.channels) {
            cell area = cell_at(in, out.width, index);
            for (size_t r = area.top; r < area.bottom; r++)
                for (size_t q = area.left; q < area.right; q++)
                    add_share(dx + (r * in.width + q) * in.channels, dy, area.share, in.channels);
        }
    }
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_spans(params, pass, pass->batch, span_length(fos_shape_count(pass->plan->inputs[0])),
              average_images);
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_spans(params, pass, pass->batch, span_length(fos_shape_count(pass->plan->inputs[0])),
              spread_images);
    return 0;
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, grid, 1, 1, 256, "the output's side; 1 averages the whole image"),
};

static const fos_layer api = {
    .inputs = 1, .plan = plan_pool, .forward = forward, .backward = backward};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "average_pool",
    .summary = "Each channel's mean over the whole image, or over a grid",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
